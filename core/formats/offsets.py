"""Other tools' offsets, checked against their mentions. The text itself is never changed."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, combinations

from core.formats.problems import ContentError, shown
from core.formats.source import Source
from core.rawtext.sentences import Span
from core.rawtext.words import inside_word

UTF16 = "emoji as two"
_SHORT_CRLF = "CRLF as one"
_LONG_LF = "line breaks as two"
_COMPOSED = "accents as part of their letter"
_DECOMPOSED = "accents apart from their letter"
_FROM_ONE = "from 1"
_HABITS = (UTF16, _SHORT_CRLF, _COMPOSED, _LONG_LF, _DECOMPOSED, _FROM_ONE)
_COUNTINGS = [habits for size in (0, 1, 2) for habits in combinations(_HABITS, size)]


@lru_cache(maxsize=4)
def positions(text: str, habits: tuple[str, ...]) -> dict[int, int]:
    """From the offsets of a tool with these habits to ours."""
    widths = (_width(text, at, habits) for at in range(len(text)))
    theirs = accumulate(widths, initial=int(_FROM_ONE in habits))
    return {offset: ours for ours, offset in enumerate(theirs)}


def utf16_offset(text: str, offset: int) -> int:
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def locate(text: str, start: int, end: int | None, mention: str, source: Source) -> Span:
    """The span that the offsets mean: the first way of counting under which they show the mention."""
    if start >= 0 and end in (None, start + len(mention)) and text.startswith(mention, start):
        return start, start + len(mention)
    for habits in _COUNTINGS:
        for span, inclusive in _readings(text, start, end, mention, habits):
            if _plain(text[slice(*span)]) == _plain(mention):
                if habits or inclusive:
                    ways = [*habits, *["the end inclusive"] * inclusive]
                    source.note(f"Offsets that count {' and '.join(ways)}, converted")
                return span
    found = text[start : start + len(mention) if end is None else end]
    raise ContentError(
        f"The mention is {shown(mention)}, but the text at offset {start} is {shown(found)}. "
        "Correct the offset, or restore the text as it was labelled."
    )


def find(text: str, mention: str, source: Source) -> Span:
    """The one place of a mention that has no offset. Whole words come before parts of words."""
    for fold in (False, True):
        spans = sorted({span for form in _forms(mention.strip()) for span in _occurrences(text, form, fold)})
        spans = [span for span in spans if not any(inside_word(text, at) for at in span)] or spans
        if len(spans) > 1:
            raise ContentError(
                f"{shown(mention)} occurs {len(spans)} times in the text, first at offsets {spans[0][0]} "
                f"and {spans[1][0]}. Say which in a head_start or tail_start column."
            )
        if spans:
            source.note("Mentions found in another letter case", count=fold)
            return spans[0]
    raise ContentError(f"{shown(mention)} does not occur in the text. Write it as the text does.")


def _readings(
    text: str, start: int, end: int | None, mention: str, habits: tuple[str, ...]
) -> Iterator[tuple[Span, bool]]:
    if habits and not _could_matter(text).issuperset(habits):
        return
    ours = positions(text, habits).get if habits else lambda at: at if 0 <= at <= len(text) else None
    if (first := ours(start)) is None:
        return
    if end is None:
        for form in _forms(mention) | _forms(mention.strip()):
            if text.startswith(form, first):
                yield (first, first + len(form)), False
        return
    for inclusive in (False, True):
        if (last := ours(end + inclusive)) is not None:
            yield (first, last), inclusive


@lru_cache(maxsize=1)
def _could_matter(text: str) -> set[str]:
    matters = {
        UTF16: utf16_offset(text, len(text)) != len(text),
        _SHORT_CRLF: "\r\n" in text,
        _LONG_LF: text.count("\n") > text.count("\r\n"),
        _COMPOSED: not unicodedata.is_normalized("NFC", text),
        _DECOMPOSED: not unicodedata.is_normalized("NFD", text),
        _FROM_ONE: True,
    }
    return {habit for habit in matters if matters[habit]}


def _width(text: str, at: int, habits: tuple[str, ...]) -> int:
    character = text[at]
    if character == "\n":
        after_return = text[at - 1 : at] == "\r"
        return int(_SHORT_CRLF not in habits) if after_return else 1 + (_LONG_LF in habits)
    if character > "\uffff":
        return 1 + (UTF16 in habits)
    if _COMPOSED in habits and unicodedata.combining(character):
        return 0
    return len(unicodedata.normalize("NFD", character)) if _DECOMPOSED in habits else 1


def _forms(mention: str) -> set[str]:
    forms = {mention, unicodedata.normalize("NFC", mention), unicodedata.normalize("NFD", mention)}
    return forms | {form.replace(" ", "\xa0") for form in forms}


def _occurrences(text: str, mention: str, fold: bool) -> Iterator[Span]:
    if fold and len(text.lower()) == len(text):
        text, mention = text.lower(), mention.lower()
    start = -1
    while (start := text.find(mention, start + 1)) >= 0:
        yield start, start + len(mention)


def _plain(mention: str) -> str:
    # brat writes a line break in a mention as a space, and Label Studio as a backslash and an n.
    return " ".join(unicodedata.normalize("NFC", mention).replace("\\n", " ").split())
