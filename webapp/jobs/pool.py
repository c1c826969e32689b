"""A project's pairs, their vectors and their final labels, as a job holds them in memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from core.classes import Classes, Indices, Label, Targets
from core.corpus import Choice, Pair
from core.progress import Progress
from core.rawtext.entities import EntityFinder
from core.zeroshot.shipped import base_digest, shipped_base
from core.zeroshot.store import VectorStore
from core.zeroshot.vectors import PairVectors, encode
from db import labels, passages
from db.labels import StoredLabel
from db.projects import Project
from db.relations import StoredRelation
from webapp.home import Home

# About half a second of work, which is how long a new description may have to wait.
PAIRS_PER_STEP = 256
_PASSAGES_PER_STEP = 32


@cache
def entity_finder() -> EntityFinder:
    return EntityFinder()


class Pool:
    def __init__(self, home: Home, project: Project) -> None:
        self.home, self.project_id = home, project.id
        self.store = VectorStore(home.vector_file(project, base_digest()), shipped_base().size)
        self.ids = np.zeros(0, dtype=np.int64)
        self.passages = np.zeros(0, dtype=np.int64)
        self.encoded = np.zeros(0, dtype=bool)
        self.answered = np.zeros(0, dtype=bool)
        self.skipped = np.zeros(0, dtype=bool)
        self.finals: dict[int, StoredLabel] = {}
        self.last_label_id = 0
        self.sync()

    def sync(self) -> bool:
        """Take in new pairs and labels. Returns whether any label changed."""
        with self.home.db.read() as connection:
            new = passages.pairs_after(connection, self.project_id, int(self.ids[-1]) if len(self.ids) else 0)
            changed = labels.pairs_changed_after(connection, self.project_id, self.last_label_id)
            current = labels.current_of(connection, changed)
            self.last_label_id = labels.last_id(connection, self.project_id)
        if new:
            ids, passage_ids = np.array(new).T
            self.ids, self.passages = np.append(self.ids, ids), np.append(self.passages, passage_ids)
            self.encoded = np.append(self.encoded, self.store.has(ids))
            self.answered, self.skipped = (np.pad(mask, (0, len(ids))) for mask in (self.answered, self.skipped))
        for row, pair_id in zip(self.rows_of(changed).tolist(), changed, strict=True):
            self.finals.pop(pair_id, None)
            if final := labels.final_label(current[pair_id]):
                self.finals[pair_id] = replace(final, suggested=None)
            self.answered[row] = final is not None
            self.skipped[row] = any(label.kind == "skip" for label in current[pair_id])
        return bool(changed)

    def rows_of(self, ids: Sequence[int] | Indices) -> Indices:
        return np.searchsorted(self.ids, ids)

    def pairs(self, ids: Indices) -> list[Pair]:
        with self.home.db.read() as connection:
            return [stored.pair for stored in passages.load_pairs(connection, self.project_id, ids.tolist())]

    def vectors(self, ids: Indices) -> PairVectors:
        """Encodes those that are missing."""
        self.store.refresh()
        missing = ids[~self.store.has(ids)]
        for start in range(0, len(missing), 4 * PAIRS_PER_STEP):
            some = missing[start : start + 4 * PAIRS_PER_STEP]
            self.store.add(some.tolist(), encode(shipped_base(), self.pairs(some)))
        self.encoded[self.rows_of(ids)] = True
        return self.store.read(ids)

    def encode_some(self) -> bool:
        """Returns whether there was anything to encode."""
        pending = self.ids[np.flatnonzero(~self.encoded)[:PAIRS_PER_STEP]]
        if len(pending):
            self.vectors(pending)
        return bool(len(pending))

    def find_some_entities(self) -> bool:
        """Returns whether there was any passage without entities."""
        with self.home.db.read() as connection:
            raw = passages.without_entities(connection, self.project_id, _PASSAGES_PER_STEP)
        if raw:
            found = entity_finder().find([passage.text for passage in raw.values()])
            with self.home.db.write() as connection:
                passages.set_entities(connection, self.project_id, dict(zip(raw, found, strict=True)))
            self.sync()
        return bool(raw)

    def encode_all(self, progress: Progress) -> None:
        while self.encode_some() or self.find_some_entities():
            progress(float(self.encoded.mean()) if len(self.ids) else 0, "Encoding")

    def labelled(self, offered: Sequence[StoredRelation]) -> tuple[Indices, Targets]:
        """The pairs that have a final label, oldest first, and what it says of the relations on offer."""
        names = {stored.id: stored.name for stored in offered}
        newest = max(stored.offered_after for stored in offered)
        finals = sorted(self.finals.values(), key=lambda label: label.id)
        given = [
            Label(
                frozenset(Choice(names[c.relation_id], c.reversed) for c in label.choices if c.relation_id in names),
                [s.name for s in offered if label.id <= s.offered_after] if label.id <= newest else (),
            )
            for label in finals
        ]
        targets = Classes([stored.relation for stored in offered]).targets(given)
        return np.array([label.pair_id for label in finals], dtype=np.int64), targets
