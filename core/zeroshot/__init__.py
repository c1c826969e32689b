"""UFSC: suggestions from a relation's description alone."""
