"""Reading a project back out, with its labels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import BinaryIO

from sqlalchemy import Connection

from core.corpus import Link, Passage
from core.formats.report import Report
from core.formats.writing import write
from db import labels, passages, relations
from db.labels import StoredLabel
from webapp.home import Home

PairLabels = Mapping[tuple[int, int], Sequence[StoredLabel]]


def export(home: Home, project_id: int, format: str, out: BinaryIO, every_annotator: bool = False) -> Report:
    """Every row, as of one moment, with the final labels or with each annotator's."""
    report = Report()
    with home.db.read() as connection:
        stored = relations.of_project(connection, project_id)
        rows = _labelled_passages(connection, project_id, {s.id: s.name for s in stored}, every_annotator)
        write(rows, format, out, report, [s.relation for s in stored])
    return report


def _labelled_passages(
    connection: Connection, project_id: int, names: Mapping[int, str], every_annotator: bool
) -> Iterator[Passage]:
    for chunk in passages.in_chunks(connection, project_id):
        pair_ids = passages.pair_ids(connection, chunk.keys())
        current = labels.current_of(connection, list(pair_ids.values()))
        by_passage: dict[int, dict[tuple[int, int], list[StoredLabel]]] = defaultdict(dict)
        for (passage_id, first, second), pair_id in pair_ids.items():
            answers = [label for label in current.get(pair_id, ()) if label.kind == "answer"]
            if not every_annotator and (final := labels.final_label(answers)):
                answers = [final]
            by_passage[passage_id][first, second] = answers
        for passage_id, passage in chunk.items():
            yield _with_labels(passage, by_passage[passage_id], names, every_annotator)


def _with_labels(passage: Passage, answers: PairLabels, names: Mapping[int, str], every_annotator: bool) -> Passage:
    complete = all(answers.values()) if answers else passage.complete
    links = []
    for (first, second), given in answers.items():
        for label in given:
            for choice in label.choices:
                head, tail = (second, first) if choice.reversed else (first, second)
                name = names[choice.relation_id]
                links.append(Link(head, tail, name, label.annotator, None, choice.source_id, choice.meta))
            if not label.choices and (every_annotator or not complete):
                links.append(Link(first, second, None, label.annotator))
    return replace(passage, links=tuple(links), complete=complete)
