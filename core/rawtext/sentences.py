"""Sentence boundaries."""

import re
from collections.abc import Iterator

import sentencex

Span = tuple[int, int]

_LONGEST_WRAPPED = 1000
"""A longer "sentence" is a list or a table, whose lines stand alone."""
_LINE = re.compile(r"[^\r\n]+")


def sentence_spans(text: str) -> Iterator[Span]:
    """Each sentence without the space around it."""
    # sentencex would cut between the two halves of a CRLF. Its English rules know every script's full stop.
    for found in sentencex.get_sentence_boundaries("en", text.replace("\r\n", " \n")):
        start, end = found["start_index"], found["end_index"]
        parts = [(start, end)]
        if end - start > _LONGEST_WRAPPED:
            parts = [line.span() for line in _LINE.finditer(text, start, end)]
        for start, end in parts:
            if sentence := text[start:end].strip():
                start = text.index(sentence, start)
                yield start, start + len(sentence)
