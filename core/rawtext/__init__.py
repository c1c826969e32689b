"""Sentences and entities for text that has none."""
