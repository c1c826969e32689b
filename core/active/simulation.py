"""Replaying gold labels through the loop that the app runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.active.adaptation import SAMPLE_PAIRS
from core.active.predictor import FewShot, Predictor
from core.active.quality import Snapshot, f1_on, goes_live
from core.active.queueing import MAX_CANDIDATES, QUEUE_LENGTH, plan_queue, sample_of_sentences
from core.active.retrain import MIN_EXAMPLES, retrain
from core.active.strategies import Strategy
from core.active.suggester import worth_learning
from core.classes import Classes, Floats, Indices, Label, Mask
from core.corpus import Pair, Passage
from core.errors import RelmarkError
from core.fewshot.settings import Settings
from core.lots import is_audit
from core.metrics import calibration_error, micro_scores
from core.progress import Progress, silent
from core.zeroshot.model import Ufsc
from core.zeroshot.vectors import encode

# The queue is ranked anew about every two seconds, in which a fast annotator answers a few cards.
CARDS_BETWEEN_UPDATES = 5
_RETRAIN_FROM = 100


@dataclass(frozen=True)
class Gold(Snapshot):
    """All pairs of some passages."""

    labelled: Indices
    passages: Indices
    audit: Mask

    @classmethod
    def of(cls, passages: Sequence[Passage], base: Ufsc, classes: Classes) -> Self:
        pairs: list[Pair] = []
        answers, numbers = [], []
        for number, passage in enumerate(passages):
            known = passage.answers()
            for pair in passage.pairs():
                pairs.append(pair)
                answers.append(known.get((pair.first, pair.second)))
                numbers.append(number)
        labelled = np.flatnonzero([answer is not None for answer in answers])
        if not len(labelled):
            raise RelmarkError("A simulation needs labelled pairs, in the pool and in the test file.")
        targets = classes.targets([Label(answer or frozenset()) for answer in answers])
        audit = np.array([is_audit(pair.passage.text) for pair in pairs])
        return cls(pairs, encode(base, pairs), targets, labelled, np.array(numbers), audit)


@dataclass(frozen=True)
class CurvePoint:
    answered: Indices
    measures: dict[str, float]
    probabilities: Floats
    """For the test pairs."""


def checkpoints(budget: int) -> list[int]:
    return sorted({0, budget, *(25 * 2**power for power in range(32) if 25 * 2**power < budget)})


class Simulation:
    def __init__(self, start: Predictor, pool: Gold, strategy: Strategy, seed: int) -> None:
        self.predictor, self.pool, self.strategy, self.seed = start, pool, strategy, seed
        self.generator = np.random.default_rng(seed)
        # Stands for the ids that a database would give, which set the order of the audit cards and the lots.
        self.ids = self.generator.permutation(len(pool.pairs))
        self.answered = np.zeros(0, dtype=np.int64)
        self.few_shot_scores = np.zeros((0, 0), dtype=np.float32)
        start.suggester.adapt(pool.vectors[sample_of_sentences(pool.passages, SAMPLE_PAIRS)])

    def run(
        self, test: Gold, points: Sequence[int], settings: Settings | None, progress: Progress = silent
    ) -> Iterator[CurvePoint]:
        """Retrains at each of the curve's `points` from 100 labels on and at the end, unless given no settings."""
        budget = min(max(points), len(self.pool.labelled))
        for checkpoint in sorted({min(point, budget) for point in points}):
            while len(self.answered) < checkpoint:
                progress(len(self.answered) / budget, "Labelling")
                self.answer(min(CARDS_BETWEEN_UPDATES, checkpoint - len(self.answered)))
            due = checkpoint >= _RETRAIN_FROM or checkpoint == budget
            if settings and due and self.predictor.suggester.examples.max() > 2 * MIN_EXAMPLES:
                progress(len(self.answered) / budget, f"Retraining on {checkpoint} labels")
                self.retrain(settings)
            probabilities = self.predictor.probabilities(test.pairs, test.vectors)
            judged, truth = probabilities[test.labelled], test.targets.true[test.labelled]
            measures = micro_scores(self.predictor.suggester.asserted(judged), truth)._asdict()
            measures["calibration_error"] = calibration_error(judged, truth)
            yield CurvePoint(self.answered, measures, probabilities)

    def answer(self, count: int) -> None:
        if few_shot := self.predictor.few_shot:
            head = self._queue()[: 4 * CARDS_BETWEEN_UPDATES]
            head = head[np.isnan(self.few_shot_scores[head, 0])]
            self.few_shot_scores[head] = few_shot.model.log_probabilities(self.pool.take(head).pairs)
        self.answered = np.append(self.answered, self._queue()[:count])
        learned = self._labels(audit=False)
        learned = learned.take(worth_learning(learned.targets.classes))
        self.predictor.suggester.learn(learned.vectors, learned.targets)

    def retrain(self, settings: Settings) -> None:
        trained = retrain(self.predictor.suggester, self._labels(audit=False), settings, seed=self.seed)
        few_shot = FewShot(trained.model, trained.relations, trained.weight)
        candidate, audit = replace(self.predictor, few_shot=few_shot), self._labels(audit=True)
        if goes_live(audit, f1_on(audit, self.predictor), f1_on(audit, candidate)):
            self.predictor, self.few_shot_scores = candidate, few_shot.unscored(len(self.ids))

    def _labels(self, audit: bool) -> Snapshot:
        return self.pool.take(self.answered[self.pool.audit[self.answered] == audit])

    def _queue(self) -> Indices:
        pool, suggester, few_shot = self.pool, self.predictor.suggester, self.predictor.few_shot
        rows = np.setdiff1d(pool.labelled, self.answered)
        rows = rows[sample_of_sentences(pool.passages[rows], MAX_CANDIDATES)]
        opinion = few_shot.opinion(self.few_shot_scores[rows]) if few_shot else None
        scores = self.strategy(suggester.candidates(self.ids[rows], pool.vectors[rows], opinion), self.generator)
        done = len(self.answered), int(pool.audit[self.answered].sum())
        return rows[plan_queue(scores, pool.passages[rows], self.ids[rows], pool.audit[rows], QUEUE_LENGTH, *done)]
