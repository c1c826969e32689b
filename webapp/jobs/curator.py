"""Keeping one project's models current and its queue ranked, a short step at a time."""

from math import inf
from time import monotonic, sleep

import numpy as np

from core.active.predictor import FewShot, Predictor
from core.active.queueing import QUEUE_LENGTH
from core.active.suggester import FewShotOpinion, Suggester
from core.classes import Floats, Indices
from core.errors import RelmarkError
from db import projects, queue, relations
from db.projects import Project
from db.relations import StoredRelation
from webapp.home import Home
from webapp.jobs import models
from webapp.jobs.lessons import lessons
from webapp.jobs.pool import Pool
from webapp.jobs.ranking import Ranker
from webapp.jobs.reopening import Reopener

_FEW_SHOT_HEAD = 300
_FEW_SHOT_PER_STEP = 16
_SECONDS_BETWEEN_ROUTINE_UPDATES = 2.0
_PAUSE_SECONDS = 0.02


class Curator:
    def __init__(self, home: Home, project: Project) -> None:
        self.home, self.project = home, project
        self.pool = Pool(home, project)
        for file in self.pool.store.path.parent.glob("*.bin"):
            if file != self.pool.store.path:
                file.unlink()
        self.generator = np.random.default_rng(project.id)
        self.few_shot_scores: dict[int, Floats] = {}
        """By vector key, so that an edit drops them."""
        self.head: Indices = np.zeros(0, dtype=np.int64)
        self.leases_when_ranked = 0
        self.ranked_at = self.rest_until = 0.0
        self.offered: list[StoredRelation] = []
        self.reopener = Reopener(self.pool, self.offered)
        self.suggester: Suggester | None = None
        self._predecessor: Suggester | None = None
        self.adapted_to = 0
        """How many pairs were encoded when the descriptions were last adapted."""
        self._load_models()

    def catch_up(self, project: Project) -> None:
        before, self.project = self.project, project
        if project.epoch != before.epoch:
            self.pool.reload()
        if project.live_run_id != before.live_run_id:
            self.few_shot_scores = {}
        pairs_before = len(self.pool.table)
        if self.pool.sync():
            self.untaught = self.urgent = True
        if len(self.pool.table) > pairs_before and self._has_new_types():
            self.offered = []
            self._load_models()
        elif project.revision != before.revision:
            self._load_models()
        # Someone is looking at an edited sentence.
        self.pool.vectors(self.pool.edited[~self.pool.table["removed"][self.pool.edited]])

    def step(self) -> bool:
        """Do the most pressing bit of work. Returns whether there was any."""
        ranked = self._rank_if_due()
        prepared = self._score_head() or self._encode() or self.pool.find_some_entities()
        if not prepared and (self.urgent or self.outdated):
            sleep(_PAUSE_SECONDS)
            self.ranked_at = -inf
            return True
        return ranked or prepared

    def predictor(self) -> Predictor:
        """The models, having learned every label."""
        if self.suggester is None:
            raise RelmarkError("This project has no relations yet. Describe one first.")
        encoded = int(self.pool.ready.sum())
        grown = encoded > 2 * self.adapted_to or (encoded > 1.05 * self.adapted_to and self.pool.encoded.all())
        if grown:
            self.suggester.adapt(self.pool.sample(self.pool.encoded))
            self.adapted_to = encoded
        if self.untaught or grown:
            rows, targets = lessons(self.pool, self.offered, self.pool.ready)
            self.suggester.learn(self.pool.vectors(rows), targets, self._predecessor)
            self.untaught, self._predecessor = False, None
        return Predictor(self.pool.base, self.suggester, self.few_shot)

    def opinion(self, rows: Indices) -> FewShotOpinion | None:
        """What the few-shot model has said of these rows so far."""
        if self.few_shot is None:
            return None
        scores, keys = self.few_shot.unscored(len(rows)), self.pool.table["key"][rows]
        for place in np.flatnonzero(np.isin(keys, list(self.few_shot_scores))):
            scores[place] = self.few_shot_scores[keys[place]]
        return self.few_shot.opinion(scores)

    def _load_models(self) -> None:
        self.few_shot: FewShot | None = None
        self.problem: str | None = None
        self.untaught = self.urgent = self.outdated = True
        self.rest_until = 0.0
        with self.home.db.read() as connection:
            offered = relations.offered(connection, self.project.id)
        if offered != self.offered:
            self._predecessor = self.suggester
            self.suggester = models.suggester_for(self.pool, offered, self.pool.encoded) if offered else None
            self.offered, self.adapted_to = offered, int(self.pool.ready.sum())
            self.reopener = Reopener(self.pool, offered)
        try:
            self.few_shot = models.live_few_shot(self.home, self.project, self.offered)
        except RelmarkError as error:
            self.problem = f"{error} Suggestions go on without the few-shot model until it is retrained."

    def _has_new_types(self) -> bool:
        index = self.suggester and self.suggester.index
        return bool(
            index and index.entity_types != models.entity_types_for(self.home, self.project.id, index.relations)
        )

    def _encode(self) -> bool:
        rows = self.pool.encode_some()
        self.untaught |= bool(self.pool.table["final"][rows].any())
        self.outdated |= bool(len(rows))
        return bool(len(rows))

    def _score_head(self) -> bool:
        if self.few_shot is None:
            return False
        keys = self.pool.table["key"][self.head].tolist()
        wanted = [place for place, key in enumerate(keys) if key not in self.few_shot_scores][:_FEW_SHOT_PER_STEP]
        if not wanted:
            return False
        scores = self.few_shot.model.log_probabilities(self.pool.pairs(self.head[wanted]))
        self.few_shot_scores.update(zip([keys[place] for place in wanted], scores, strict=True))
        self.outdated = True
        return True

    def _rank_if_due(self) -> bool:
        started = monotonic()
        if started < self.rest_until:
            return False
        with self.home.db.read() as connection:
            leased = queue.leased(connection, self.project.id)
        running_low = len(leased) - self.leases_when_ranked > QUEUE_LENGTH // 4
        routine = self.outdated and (not len(self.head) or started - self.ranked_at > _SECONDS_BETWEEN_ROUTINE_UPDATES)
        if not (self.urgent or running_low or routine):
            return False
        entries: queue.Entries = {}
        if self.suggester:
            ranker = Ranker(self.project, self.pool, self.offered, self.predictor().suggester, self.opinion)
            entries = ranker.entries(leased, self.reopener.rows(self.suggester), self.generator)
        with self.home.db.write() as connection:
            queue.replace(connection, self.project.id, entries)
            encoded = int(self.pool.ready.sum())
            state = {"queue_revision": self.project.revision, "encoded_count": encoded, "problem": self.problem}
            projects.change(connection, self.project.id, **state)
        self.head = self.pool.rows_of(list(entries)[: len(leased) + _FEW_SHOT_HEAD])
        self.urgent, self.outdated = False, not self.reopener.has_seen_all
        self.leases_when_ranked, self.ranked_at = len(leased), monotonic()
        # Ranking takes at most half of the time, which leaves the rest to encoding and to the web process.
        self.rest_until = 2 * self.ranked_at - started
        return True
