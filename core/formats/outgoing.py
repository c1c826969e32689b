"""What the writers share: fitting a passage to a format, and counting what does not fit."""

import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import IO

from core.corpus import Entity, Link, Passage
from core.formats.checks import NO_RELATION
from core.formats.native import origin
from core.formats.records import Record
from core.formats.report import Report

STAMP = "relmark"
"""The key under which other tools' files carry what those tools have no field for."""


def stamp(passage: Passage) -> Record:
    return {"complete": passage.complete} | origin(passage)


def fitted(passages: Iterable[Passage], report: Report, holds: Collection[str]) -> Iterator[Passage]:
    """`holds` names what the format has room for: suggestions, annotators, id, meta, document."""
    for passage in passages:
        entities, links = passage.entities or (), passage.links
        if "suggestions" not in holds and any(link.probability is not None for link in links):
            links = tuple(link for link in links if link.probability is None)
            report.note("A model's suggestions, left out", count=len(passage.links) - len(links))
            passage = replace(passage, complete=False)
        if "annotators" not in holds and (named := sum(link.annotator is not None for link in links)):
            report.note("Annotators' names, left out, and their labels pooled", count=named)
            links = _pooled(links)
        for field, value in (("id", passage.id), ("meta", passage.meta), ("document", passage.document)):
            report.note(f"Passages' {field}, left out", count=field not in holds and value is not None)
        parts: list[Entity | Link] = [*entities, *links]
        extras = sum(part.id is not None or part.meta is not None for part in parts)
        report.note("Entities' and relations' id and meta, left out", count=extras)
        twins = len(entities) - len({(entity.start, entity.end) for entity in entities})
        report.note("Entities that share a span, which an import will merge", count=twins)
        yield replace(passage, links=links)


def stated(passage: Passage) -> Iterator[tuple[Link, str]]:
    """Links and their names. "No relation" needs a link only where the lack of one does not say it."""
    for link in passage.links:
        if link.label is not None or not passage.complete or link.annotator is not None:
            yield link, link.label or NO_RELATION


def every_pair(passage: Passage) -> list[Link]:
    """The links, and an explicit "no relation" for each other pair that is known to have none."""
    linked = {passage.in_text_order(link.head, link.tail) for link in passage.links}
    return [*passage.links, *(Link(*pair, None) for pair in passage.answers() if pair not in linked)]


def labelled_pairs(passages: Iterable[Passage], report: Report) -> Iterator[tuple[Passage, list[Link]]]:
    """For formats that hold nothing but labelled pairs."""
    for passage in passages:
        links = every_pair(passage)
        if links:
            used = {index for link in links for index in (link.head, link.tail)}
            report.note("Entities in no labelled pair, left out", count=len(passage.entities or ()) - len(used))
            yield passage, links
        else:
            report.note("Passages with no labelled pair, left out")


def by_annotator(passage: Passage) -> dict[str | None, list[tuple[Link, str]]]:
    found: dict[str | None, list[tuple[Link, str]]] = {}
    for link, name in stated(passage):
        found.setdefault(link.annotator, []).append((link, name))
    return found or {None: []}


def new_zip(out: IO[bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED)


def _pooled(links: Iterable[Link]) -> tuple[Link, ...]:
    pooled: dict[tuple[int, int, str | None], Link] = {}
    for link in links:
        pooled.setdefault((link.head, link.tail, link.label), replace(link, annotator=None))
    related = {frozenset((head, tail)) for head, tail, label in pooled if label is not None}
    return tuple(link for link in pooled.values() if link.label or frozenset((link.head, link.tail)) not in related)
