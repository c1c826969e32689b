"""Drawing up a project's queue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.active.queueing import MAX_CANDIDATES, QUEUE_LENGTH, plan_queue, sample_of_sentences
from core.active.strategies import STRATEGIES, Strategy, mixed, only
from core.active.suggester import FewShotOpinion, Suggester, Suggestion
from core.classes import Floats, Indices, Mask
from db.projects import Project
from db.queue import Entries, Entry
from db.relations import StoredRelation
from webapp.jobs.pool import Pool

_MIN_LANE = 100


def stored_suggestion(suggestion: Suggestion, suggester: Suggester, offered: Sequence[StoredRelation]) -> list[Any]:
    choice = suggestion.choice
    relation_id = choice and offered[suggester.classes.numbers[choice.name]].id
    return [relation_id, bool(choice and choice.reversed), round(suggestion.probability, 3), suggestion.source]


@dataclass(frozen=True)
class Ranker:
    project: Project
    pool: Pool
    offered: Sequence[StoredRelation]
    suggester: Suggester
    opinion: Callable[[Indices], FewShotOpinion | None]

    def entries(self, leased: Sequence[int], reopened: Indices, generator: np.random.Generator) -> Entries:
        """Each assignee's cards, and those open to all, are ranked apart, so that nobody's crowd out another's."""
        table = self.pool.table
        wanted, held = self.pool.open, np.isin(table["id"], leased)
        wanted[reopened] = True
        assignees = np.unique(table["assignee"][wanted])
        lanes = [self._lane(wanted & (table["assignee"] == one), held, len(assignees), generator) for one in assignees]
        ranked = sorted((place, *entry) for lane in lanes for place, entry in enumerate(lane.items()))
        return {pair_id: entry for _, pair_id, entry in ranked}

    def _lane(self, wanted: Mask, held: Mask, lanes: int, generator: np.random.Generator) -> Entries:
        table = self.pool.table
        always = wanted & (held | (table["final"] > 0))
        rows, most = np.flatnonzero(wanted & ~always), max(MAX_CANDIDATES // lanes, 5 * _MIN_LANE)
        rows = rows[sample_of_sentences(table["passage"][rows], most)]
        rows = np.append(np.flatnonzero(always), rows)
        cards, opinion = table[rows], self.opinion(rows)
        candidates = self.suggester.candidates(cards["id"], self.pool.vectors(rows), opinion)
        probabilities, worth = candidates.probabilities, np.zeros(len(rows), dtype=np.float32)
        worth[~cards["skipped"]] = self._strategy()(candidates.among(~cards["skipped"]), generator)
        worth[cards["final"] > 0] = worth.max()
        # What one person skipped waits at the back, or it could fill their whole queue.
        worth[cards["skipped"]] = -1
        length = int(held[rows].sum()) + max(QUEUE_LENGTH // lanes, _MIN_LANE)
        done = int(table["served"].sum()), int((table["served"] & table["audit"]).sum())
        sampled = cards["audit"] & (cards["final"] == 0) & ~cards["skipped"]
        order = plan_queue(worth, cards["passage"], cards["id"], sampled, length, *done)
        order = np.append(order, np.setdiff1d(np.flatnonzero(held[rows]), order))

        known = opinion.columns.tolist() if opinion else []
        scored = ~np.isnan(opinion.log_probabilities[:, 0]) if opinion else np.zeros(len(rows), dtype=bool)
        return {
            pair_id: Entry(self._suggestions(probabilities[place], known if scored[place] else []), final or None)
            for place, (pair_id, final) in zip(order.tolist(), cards[["id", "final"]][order].tolist(), strict=True)
        }

    def _suggestions(self, probabilities: Floats, few_shot_classes: list[int]) -> list[Any]:
        suggestions = self.suggester.suggestions(probabilities, few_shot_classes)
        return [stored_suggestion(suggestion, self.suggester, self.offered) for suggestion in suggestions]

    def _strategy(self) -> Strategy:
        numbers = [n for n, stored in enumerate(self.offered) if stored.id == self.project.focus_relation_id]
        return (
            only(numbers[0])
            if self.project.strategy == "only" and numbers
            else STRATEGIES.get(self.project.strategy, mixed)
        )
