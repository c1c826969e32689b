"""doccano's JSON Lines."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from core.corpus import Passage, Relation
from core.formats import offsets
from core.formats.draft import UNTYPED, Draft, document_name
from core.formats.outgoing import STAMP, fitted, stamp, stated
from core.formats.records import Record, as_record, children, optional, records, required, write_lines
from core.formats.report import Report
from core.formats.source import Source
from core.rawtext.sentences import Span
from core.rawtext.words import inside_word

_KEYS = {"id", "text", "entities", "label", "labels", "relations", "Comments", STAMP}


def read(source: Source) -> Iterator[Passage]:
    for row in records(source):
        draft = Draft(required(row, "text", str), source)
        ours = optional(row, STAMP, dict)
        entities = _entities(row)
        spans = [(required(one, "start_offset", int), required(one, "end_offset", int)) for one in entities]
        for entity, span in zip(entities, _recounted(draft.text, spans, bool(ours), source), strict=True):
            draft.entity(*span, optional(entity, "label", str), id=entity.get("id"))
        for relation in children(row, "relations"):
            head, tail = draft.by_id(relation.get("from_id")), draft.by_id(relation.get("to_id"))
            draft.link(head, tail, optional(relation, "type", str))
        # doccano exports a text that nobody has opened with empty lists.
        draft.searched = bool(entities or (ours and ours.get("complete")))
        meta = {key: value for key, value in row.items() if key not in _KEYS} or None
        yield from draft.document(document_name(source, row.get("id")), ours, id=row.get("id"), meta=meta)


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    write_lines((_row(passage, report) for passage in fitted(passages, report, {"id", "meta", "document"})), out)


def _entities(row: Record) -> list[Record]:
    """A project without relations writes each entity as a list."""
    key = next((key for key in ("entities", "label", "labels") if row.get(key)), "entities")
    return [
        dict(zip(("start_offset", "end_offset", "label"), entity, strict=False))
        if isinstance(entity, list)
        else as_record(entity)
        for entity in optional(row, key, list) or ()
    ]


def _recounted(text: str, spans: list[Span], ours: bool, source: Source) -> list[Span]:
    """Spans drawn in doccano count UTF-16, and uploaded ones may not. No mention says which these are."""
    if offsets.utf16_offset(text, len(text)) == len(text):
        return spans
    positions = offsets.positions(text, (offsets.UTF16,))
    recounted = [(positions.get(start, start), positions.get(end, end)) for start, end in spans]
    if ours or recounted == spans:
        return recounted
    if _flaws(text, spans) < _flaws(text, recounted):
        source.note("Texts with emoji whose offsets fit the words only as code points, read so")
        return spans
    source.note("Texts with emoji whose offsets were read as UTF-16, as doccano's editor counts")
    return recounted


def _flaws(text: str, spans: list[Span]) -> tuple[int, int]:
    impossible = sum(not 0 <= start < end <= len(text) for start, end in spans)
    cut = sum(inside_word(text, at) for span in spans for at in span)
    return impossible, cut + sum(text[start:end] != text[start:end].strip() for start, end in spans)


def _row(passage: Passage, report: Report) -> Record:
    text = passage.text
    entities = [
        {
            "id": index,
            "label": entity.type or UNTYPED,
            "start_offset": offsets.utf16_offset(text, entity.start),
            "end_offset": offsets.utf16_offset(text, entity.end),
        }
        for index, entity in enumerate(passage.entities or ())
    ]
    shifted = any(offsets.utf16_offset(text, entity.end) != entity.end for entity in passage.entities or ())
    report.note("Texts with emoji, whose offsets count UTF-16 as doccano's editor does", count=shifted)
    links = [
        {"id": index, "from_id": link.head, "to_id": link.tail, "type": name}
        for index, (link, name) in enumerate(stated(passage))
    ]
    return {"text": text, "entities": entities, "relations": links, STAMP: stamp(passage)}
