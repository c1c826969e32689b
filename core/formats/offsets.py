"""Other tools' offsets, checked against their mentions. The text itself is never changed."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, combinations, product

from core.formats.problems import ContentError, shown
from core.formats.source import Source
from core.rawtext.sentences import Span, trimmed
from core.rawtext.words import inside_word

UTF16 = "emoji as two"
_SHORT_CRLF = "CRLF as one"
_LONG_LF = "line breaks as two"
_COMPOSED = "accents as part of their letter"
_DECOMPOSED = "accents apart from their letter"
_FROM_ONE = "from 1"
_UNINDENTED = "from the first word"
_HABITS = (UTF16, _SHORT_CRLF, _COMPOSED, _LONG_LF, _DECOMPOSED, _UNINDENTED, _FROM_ONE)
_SPACE = re.compile(r"\s")
_COUNTINGS = [habits for size in (0, 1, 2) for habits in combinations(_HABITS, size)]


@lru_cache(maxsize=16)
def positions(text: str, habits: tuple[str, ...]) -> dict[int, int]:
    """From the offsets of a tool with these habits to ours."""
    widths = (_width(text, at, habits) for at in range(len(text)))
    indent = len(text) - len(text.lstrip()) if _UNINDENTED in habits else 0
    theirs = accumulate(widths, initial=(_FROM_ONE in habits) - indent)
    return {offset: ours for ours, offset in enumerate(theirs)}


def utf16_offset(text: str, offset: int) -> int:
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def locate(text: str, start: int, end: int | None, mention: str, source: Source) -> Span:
    """The span that the offsets mean: the first way of counting under which they show the mention."""
    if end is None:
        mention = mention.strip()
    stop = start + len(mention)
    if start >= 0 and end in (None, stop) and _SPACE.sub(" ", text[start:stop]) == _SPACE.sub(" ", mention):
        return start, stop
    # A span that is one off can differ from the mention by only a space, so padding is the last resort.
    for padded, inclusive, habits in product((False, True), (False, True), _COUNTINGS):
        for span in _readings(text, start, None if end is None else end + inclusive, mention, habits):
            found = text[slice(*span)]
            if _plain(found) == _plain(mention) and (padded or found == found.strip()):
                if ways := [*habits, *["the end inclusive"] * inclusive]:
                    source.note(f"Offsets that count {' and '.join(ways)}, converted")
                return trimmed(text, *span) or span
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


def _readings(text: str, start: int, end: int | None, mention: str, habits: tuple[str, ...]) -> list[Span]:
    if not _could_matter(text).issuperset(habits):
        return []
    ours = positions(text, habits)
    if start not in ours:
        return []
    if end is None:
        forms = _forms(mention)
        return sorted((ours[start], ours[start] + len(one)) for one in forms if text.startswith(one, ours[start]))
    return [(ours[start], ours[end])] if end in ours else []


@lru_cache(maxsize=1)
def _could_matter(text: str) -> set[str]:
    matters = {
        UTF16: utf16_offset(text, len(text)) != len(text),
        _SHORT_CRLF: "\r\n" in text,
        _LONG_LF: text.count("\n") > text.count("\r\n"),
        _COMPOSED: not unicodedata.is_normalized("NFC", text),
        _DECOMPOSED: not unicodedata.is_normalized("NFD", text),
        _UNINDENTED: text[:1].isspace(),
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
