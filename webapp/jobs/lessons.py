"""A project's labels as the models learn from them and are judged by them."""

from collections.abc import Sequence

import numpy as np

from core.active.quality import Snapshot
from core.active.suggester import MAX_LEARNED_LABELS, worth_learning
from core.classes import Classes, Indices, Label, Mask, Targets
from core.corpus import Choice
from db import relations
from db.relations import StoredRelation
from webapp.jobs.pool import Pool

_MAX_JUDGED = 3000


def targets_of(pool: Pool, offered: Sequence[StoredRelation], rows: Indices) -> Targets:
    """What the rows' final labels say of the relations on offer."""
    by_id = {stored.id: stored for stored in offered}
    stale_up_to = max(stored.offered_after for stored in offered)
    given = []
    for label in pool.finals(rows):
        valid = [c for c in label.choices if c.relation_id in by_id and label.id > by_id[c.relation_id].redefined_after]
        unseen = [s.name for s in offered if label.id <= s.offered_after] if label.id <= stale_up_to else ()
        given.append(Label(frozenset(Choice(by_id[c.relation_id].name, c.reversed) for c in valid), unseen))
    return Classes([stored.relation for stored in offered]).targets(given)


def lessons(
    pool: Pool, offered: Sequence[StoredRelation], among: Mask, limit: int = MAX_LEARNED_LABELS
) -> tuple[Indices, Targets]:
    """Labels outside the audit and test sets, oldest first, and then the hints that no label outdates."""
    among = among & pool.learnable
    rows = pool.labelled(among)
    rows = rows[worth_learning(pool.table["relation"][rows], limit)]
    by_id, classes = {stored.id: stored for stored in offered}, Classes([stored.relation for stored in offered])
    with pool.home.db.read() as connection:
        hints = [hint for hint in relations.hints_of(connection, pool.project_id) if hint.relation_id in by_id]
    hinted = [
        (row, classes.hint(Choice(by_id[hint.relation_id].name, hint.reversed), hint.holds))
        for hint, row in zip(hints, pool.rows_of([hint.pair_id for hint in hints]).tolist(), strict=True)
        if row < len(among) and among[row] and pool.table["final"][row] <= by_id[hint.relation_id].offered_after
    ][-limit:]
    targets = targets_of(pool, offered, rows).joined_with(classes.targets([label for _, label in hinted]))
    return np.append(rows, [row for row, _ in hinted]).astype(np.int64), targets


def snapshot(pool: Pool, rows: Indices, targets: Targets) -> Snapshot:
    return Snapshot(pool.pairs(rows), pool.vectors(rows), targets)


def judged(pool: Pool, offered: Sequence[StoredRelation]) -> Snapshot:
    """The labels that measure the models: the project's own test set if it has one, else the audit set."""
    table = pool.table
    held_out = table["test"] if table["test"].any() else table["audit"]
    # The models chose which answers to reopen, so those are no random sample.
    rows = pool.labelled(held_out & ~table["removed"] & (table["round"] == 0))[:_MAX_JUDGED]
    return snapshot(pool, rows, targets_of(pool, offered, rows))
