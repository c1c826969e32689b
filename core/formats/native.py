"""The native format: one JSON object a line."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from core.corpus import Entity, Link, Passage, Relation
from core.formats.checks import checked, counted
from core.formats.files import opened_file
from core.formats.problems import ContentError, placed
from core.formats.records import Record, as_record, children, optional, records, required, write_lines
from core.formats.report import Report
from core.formats.source import Source

_KEYS = {"text", "entities", "relations", "partial", "id", "meta", "document", "offset"}


def read_passages(path: Path) -> Iterator[Passage]:
    """One native file, for callers that want no report."""
    with opened_file(path, Report()) as source:
        for passage in read(source):
            yield checked(passage, source.report, source.place)


def from_row(row: object, report: Report, place: str) -> Passage:
    try:
        passage = _parsed(as_record(row), report, place)
    except ContentError as error:
        raise placed(error, place) from None
    return counted(checked(passage, report, place), report)


def to_row(passage: Passage, predicted: bool = False) -> Record:
    row: Record = {"text": passage.text}
    if passage.entities is not None:
        row["entities"] = [
            _present(start=entity.start, end=entity.end, type=entity.type, id=entity.id, meta=entity.meta)
            for entity in passage.entities
        ]
    if predicted or passage.complete or passage.links:
        row["relations"] = [_link_row(link) for link in passage.links]
        if predicted or not passage.complete:
            row["partial"] = True
    return row | origin(passage)


def origin(passage: Passage) -> Record:
    """The fields that say where a passage came from."""
    offset = passage.offset if passage.offset or passage.document is not None else None
    return _present(id=passage.id, meta=passage.meta, document=passage.document, offset=offset)


def read(source: Source) -> Iterator[Passage]:
    for row in records(source):
        yield _parsed(row, source.report, source.place)


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    write_lines(map(to_row, passages), out)


def _parsed(row: Record, report: Report, place: str) -> Passage:
    text = required(row, "text", str)
    if not _KEYS.issuperset(row):
        for key in sorted(row.keys() - _KEYS):
            report.note(f'Unknown key {key[:40]!r}, left out; "meta" holds your own data', place)
    entities = None
    if row.get("entities") is not None:
        entities = tuple(
            Entity(
                required(entity, "start", int),
                required(entity, "end", int),
                None if entity.get("type") == "" else entity.get("type"),
                entity.get("id"),
                entity.get("meta"),
            )
            for entity in children(row, "entities")
        )
    # Without entities there are no pairs to call unrelated: those found later are unlabelled.
    complete = not optional(row, "partial", bool) and row.get("relations") is not None and entities is not None
    links = []
    for link in children(row, "relations"):
        if link.get("source") == "model":
            report.note("A model's suggestions, left out", place)
            complete = False
        elif "label" not in link:
            raise ContentError('A relation has no "label". Name it, or write null for no relation.')
        else:
            head, tail = required(link, "head", int), required(link, "tail", int)
            links.append(Link(head, tail, link["label"], link.get("annotator"), None, link.get("id"), link.get("meta")))
    offset = optional(row, "offset", int) or 0
    return Passage(text, entities, tuple(links), complete, row.get("id"), row.get("meta"), row.get("document"), offset)


def _link_row(link: Link) -> Record:
    return {"head": link.head, "tail": link.tail, "label": link.label} | _present(
        annotator=link.annotator,
        source=None if link.probability is None else "model",
        probability=link.probability,
        id=link.id,
        meta=link.meta,
    )


def _present(**fields: Any) -> Record:
    return {key: value for key, value in fields.items() if value is not None}
