"""The worker's replies to the web process's questions: one method for each kind in services/asking.py."""

from typing import Any

import numpy as np
from pydantic import TypeAdapter

from core.active import quality
from core.active.queueing import MAX_CANDIDATES, sample_of_sentences
from core.active.suggester import MAX_LEARNED_LABELS, Suggester
from core.classes import Floats, Indices, by_relation
from core.corpus import Choice, Relation
from core.errors import NotFoundError, RelmarkError
from core.formats.native import from_row, to_row
from core.formats.report import Report
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.search import PairIndex
from db import projects, relations
from webapp.jobs import lessons
from webapp.jobs.curator import Curator
from webapp.jobs.models import entity_types_for
from webapp.jobs.predict import with_entities
from webapp.jobs.ranking import stored_suggestion

CLOSE_AGGREGATION = 0.8
_MATCHES = 10
RETRIEVED = 500
_INDEXED_AT_ONCE = 20_000
_MAX_PREDICTED_PAIRS = 2000
_CONFIDENT = 0.6
_MAX_LISTED = 200


class Consultant:
    def __init__(self, curator: Curator) -> None:
        self.curator = curator
        self._pair_index = PairIndex(curator.pool.base.size)
        self._indexed = np.zeros(0, dtype=bool)

    def matches(self, draft: dict[str, Any], relation_id: int | None, marks: list[tuple[int, bool, bool]]) -> Any:
        curator, pool = self.curator, self.curator.pool
        relation = TypeAdapter(Relation).validate_python(draft)
        with curator.home.db.read() as connection:
            hints = [
                hint for hint in relations.hints_of(connection, pool.project_id) if hint.relation_id == relation_id
            ]
        types = entity_types_for(curator.home, pool.project_id, [relation])
        suggester = Suggester(DescriptionIndex(pool.base, [relation], types))
        judged = {h.pair_id: (h.reversed, h.holds) for h in hints} | {mark[0]: (mark[1], mark[2]) for mark in marks}
        marked = np.flatnonzero(np.isin(pool.table["id"], list(judged)))
        verdicts = [judged[pair_id] for pair_id in pool.table["id"][marked].tolist()]
        hinted = [suggester.classes.hint(Choice(relation.name, reverse), holds) for reverse, holds in verdicts]
        suggester.learn(pool.vectors(marked), suggester.classes.targets(hinted))

        rows = np.setdiff1d(self._nearest(suggester.index.vectors[0]), marked)
        rows = rows[pool.learnable[rows]]
        close = []
        if curator.suggester:
            aggregation = curator.suggester.index.vectors @ suggester.index.vectors[0]
            near = zip(curator.offered, aggregation >= CLOSE_AGGREGATION, strict=True)
            close = [stored.name for stored, is_close in near if is_close and stored.id != relation_id]
        return {"matches": self._best(rows, suggester.probabilities(pool.vectors(rows)), 0)[:_MATCHES], "close": close}

    def confident(self, relation_id: int, user_id: int) -> Any:
        curator, pool = self.curator, self.curator.pool
        suggester = curator.predictor().suggester
        number = next((n for n, stored in enumerate(curator.offered) if stored.id == relation_id), None)
        if number is None:
            raise NotFoundError("This project has no such relation.")
        with curator.home.db.read() as connection:
            crossed = [
                h.pair_id
                for h in relations.hints_of(connection, pool.project_id)
                if h.relation_id == relation_id and not h.holds
            ]
        # Audit sentences are left to the random draw: picking from them would bias it.
        wanted = (
            pool.open
            & pool.learnable
            & np.isin(pool.table["assignee"], [0, user_id])
            & ~np.isin(pool.table["id"], crossed)
        )
        rows = np.flatnonzero(wanted)
        if len(rows) > MAX_CANDIDATES:
            sample = rows[sample_of_sentences(pool.table["passage"][rows], MAX_CANDIDATES)]
            rows = np.union1d(sample, np.intersect1d(rows, self._nearest(suggester.index.vectors[number])))
        best = self._best(rows, suggester.probabilities(pool.vectors(rows), curator.opinion(rows)), number)
        # A list of one relation would give away a blind card's suggestion, or an answer to the next annotator.
        project = curator.project
        return [
            row
            for row in best
            if row[2] >= _CONFIDENT and not project.is_blind(row[0]) and project.answers_wanted(row[0]) == 1
        ]

    def suspects(self) -> Any:
        """[pair id, the likelier answer], the most doubtful first."""
        curator, pool = self.curator, self.curator.pool
        suggester = curator.predictor().suggester
        rows = pool.labelled(pool.learnable & pool.ready)[-MAX_LEARNED_LABELS:]
        targets = lessons.targets_of(pool, curator.offered, rows)
        probabilities = quality.cross_validated(suggester, lessons.snapshot(pool, rows, targets))
        return [
            [
                int(pool.table["id"][rows[place]]),
                stored_suggestion(suggester.suggestions(probabilities[place])[0], suggester, curator.offered),
            ]
            for place in quality.probably_wrong(probabilities, targets)[:_MAX_LISTED]
        ]

    def quality(self) -> Any:
        curator, pool = self.curator, self.curator.pool
        predictor, audit = curator.predictor(), lessons.judged(pool, curator.offered)
        reply = {"pairs": len(audit.pairs), "related": audit.related, "own_test_set": bool(pool.table["test"].any())}
        if not audit.related:
            return reply | {"estimates": {}, "curve": [], "still_helping": None}
        rows, targets = lessons.lessons(pool, curator.offered, pool.ready)
        curve, still_helping = quality.learning_curve(audit, predictor, pool.vectors(rows), targets)
        return reply | {
            "estimates": quality.estimates(audit, predictor),
            "curve": curve,
            "still_helping": still_helping,
        }

    def predict(self, rows: list[Any]) -> Any:
        with self.curator.home.db.read() as connection:
            finding = projects.entity_finding(connection, self.curator.project.id)
        passages = (from_row(row, Report(), f"row {number}") for number, row in enumerate(rows, 1))
        given = list(with_entities(passages, finding))
        if sum(passage.pair_count for passage in given) > _MAX_PREDICTED_PAIRS:
            raise RelmarkError(f"A request can hold {_MAX_PREDICTED_PAIRS:,} pairs. Send fewer rows.")
        return [to_row(passage, predicted=True) for passage in self.curator.predictor().predict(given)]

    def index_some(self) -> bool:
        """A large corpus is indexed a little at a time, so that no search waits for it. Returns whether any was."""
        pool = self.curator.pool
        if len(self._indexed) < len(pool.table):
            self._indexed = np.pad(self._indexed, (0, len(pool.table) - len(self._indexed)))
        new = np.flatnonzero(pool.encoded & ~self._indexed)[:_INDEXED_AT_ONCE]
        if len(new):
            self._pair_index.add(new, pool.vectors(new))
            self._indexed[new] = True
        return bool(len(new))

    def _nearest(self, description: Floats) -> Indices:
        pool = self.curator.pool
        self.index_some()
        return self._pair_index.nearest(description, pool.base.settings.entity_weight, RETRIEVED)

    def _best(self, rows: Indices, probabilities: Floats, number: int) -> list[list[Any]]:
        """[pair id, reversed, probability] for one relation, the likeliest first."""
        directions = by_relation(probabilities)[:, number]
        return [
            [
                int(self.curator.pool.table["id"][rows[place]]),
                bool(directions[place].argmax()),
                float(directions[place].max()),
            ]
            for place in np.argsort(-directions.max(axis=1), kind="stable")[:_MAX_LISTED]
        ]
