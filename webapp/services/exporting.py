"""Reading a project back out, with its labels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

from core.corpus import Link, Passage
from core.errors import RelmarkError
from core.formats.report import Report
from core.formats.writing import export_format, write
from db import labels, passages, relations
from db.passages import StoredPassage
from db.settling import StoredChoice, StoredLabel, final_label, standing_answers
from webapp.home import Home

Predictions = dict[int, list[tuple[StoredChoice, float]]]
"""A model's relations with their probabilities, by pair id."""


def check_options(format: str, every_annotator: bool, precision: float | None) -> None:
    export_format(format)
    if precision is not None and every_annotator:
        raise RelmarkError("Predictions go with the final labels, not with every annotator's.")


def export(
    home: Home,
    project_id: int,
    format: str,
    out: BinaryIO,
    every_annotator: bool = False,
    predictions: Predictions | None = None,
) -> Report:
    """Every row, as of one moment, with the final labels or with each annotator's."""
    report = Report()
    with home.db.read() as connection:
        stored = [relation for relation in relations.of_project(connection, project_id) if relation.state != "proposed"]
        labeller = _Labeller({s.id: s.name for s in stored}, every_annotator, predictions or {}, report)

        def rows() -> Iterator[Passage]:
            for chunk in passages.in_chunks(connection, project_id):
                pair_ids = passages.pair_ids(connection, [passage.id for passage in chunk])
                current = labels.current_of(connection, list(pair_ids.values()))
                by_passage = defaultdict(list)
                for (passage_id, first, second), pair_id in pair_ids.items():
                    by_passage[passage_id].append((first, second, pair_id))
                yield from (labeller.labelled(passage, by_passage[passage.id], current) for passage in chunk)

        write(rows(), format, out, report, [s.relation for s in stored if not s.merged_into])
    return report


@dataclass(frozen=True)
class _Labeller:
    names: Mapping[int, str]
    every_annotator: bool
    predictions: Predictions
    report: Report

    def labelled(
        self, stored: StoredPassage, pairs: Sequence[tuple[int, int, int]], current: Mapping[int, Sequence[StoredLabel]]
    ) -> Passage:
        answers = {}
        for first, second, pair_id in pairs:
            given = standing_answers(current.get(pair_id, ()))
            if first in stored.deleted or second in stored.deleted:
                self.report.note("Labelled pairs of deleted entities, left out", count=bool(given))
            else:
                answers[first, second, pair_id] = self._chosen(given)
        complete = all(answers.values()) if answers else stored.whole.complete
        # An import credits a complete row's unlisted pairs to its annotator, if it names just one.
        named = {label.annotator for given in answers.values() for label in given if label.choices}
        credited = named if len(named) == 1 and None not in named else None
        links = []
        for (first, second, pair_id), given in answers.items():
            for label in given:
                links += [self._link(first, second, choice, label.annotator, None) for choice in label.choices]
                miscredited = credited and label.annotator not in credited
                if not label.choices and (self.every_annotator or not complete or miscredited):
                    links.append(Link(first, second, None, label.annotator))
            if not given and pair_id in self.predictions:
                links += [
                    self._link(first, second, choice, None, chance) for choice, chance in self.predictions[pair_id]
                ]
        return replace(stored.whole, links=tuple(links), complete=complete).without(stored.deleted)

    def _chosen(self, given: list[StoredLabel]) -> list[StoredLabel]:
        if len(given) < 2:
            return given
        if self.every_annotator:
            # Of a reviewer's own answer and their review, the review.
            return list({label.annotator: label for label in sorted(given, key=lambda one: one.authority)}.values())
        return [final] if (final := final_label(given)) else []

    def _link(self, first: int, second: int, choice: StoredChoice, annotator: str | None, chance: float | None) -> Link:
        head, tail = (second, first) if choice.reversed else (first, second)
        return Link(head, tail, self.names[choice.relation_id], annotator, chance, choice.source_id, choice.meta)
