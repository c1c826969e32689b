"""The one gate that every passage passes, whatever its format."""

import math
import unicodedata
from dataclasses import replace
from functools import lru_cache

from core.corpus import Entity, Link, Passage
from core.formats import limits
from core.formats.problems import ContentError, placed, shown
from core.formats.report import Report
from core.rawtext.words import inside_word

NO_RELATION = "no_relation"
_NO_RELATION_NAMES = {NO_RELATION, "no relation", "no-relation", "na", "n/a", "none", "other"}


def checked(passage: Passage, report: Report, place: str) -> Passage:
    """The passage with its links tidied, or a RelmarkError. Its fields may hold anything at all."""
    try:
        _check_fields(passage)
        _note_shifted_spans(passage, report, place)
        links = _tidied(passage, report, place) if passage.links else ()
    except ContentError as error:
        raise placed(error, place) from None
    return passage if links == passage.links else replace(passage, links=links)


def counted(passage: Passage, report: Report) -> Passage:
    report.passages += 1
    report.entities += len(passage.entities or ())
    for link in passage.links:
        if link.label is None:
            report.unrelated += 1
        else:
            report.links += 1
    return passage


def means_no_relation(label: str) -> bool:
    return label.casefold() in _NO_RELATION_NAMES


def check_string(value: object, what: str, longest: int) -> str:
    if not isinstance(value, str):
        raise ContentError(f"{what} is {shown(value)}. Write it as a string.")
    if len(value) > longest:
        raise ContentError(f"{what} has {len(value):,} characters, and the limit is {longest:,}. Split or shorten it.")
    if "\0" in value:
        raise ContentError(f"{what} has a NUL character at offset {value.index(chr(0))}. Remove it.")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise ContentError(
            f"{what} has half of an emoji (a lone surrogate) at offset {error.start}. Remove it."
        ) from None
    return value


def check_span(start: object, end: object, length: int) -> None:
    if type(start) is not int or type(end) is not int:
        raise ContentError(f"An entity runs from {shown(start)} to {shown(end)}. Write whole numbers.")
    if not 0 <= start < end <= length:
        raise ContentError(
            f"An entity runs from {start} to {end} in a text of {length} characters. "
            "Offsets count from 0, and the end comes after the start and is exclusive."
        )


def clean_name(value: object, what: str) -> str:
    """Names that look the same are the same, however they were typed."""
    if not isinstance(value, str):
        check_string(value, what, 0)
    return _clean_name(value, what)


@lru_cache(maxsize=4096)
def _clean_name(value: str, what: str) -> str:
    name = unicodedata.normalize("NFC", check_string(value, what, limits.MAX_NAME_LENGTH)).strip()
    if not name:
        raise ContentError(f"{what} is blank. Give it a name.")
    return name


def _check_fields(passage: Passage) -> None:
    what = f"The text at offset {passage.offset}" if passage.offset else "The text"
    text = check_string(passage.text, what, limits.MAX_TEXT_LENGTH)
    if not text or text.isspace():
        raise ContentError("The text is blank. Fill it in or remove the row.")
    entities = passage.entities or ()
    if len(entities) > limits.MAX_ENTITIES:
        raise ContentError(
            f"A passage has {len(entities):,} entities, and the limit is {limits.MAX_ENTITIES}. Split it."
        )
    for entity in entities:
        check_span(entity.start, entity.end, len(text))
        if entity.type is not None:
            clean_name(entity.type, "An entity's type")
    parts: tuple[Passage | Entity | Link, ...] = (passage, *entities, *passage.links)
    for part in parts:
        if part.id is not None or part.meta is not None:
            _check_json([part.id, part.meta], 0)
    if passage.document is not None:
        check_string(passage.document, "The document's name", limits.MAX_TEXT_LENGTH)
    if type(passage.offset) is not int or not 0 <= passage.offset < 1 << 53:
        raise ContentError(f"The offset is {shown(passage.offset)}. Write a whole number, 0 or more.")


def _note_shifted_spans(passage: Passage, report: Report, place: str) -> None:
    """With no mention to check against, a broken word is the only sign of offsets that count otherwise."""
    text = passage.text
    if text.isascii() or (max(text) <= "\uffff" and unicodedata.is_normalized("NFC", text)):
        return
    if any(inside_word(text, one.start) or inside_word(text, one.end) for one in passage.entities or ()):
        report.note("Texts with emoji or decomposed accents whose entities cut a word; check the offsets", place)


def _check_json(value: object, depth: int) -> None:
    if depth > limits.MAX_META_DEPTH:
        raise ContentError(f"An id or meta is nested more than {limits.MAX_META_DEPTH} deep. Flatten it.")
    if isinstance(value, str):
        check_string(value, "An id or meta", limits.MAX_DOCUMENT_LENGTH)
    elif isinstance(value, list | dict):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_json(inner, depth + 1)
    elif not (value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))):
        raise ContentError(f"An id or meta holds {shown(value)}, which JSON does not allow. Write null.")


def _tidied(passage: Passage, report: Report, place: str) -> tuple[Link, ...]:
    kept: dict[tuple[int, int, str | None, str | None], Link] = {}
    for link in passage.links:
        link = _checked_link(link, len(passage.entities or ()), report, place)
        if link.head == link.tail:
            report.note("Relations of an entity to itself, left out", place)
            continue
        head, tail = link.head, link.tail
        if link.label is None and head > tail:
            head, tail = tail, head
        key = (head, tail, link.label, link.annotator)
        if key in kept:
            report.note("Repeated relations, merged", place)
        else:
            kept[key] = link
    if len(kept) > 1:
        for head, tail, label, annotator in list(kept):
            denial = (min(head, tail), max(head, tail), None, annotator)
            if label is not None and denial in kept:
                del kept[denial]
                report.note('"No relation" on a pair that also has a relation, left out', place)
    return tuple(kept.values())


def _checked_link(link: Link, entities: int, report: Report, place: str) -> Link:
    for index in (link.head, link.tail):
        if type(index) is not int or not 0 <= index < entities:
            raise ContentError(
                f"A relation points to entity {shown(index)}, and the row has {entities} entities. "
                '"head" and "tail" are positions in "entities", counted from 0.'
            )
    label = None if link.label is None else clean_name(link.label, "A relation's label")
    if label is not None and means_no_relation(label):
        report.note(f'Labels "{label}", read as no relation', place)
        label = None
    annotator = None if link.annotator is None else clean_name(link.annotator, "An annotator's name")
    if label == link.label and annotator == link.annotator:
        return link
    return replace(link, label=label, annotator=annotator)
