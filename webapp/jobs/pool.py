"""A project's pairs, their vectors and their final labels, as a job holds them in memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from core.active.quality import Snapshot
from core.active.suggester import worth_learning
from core.classes import Classes, Indices, Label, Mask, Targets
from core.corpus import Choice, Pair
from core.progress import Progress
from core.rawtext.entities import EntityFinder
from core.zeroshot.shipped import base_digest, shipped_base
from core.zeroshot.store import VectorStore
from core.zeroshot.vectors import PairVectors, encode
from db import labels, passages, projects, relations
from db.passages import PairFacts
from db.projects import EntityFinding, Project
from db.relations import StoredRelation
from db.settling import Authority, StoredLabel, final_label, open_flags
from webapp.home import Home

# About a third of a second of work, which is how long a new description may have to wait.
_PAIRS_PER_STEP = 192
_PASSAGES_PER_STEP = 24
_MAX_JUDGED = 3000
_ROW = np.dtype(
    [("id", "i8"), ("passage", "i8"), ("key", "i8"), ("assignee", "i8"), ("final", "i8")]
    + [(name, "?") for name in ("audit", "test", "removed", "encoded", "served", "skipped", "flagged")]
)


@lru_cache(maxsize=2)
def entity_finder(finding: EntityFinding) -> EntityFinder:
    return EntityFinder(finding.model, finding.terms)


class Pool:
    """`table` has a row for each pair, in the order of their ids. Methods take and give row numbers."""

    def __init__(self, home: Home, project: Project) -> None:
        self.home, self.project_id = home, project.id
        self.store = VectorStore(home.vector_file(project, base_digest()), shipped_base().size)
        self.table = np.zeros(0, _ROW)
        self.finals: dict[int, StoredLabel] = {}
        self.edited: Indices = np.zeros(0, dtype=np.int64)
        """The rows that the last sync found edited."""
        self._last_label_id = self._last_edit_id = 0
        self.sync()

    def sync(self) -> bool:
        """Take in new pairs, edits and labels. Returns whether any label or entity changed."""
        with self.home.db.read() as connection:
            new = passages.pairs_after(connection, self.project_id, int(self.table["id"].max(initial=0)))
            edits = passages.edits_after(connection, self.project_id, self._last_edit_id)
            edited = passages.pairs_of(connection, set(edits.values())) if edits and len(self.table) else []
            changed = labels.pairs_changed_after(connection, self.project_id, self._last_label_id)
            current = labels.current_of(connection, changed)
            self._last_label_id = labels.last_id(connection, self.project_id)
            self._last_edit_id = max(edits, default=self._last_edit_id)
        if new:
            self.table = np.append(self.table, np.zeros(len(new), _ROW))
            self._describe(np.arange(len(self.table) - len(new), len(self.table)), new)
        self.edited = self.rows_of([facts.id for facts in edited])
        self._describe(self.edited, edited)
        for row, pair_id in zip(self.rows_of(changed).tolist(), changed, strict=True):
            final, record = final_label(current[pair_id]), self.table[row]
            self.finals.pop(row, None)
            if final:
                self.finals[row] = replace(final, suggested=None)
            record["final"] = final.id if final else 0
            record["served"] = final is not None and final.authority != Authority.IMPORTED
            record["skipped"] = any(label.kind == "skip" for label in current[pair_id])
            record["flagged"] = bool(open_flags(current[pair_id]))
        return bool(changed or edited)

    def _describe(self, rows: Indices, pairs: Sequence[PairFacts]) -> None:
        # An edited passage's vectors go under new keys, so the old ones are never read again.
        described = [
            (
                p.id,
                p.passage_id,
                p.id + (p.version << 40),
                p.assignee_id or 0,
                p.split == "audit",
                p.split == "test",
                p.removed,
            )
            for p in pairs
        ]
        columns = self.table[["id", "passage", "key", "assignee", "audit", "test", "removed"]]
        columns[rows] = np.array(described, dtype=columns.dtype)
        self.table["encoded"][rows] = self.store.has(self.table["key"][rows])

    def rows_of(self, ids: Sequence[int] | Indices) -> Indices:
        return np.searchsorted(self.table["id"], ids)

    @property
    def ready(self) -> Mask:
        ready: Mask = self.table["encoded"] & ~self.table["removed"]
        return ready

    @property
    def open(self) -> Mask:
        """The pairs that can be served and want an answer."""
        is_open: Mask = self.ready & (self.table["final"] == 0) & ~self.table["flagged"]
        return is_open

    @property
    def learnable(self) -> Mask:
        learnable: Mask = ~(self.table["audit"] | self.table["test"] | self.table["removed"])
        return learnable

    def pairs(self, rows: Indices) -> list[Pair]:
        with self.home.db.read() as connection:
            return [s.pair for s in passages.load_pairs(connection, self.project_id, self.table["id"][rows].tolist())]

    def vectors(self, rows: Indices) -> PairVectors:
        """Encodes those that are missing."""
        missing = np.unique(rows[~self.table["encoded"][rows]])
        for start in range(0, len(missing), 4 * _PAIRS_PER_STEP):
            self.store.refresh()
            some = missing[start : start + 4 * _PAIRS_PER_STEP]
            some = some[~self.store.has(self.table["key"][some])]
            self.store.add(self.table["key"][some].tolist(), encode(shipped_base(), self.pairs(some)))
        self.table["encoded"][missing] = True
        return self.store.read(self.table["key"][rows])

    def encode_some(self) -> Indices:
        pending = np.flatnonzero(~self.table["encoded"] & ~self.table["removed"])[:_PAIRS_PER_STEP]
        self.vectors(pending)
        return pending

    def find_some_entities(self) -> bool:
        """Returns whether there was any passage without entities. Its pairs come with the next sync."""
        with self.home.db.read() as connection:
            raw = passages.without_entities(connection, self.project_id, _PASSAGES_PER_STEP)
            finding = projects.entity_finding(connection, self.project_id) if raw else None
        if finding:
            found = entity_finder(finding).find(list(raw.values()))
            with self.home.db.write() as connection:
                passages.set_entities(connection, self.project_id, dict(zip(raw, found, strict=True)))
        return bool(raw)

    def encode_all(self, progress: Progress) -> None:
        while len(self.encode_some()) or self.find_some_entities():
            self.sync()
            progress(float(self.table["encoded"].mean()) if len(self.table) else 0, "Encoding")

    def labels(self, offered: Sequence[StoredRelation], among: Mask) -> tuple[Indices, Targets]:
        """The rows that have a final label, oldest first, and what it says of the relations on offer."""
        by_id = {stored.id: stored for stored in offered}
        stale_up_to = max(stored.offered_after for stored in offered)
        rows = np.flatnonzero(among & (self.table["final"] > 0))
        rows = rows[np.argsort(self.table["final"][rows])]
        given = []
        for label in map(self.finals.__getitem__, rows.tolist()):
            valid = [
                c for c in label.choices if c.relation_id in by_id and label.id > by_id[c.relation_id].redefined_after
            ]
            unseen = [s.name for s in offered if label.id <= s.offered_after] if label.id <= stale_up_to else ()
            given.append(Label(frozenset(Choice(by_id[c.relation_id].name, c.reversed) for c in valid), unseen))
        return rows, Classes([stored.relation for stored in offered]).targets(given)

    def lessons(
        self, offered: Sequence[StoredRelation], limit: int, encoded_only: bool = False
    ) -> tuple[Indices, Targets]:
        """What the models may learn from: labels outside the audit and test sets, and hints that no label outdates."""
        among = self.learnable & self.ready if encoded_only else self.learnable
        rows, targets = self.labels(offered, among)
        by_id, classes = {stored.id: stored for stored in offered}, Classes([stored.relation for stored in offered])
        with self.home.db.read() as connection:
            hints = [hint for hint in relations.hints_of(connection, self.project_id) if hint.relation_id in by_id]
        hinted = [
            (row, classes.hint(Choice(by_id[hint.relation_id].name, hint.reversed), hint.holds))
            for hint, row in zip(hints, self.rows_of([hint.pair_id for hint in hints]).tolist(), strict=True)
            if row < len(among) and among[row] and self.table["final"][row] <= by_id[hint.relation_id].offered_after
        ]
        rows = np.append(rows, [row for row, _ in hinted]).astype(np.int64)
        targets = targets.joined_with(classes.targets([label for _, label in hinted]))
        kept = worth_learning(targets, limit)
        return rows[kept], targets.take(kept)

    def snapshot(self, rows: Indices, targets: Targets) -> Snapshot:
        return Snapshot(self.pairs(rows), self.vectors(rows), targets)

    def judged(self, offered: Sequence[StoredRelation]) -> Snapshot:
        """The labels that measure the models: the project's own test set if it has one, else the audit set."""
        held_out = self.table["test"] if self.table["test"].any() else self.table["audit"]
        rows, targets = self.labels(offered, held_out & ~self.table["removed"])
        # The models chose which answers to reopen, so those are no random sample.
        kept = np.flatnonzero([self.finals[row].round == 0 for row in rows.tolist()])[:_MAX_JUDGED]
        return self.snapshot(rows[kept], targets.take(kept))
