"""Replaying gold labels through the loop that the app runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.active.predictor import FewShot, Predictor
from core.active.retrain import MIN_EXAMPLES, Snapshot, retrain
from core.active.strategies import Candidates, Strategy, order_cards
from core.active.suggester import asserted, worth_learning
from core.classes import Classes, Floats, Indices, Label
from core.corpus import Pair, Passage
from core.fewshot.settings import Settings
from core.metrics import calibration_error, micro_scores
from core.progress import Progress, silent
from core.zeroshot.model import Ufsc
from core.zeroshot.vectors import encode

# The queue is ranked anew about every two seconds, in which a fast annotator answers a few cards.
CARDS_BETWEEN_UPDATES = 5
_RETRAIN_FROM = 100
_QUEUE_LOOKAHEAD = 200


@dataclass(frozen=True)
class Gold(Snapshot):
    """All pairs of some passages."""

    labelled: Indices
    passages: Indices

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
        targets = classes.targets([Label(answer or frozenset()) for answer in answers])
        labelled = np.flatnonzero([answer is not None for answer in answers])
        return cls(pairs, encode(base, pairs), targets, labelled, np.array(numbers))

    def snapshot(self, rows: Indices) -> Snapshot:
        return Snapshot([self.pairs[row] for row in rows], self.vectors[rows], self.targets.take(rows))


@dataclass(frozen=True)
class CurvePoint:
    answered: Indices
    measures: dict[str, float]
    probabilities: Floats
    """For the test pairs."""


def checkpoints(budget: int) -> list[int]:
    return sorted({0, budget, *(25 * 2**power for power in range(32) if 25 * 2**power < budget)})


def simulate(
    start: Predictor,
    pool: Gold,
    test: Gold,
    budget: int,
    strategy: Strategy,
    few_shot_settings: Settings | None,
    seed: int,
    progress: Progress = silent,
) -> Iterator[CurvePoint]:
    """Retrains at each point of the curve from 100 labels on and at the end, unless given no settings."""
    suggester, generator = start.suggester, np.random.default_rng(seed)
    budget = min(budget, len(pool.labelled))
    answered = np.zeros(0, dtype=np.int64)
    few_shot, scores = None, np.zeros((0, 0), dtype=np.float32)

    def next_cards(count: int) -> Indices:
        remaining = np.setdiff1d(pool.labelled, answered)
        opinion = few_shot and few_shot.opinion(scores[remaining])
        candidates = Candidates(suggester.probabilities(pool.vectors[remaining], opinion), suggester.examples)
        order = order_cards(strategy(candidates, generator), pool.passages[remaining], _QUEUE_LOOKAHEAD)
        return remaining[order[:count]]

    for checkpoint in checkpoints(budget):
        while len(answered) < checkpoint:
            progress(len(answered) / budget, "Labelling")
            if few_shot:
                head = next_cards(4 * CARDS_BETWEEN_UPDATES)
                head = head[np.isnan(scores[head, 0])]
                scores[head] = few_shot.model.log_probabilities([pool.pairs[row] for row in head])
            answered = np.append(answered, next_cards(min(CARDS_BETWEEN_UPDATES, checkpoint - len(answered))))
            learned = answered[worth_learning(pool.targets.take(answered))]
            suggester.learn(pool.vectors[learned], pool.targets.take(learned))
        due = checkpoint >= _RETRAIN_FROM or checkpoint == budget
        if few_shot_settings and due and suggester.examples.max() > 2 * MIN_EXAMPLES:
            progress(len(answered) / budget, f"Retraining on {checkpoint} labels")
            trained = retrain(suggester.index, pool.snapshot(answered), few_shot_settings, seed=seed)
            few_shot = FewShot(trained.model, trained.relations, trained.weight)
            scores = few_shot.unscored(len(pool.pairs))
        probabilities = replace(start, few_shot=few_shot).probabilities(test.pairs, test.vectors)
        judged, truth = probabilities[test.labelled], test.targets.true[test.labelled]
        measures = micro_scores(asserted(judged), truth)._asdict()
        yield CurvePoint(answered, measures | {"calibration_error": calibration_error(judged, truth)}, probabilities)
