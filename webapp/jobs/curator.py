"""Keeping one project's queue ranked and its suggestions fresh, a short step at a time."""

from math import inf
from time import monotonic, sleep
from typing import Any

import numpy as np

from core.active.predictor import FewShot
from core.active.strategies import STRATEGIES, Candidates, order_cards
from core.active.suggester import Suggester, Suggestion
from core.classes import Floats, Indices
from core.errors import RelmarkError
from db import projects, queue, relations
from db.projects import Project
from db.relations import StoredRelation
from webapp.home import Home
from webapp.jobs import models
from webapp.jobs.pool import Pool

QUEUE_LENGTH = 2000
# Ranking costs the same however large the corpus is: past this many pairs, a sample of sentences competes.
_CANDIDATES = 10_000
_FEW_SHOT_HEAD = 400
_FEW_SHOT_PER_STEP = 32
_SECONDS_BETWEEN_ROUTINE_UPDATES = 2.0
_PAUSE_SECONDS = 0.02


class Curator:
    def __init__(self, home: Home, project: Project) -> None:
        self.home, self.project = home, project
        self.pool = Pool(home, project)
        self.generator = np.random.default_rng(project.id)
        self.few_shot_scores: dict[int, Floats] = {}
        self.head: list[int] = []
        self.leases_when_ranked = 0
        self.ranked_at = self.rest_until = 0.0
        self.outdated = False
        self._load_models()

    def step(self, project: Project) -> bool:
        """Do the most pressing bit of work. Returns whether there was any."""
        before, self.project = self.project, project
        if project.live_run_id != before.live_run_id:
            self.few_shot_scores = {}
        if project.revision != before.revision:
            self._load_models()
        self.untaught |= self.pool.sync()
        ranked = self._rank_if_due()
        prepared = self._score_head() or self._encode() or self.pool.find_some_entities()
        if not prepared and (self.untaught or self.outdated):
            sleep(_PAUSE_SECONDS)
            self.ranked_at = -inf
            return True
        return ranked or prepared

    def _load_models(self) -> None:
        self.offered: list[StoredRelation] = []
        self.suggester: Suggester | None = None
        self.few_shot: FewShot | None = None
        self.problem: str | None = None
        self.untaught, self.rest_until = True, 0.0
        with self.home.db.read() as connection:
            if not relations.offered(connection, self.project.id):
                return
        self.offered, index = models.description_index(self.home, self.project)
        self.suggester = Suggester(index)
        try:
            self.few_shot = models.live_few_shot(self.home, self.project, self.offered)
        except RelmarkError as error:
            self.problem = f"{error} Suggestions go on without the few-shot model until it is retrained."

    def _encode(self) -> bool:
        learnable = (self.pool.encoded & self.pool.answered).sum()
        if not self.pool.encode_some():
            return False
        self.untaught |= bool((self.pool.encoded & self.pool.answered).sum() > learnable)
        self.outdated = True
        return True

    def _score_head(self) -> bool:
        wanted = [pair_id for pair_id in self.head if pair_id not in self.few_shot_scores][:_FEW_SHOT_PER_STEP]
        if self.few_shot is None or not wanted:
            return False
        scores = self.few_shot.model.log_probabilities(self.pool.pairs(np.array(wanted)))
        self.few_shot_scores.update(zip(wanted, scores, strict=True))
        self.outdated = True
        return True

    def _rank_if_due(self) -> bool:
        started = monotonic()
        if started < self.rest_until:
            return False
        with self.home.db.read() as connection:
            leased = queue.leased(connection, self.project.id)
        running_low = len(leased) - self.leases_when_ranked > QUEUE_LENGTH // 4
        routine = self.outdated and (not self.head or started - self.ranked_at > _SECONDS_BETWEEN_ROUTINE_UPDATES)
        if not (self.untaught or running_low or routine):
            return False
        if self.suggester and self.untaught:
            models.teach(self.suggester, self.pool, self.offered, encoded_only=True)
        entries = self._ranked(self.suggester, leased) if self.suggester else {}
        with self.home.db.write() as connection:
            queue.replace(connection, self.project.id, entries)
            projects.change(
                connection,
                self.project.id,
                queue_revision=self.project.revision,
                encoded_count=int(self.pool.encoded.sum()),
                problem=self.problem,
            )
        self.head = list(entries)[: len(leased) + _FEW_SHOT_HEAD]
        self.untaught = self.outdated = False
        self.leases_when_ranked, self.ranked_at = len(leased), monotonic()
        # Ranking takes at most half of the time, which leaves the rest to encoding and to the web process.
        self.rest_until = 2 * self.ranked_at - started
        return True

    def _candidates(self, leased: list[int]) -> tuple[Indices, Indices]:
        """The pool's rows that are on someone's screen, and those that compete for the queue."""
        pool = self.pool
        held = np.isin(pool.ids, leased) & pool.encoded
        rows = np.flatnonzero(pool.encoded & ~pool.answered & ~held)
        if len(rows) > _CANDIDATES:
            lottery = pool.passages[rows] * 2654435761 % 2**32
            rows = np.sort(rows[np.argpartition(lottery, _CANDIDATES)[:_CANDIDATES]])
        return np.flatnonzero(held), rows

    def _ranked(self, suggester: Suggester, leased: list[int]) -> queue.Entries:
        held, open_rows = self._candidates(leased)
        rows = np.append(held, open_rows)
        ids = self.pool.ids[rows]
        opinion = None
        if self.few_shot:
            scores = self.few_shot.unscored(len(ids))
            for row in np.flatnonzero(np.isin(ids, list(self.few_shot_scores))):
                scores[row] = self.few_shot_scores[ids[row]]
            opinion = self.few_shot.opinion(scores)
        probabilities = suggester.probabilities(self.pool.store.read(ids), opinion)
        worth = STRATEGIES[self.project.strategy](Candidates(probabilities, suggester.examples), self.generator)
        # What one person skipped waits at the back, or it could fill their whole queue.
        worth[self.pool.skipped[rows]] *= 1e-6
        order = order_cards(worth, self.pool.passages[rows], len(held) + QUEUE_LENGTH)
        order = np.append(order, np.setdiff1d(np.arange(len(held)), order))
        known = opinion.columns.tolist() if opinion else []
        return {
            pair_id: [
                self._stored(suggester, suggestion)
                for suggestion in suggester.suggestions(row, known if pair_id in self.few_shot_scores else ())
            ]
            for pair_id, row in zip(ids[order].tolist(), probabilities[order], strict=True)
        }

    def _stored(self, suggester: Suggester, suggestion: Suggestion) -> list[Any]:
        choice = suggestion.choice
        relation_id = choice and self.offered[suggester.classes.numbers[choice.name]].id
        return [
            relation_id,
            bool(choice and choice.reversed),
            round(suggestion.probability, 3),
            suggestion.source,
        ]
