"""Finding the answers that a relation which is newer than them, or has a new meaning, probably changes."""

from collections.abc import Sequence

import numpy as np

from core.active.queueing import MAX_CANDIDATES
from core.active.suggester import Suggester
from core.classes import Indices, Mask, by_relation
from db.relations import StoredRelation
from webapp.jobs.pool import Pool

_GAINED_FROM = 0.5
# A label in an old meaning is exported under the new one, so it reopens unless it surely still holds.
_KEPT_FROM = 0.95
_ANSWERS_AT_ONCE = MAX_CANDIDATES


class Reopener:
    """Goes round the earlier answers, some at each ranking, since the models keep learning what has changed."""

    def __init__(self, pool: Pool, offered: Sequence[StoredRelation]) -> None:
        self.pool, self.offered = pool, offered
        self.offered_after = np.array([stored.offered_after for stored in offered])
        self.has_seen_all = not offered
        self._next_row, self._found = 0, np.zeros(0, dtype=np.int64)

    def rows(self, suggester: Suggester) -> Indices:
        table = self.pool.table
        stale = self.pool.ready & ~table["test"] & (table["final"] > 0) & (table["final"] <= self.offered_after.max())
        ahead = self._next_row + np.flatnonzero(stale[self._next_row :])
        examined, later = ahead[:_ANSWERS_AT_ONCE], ahead[_ANSWERS_AT_ONCE:]
        self._next_row = int(later[0]) if len(later) else 0
        self.has_seen_all |= not len(later)
        kept = np.setdiff1d(self._found[stale[self._found]], examined)
        self._found = np.union1d(kept, examined[self._changed(examined, suggester)])
        return self._found[:MAX_CANDIDATES]

    def _changed(self, rows: Indices, suggester: Suggester) -> Mask:
        numbers = {stored.id: number for number, stored in enumerate(self.offered)}
        has = np.zeros((len(rows), len(numbers), 2), dtype=bool)
        for place, final in enumerate(self.pool.finals(rows)):
            for relation_id, reverse in final.meaning:
                if relation_id in numbers:
                    has[place, numbers[relation_id], int(reverse)] = True
        chances = by_relation(suggester.probabilities(self.pool.vectors(rows)))
        given, redefined_after = self.pool.table["final"][rows, None], [one.redefined_after for one in self.offered]
        gained = (chances.sum(axis=2) >= _GAINED_FROM) & ~has.any(axis=2) & (given <= self.offered_after)
        lost = (has & (chances < _KEPT_FROM)).any(axis=2) & (given <= redefined_after)
        changed: Mask = (gained | lost).any(axis=1)
        return changed
