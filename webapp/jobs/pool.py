"""A project's pairs and their vectors, as a job holds them in memory."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from time import monotonic

import numpy as np

from core.active.adaptation import SAMPLE_PAIRS
from core.active.queueing import sample_of_sentences
from core.active.suggester import MAX_LEARNED_LABELS
from core.classes import Indices, Mask
from core.corpus import Pair
from core.device import has_gpu
from core.profiles import digest, for_hardware
from core.progress import Progress
from core.rawtext.entities import EntityFinder
from core.zeroshot.loading import load_base
from core.zeroshot.store import VectorStore
from core.zeroshot.vectors import PairVectors, encode
from db import labels, passages, projects, revisions, states
from db.projects import EntityFinding, Project
from db.settling import StoredLabel
from webapp.home import Home
from webapp.jobs import cluster

# How long a new description may have to wait for the encoding under way.
_SECONDS_PER_STEP = 0.35
_FIRST_STEP_PAIRS, _MAX_STEP_PAIRS = 64, 8192
_PASSAGES_PER_STEP = 24
_MAX_KEPT_LABELS = 50_000


@lru_cache(maxsize=2)
def entity_finder(finding: EntityFinding) -> EntityFinder:
    return EntityFinder(finding.model, finding.terms)


def with_profile(home: Home, project: Project) -> Project:
    """A project whose text did not decide its profile gets the one that suits this hardware."""
    if project.profile is None:
        with home.db.read() as connection:
            has_text = passages.any_in(connection, project.id)
        if has_text:
            with home.db.write() as connection:
                projects.suggest_profile(connection, project.id, for_hardware(has_gpu()))
                return projects.get(connection, project.id)
    return project


class Pool:
    """`table` has a row for each pair, in the order of their ids. Methods take and give row numbers."""

    def __init__(self, home: Home, project: Project) -> None:
        self.home, self.project_id = home, project.id
        self.project = project = with_profile(home, project)
        self.base = load_base(home.base_folder(project))
        self.store = VectorStore(
            home.vector_folder(project) / f"{digest(home.base_folder(project))}.bin", self.base.size
        )
        self._pairs_per_step = _FIRST_STEP_PAIRS
        self.reload()

    def reload(self) -> None:
        self.table = np.zeros(0, states.STATE)
        self.encoded: Mask = np.zeros(0, dtype=bool)
        self._finals: dict[int, StoredLabel] = {}
        self._last_label_id = self._last_edit_id = 0
        self.sync()

    def sync(self) -> bool:
        """Take in new pairs, edits and labels. Returns whether any label or entity changed."""
        known = len(self.table)
        labelled = edited = self.table[:0]
        with self.home.db.read() as connection:
            new = states.after(connection, self.project_id, int(self.table["id"][-1]) if known else 0)
            last = labels.last_id(connection, self.project_id), states.last_edit_id(connection, self.project_id)
            if known and last[0] > self._last_label_id:
                labelled = states.labelled_after(connection, self.project_id, self._last_label_id)
            if known and last[1] > self._last_edit_id:
                edited = states.edited_after(connection, self.project_id, self._last_edit_id)
        changed = last != (self._last_label_id, self._last_edit_id)
        self._last_label_id, self._last_edit_id = last
        if len(new):
            self.table, self.encoded = np.append(self.table, new), np.append(self.encoded, self.store.has(new["key"]))
            # Searching a column in place would copy it each time.
            self._ids = self.table["id"].copy()
        for some in (labelled, edited):
            self.table[self.rows_of(some["id"])] = some
        self.edited = self.rows_of(edited["id"])
        """The rows that the last sync found edited."""
        self.encoded[self.edited] = self.store.has(edited["key"])
        return changed

    def rows_of(self, ids: Sequence[int] | Indices) -> Indices:
        return np.searchsorted(self._ids, ids) if len(self.table) else np.zeros(len(ids), dtype=np.int64)

    @property
    def ready(self) -> Mask:
        ready: Mask = self.encoded & ~self.table["removed"]
        return ready

    @property
    def open(self) -> Mask:
        """The pairs that can be served and want an answer."""
        is_open: Mask = self.ready & (self.table["final"] == 0) & ~self.table["waiting"]
        return is_open

    @property
    def learnable(self) -> Mask:
        learnable: Mask = ~(self.table["audit"] | self.table["test"] | self.table["removed"])
        return learnable

    def labelled(self, among: Mask) -> Indices:
        """Oldest label first."""
        rows = np.flatnonzero(among & (self.table["final"] > 0))
        return rows[np.argsort(self.table["final"][rows], kind="stable")]

    def finals(self, rows: Indices) -> list[StoredLabel]:
        ids = self.table["final"][rows].tolist()
        if len(self._finals) > _MAX_KEPT_LABELS:
            self._finals = {}
        with self.home.db.read() as connection:
            self._finals |= labels.by_id(connection, [one for one in ids if one not in self._finals])
        return [self._finals[one] for one in ids]

    def pairs(self, rows: Indices) -> list[Pair]:
        with self.home.db.read() as connection:
            return [s.pair for s in passages.load_pairs(connection, self.project_id, self.table["id"][rows].tolist())]

    def vectors(self, rows: Indices) -> PairVectors:
        """Encodes those that are missing."""
        missing = np.unique(rows[~self.encoded[rows]])
        for start in range(0, len(missing), _MAX_STEP_PAIRS):
            self.store.refresh()
            some = missing[start : start + _MAX_STEP_PAIRS]
            some = some[~self.store.has(self.table["key"][some])]
            self.store.add(self.table["key"][some].tolist(), encode(self.base, self.pairs(some)))
        self.encoded[missing] = True
        return self.store.read(self.table["key"][rows])

    def sample(self, among: Mask) -> PairVectors:
        """To adapt the descriptions to."""
        rows = np.flatnonzero(among & ~self.table["removed"] & ~self.table["test"])
        return self.vectors(rows[sample_of_sentences(self.table["passage"][rows], SAMPLE_PAIRS)])

    def encode_some(self) -> Indices:
        pending = np.flatnonzero(~self.encoded & ~self.table["removed"])
        if not len(pending):
            return pending
        # Until the quick learner has enough to learn from, labelled pairs get half of the time.
        labelled = self.table["final"] > 0
        waiting = pending[labelled[pending]] if (labelled & self.encoded).sum() < MAX_LEARNED_LABELS else pending[:0]
        first = waiting[-(self._pairs_per_step // 2) :]
        rest = np.concatenate([pending[~labelled[pending]], pending[labelled[pending]]])
        rows, started = np.union1d(first, rest[: self._pairs_per_step - len(first)]), monotonic()
        self.vectors(rows)
        fitting = len(rows) * _SECONDS_PER_STEP / max(monotonic() - started, 1e-3)
        self._pairs_per_step = int(np.clip(fitting, 16, _MAX_STEP_PAIRS))
        return np.union1d(rows, self._trade_shards(rest[len(rows) :])) if cluster.is_used() else rows

    @cached_property
    def _shards(self) -> cluster.Shards:
        return cluster.Shards(self.home.path, self.project.profile)

    def _trade_shards(self, pending: Indices) -> Indices:
        """The cluster works from the far end. This process goes on meanwhile, so a lost node stalls nothing."""
        for keys, vectors in self._shards.finished():
            self.store.add(keys, vectors)
        room, size, out = self._shards.room(), cluster.PAIRS_PER_SHARD, self._shards.keys
        far = pending[-(2 * room * size + 2 * len(out) + size) :]
        done = self.store.has(self.table["key"][far])
        self.encoded[far[done]] = True
        free = far[~done & ~np.isin(self.table["key"][far], out)]
        for shard in range(min(room, len(free) // size)):
            rows = free[len(free) - (shard + 1) * size :][:size]
            self._shards.send(self.table["key"][rows].tolist(), self.pairs(rows))
        return far[done]

    def find_some_entities(self) -> bool:
        """Returns whether there was any passage without entities. Its pairs come with the next sync."""
        with self.home.db.read() as connection:
            raw = passages.without_entities(connection, self.project_id, _PASSAGES_PER_STEP)
            finding = projects.entity_finding(connection, self.project_id) if raw else None
        if finding:
            found = entity_finder(finding).find(list(raw.values()))
            with self.home.db.write() as connection:
                revisions.set_entities(connection, self.project_id, dict(zip(raw, found, strict=True)))
        return bool(raw)

    def encode_all(self, progress: Progress) -> None:
        while len(self.encode_some()) or self.find_some_entities():
            self.sync()
            progress(float(self.encoded.mean()) if len(self.table) else 0, "Encoding")
