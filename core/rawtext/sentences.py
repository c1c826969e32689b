"""Sentence boundaries."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

Span = tuple[int, int]

_LONGEST_WRAPPED = 1000
"""A longer "sentence" is a list or a table, whose lines stand alone."""
_WINDOW, _LOOKAHEAD = 2000, 500
_LINE = re.compile(r"[^\r\n]+")


def sentence_spans(text: str) -> Iterator[Span]:
    """Each sentence without the space around it."""
    # sentencex would cut between the two halves of a CRLF.
    for start, end in pairwise([0, *_cuts(text.replace("\r\n", " \n")), len(text)]):
        parts = [(start, end)]
        if end - start > _LONGEST_WRAPPED:
            parts = [line.span() for line in _LINE.finditer(text, start, end)]
        yield from filter(None, (trimmed(text, *part) for part in parts))


def trimmed(text: str, start: int, end: int) -> Span | None:
    """The span without the space around it, or None if that is all it has."""
    words = text[start:end].strip()
    start = text.index(words, start)
    return (start, start + len(words)) if words else None


def _cuts(text: str) -> Iterator[int]:
    """In windows, since sentencex slows with the square of a text's length, and never cuts inside quotes."""
    at = 0
    while at < len(text):
        # Its English rules know every script's full stop.
        found = sentencex.get_sentence_boundaries("en", text[at : at + _WINDOW + _LOOKAHEAD])
        cuts = [at + one["start_index"] for one in found if one["start_index"] > 0]
        if at + _WINDOW + _LOOKAHEAD >= len(text):
            yield from cuts
            return
        cuts = [cut for cut in cuts if cut <= at + _WINDOW]
        yield from cuts
        at = cuts[-1] if cuts else at + _WINDOW - 1
