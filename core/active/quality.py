"""How good the suggestions are, and which labels look wrong."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.active.predictor import Predictor
from core.active.suggester import Suggester
from core.classes import Floats, Indices, Mask, Targets
from core.corpus import Pair
from core.lots import lot
from core.metrics import micro_scores, scores_of, tallies
from core.zeroshot.vectors import PairVectors

ENOUGH_TO_JUDGE = 20
"""Related pairs in the audit set, below which a comparison of two models would be a coin toss."""
_RESAMPLES = 400
_FOLDS = 5


@dataclass(frozen=True)
class Snapshot:
    pairs: list[Pair]
    vectors: PairVectors
    targets: Targets

    def take(self, rows: Indices) -> Snapshot:
        return Snapshot([self.pairs[row] for row in rows], self.vectors[rows], self.targets.take(rows))

    @property
    def related(self) -> int:
        return int((~self.targets.true[:, 0]).sum())


def _predicted(predictor: Predictor, audit: Snapshot) -> Mask:
    """A relation that a label knows nothing of is neither right nor wrong."""
    return predictor.suggester.asserted(predictor.probabilities(audit.pairs, audit.vectors)) & audit.targets.known


def f1_on(audit: Snapshot, predictor: Predictor) -> float:
    return micro_scores(_predicted(predictor, audit), audit.targets.true).f1


def goes_live(audit: Snapshot, current_f1: float, candidate_f1: float) -> bool:
    return audit.related < ENOUGH_TO_JUDGE or candidate_f1 >= current_f1


def _resampled(audit: Snapshot, predicted: Mask) -> Indices:
    """[resample, tally], by the same draws at each call.

    Whole sentences are drawn, because the pairs of one are right or wrong together.
    """
    _, sentences = np.unique([pair.passage.text for pair in audit.pairs], return_inverse=True)
    count = sentences.max() + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    totals: Indices = draws[:, sentences] @ tallies(predicted, audit.targets.true)
    return totals


def estimates(audit: Snapshot, predictor: Predictor) -> dict[str, tuple[float, float, float]]:
    """Precision, recall and F1, each with a 95% bootstrap interval."""
    predicted, true = _predicted(predictor, audit), audit.targets.true
    # A made-up false alarm, hit and miss keep a small set without errors from claiming certainty.
    doubt = np.random.default_rng(1).poisson(1, (_RESAMPLES, 3)) @ np.array([[0, 1, 0], [1, 1, 1], [0, 0, 1]])
    resampled = [scores_of(*totals) for totals in (_resampled(audit, predicted) + doubt).tolist()]
    lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0).tolist()
    measured = micro_scores(predicted, true)._asdict().items()
    return {
        name: (value, min(low, value), max(high, value))
        for (name, value), low, high in zip(measured, lows, highs, strict=True)
    }


def learning_curve(
    audit: Snapshot, predictor: Predictor, vectors: PairVectors, targets: Targets
) -> tuple[list[tuple[int, float]], bool | None]:
    """The quick learner's F1 after the first so many labels, and whether the later half helped, if that is clear.

    The predictor has learned them all.
    """
    sizes = sorted({0, *(len(vectors) >> halvings for halvings in range(5))})
    suggester, predictions = predictor.suggester.untaught(), []
    for size in sizes[:-1]:
        suggester.learn(vectors[:size], targets.take(np.arange(size)))
        predictions.append(_predicted(replace(predictor, suggester=suggester, few_shot=None), audit))
    predictions.append(_predicted(replace(predictor, few_shot=None), audit))
    true = audit.targets.true
    curve = [(size, micro_scores(predicted, true).f1) for size, predicted in zip(sizes, predictions, strict=True)]
    if len(sizes) < 2 or audit.related < ENOUGH_TO_JUDGE:
        return curve, None
    half, whole = ([scores_of(*totals).f1 for totals in _resampled(audit, one).tolist()] for one in predictions[-2:])
    low, high = np.quantile(np.subtract(whole, half), [0.1, 0.9])
    return curve, True if low > 0 else False if high < 0.02 else None


def cross_validated(current: Suggester, snapshot: Snapshot) -> Floats:
    """Each label's probabilities from a quick learner that has not seen its sentence."""
    folds = np.array([int(_FOLDS * lot("fold", pair.passage.text)) for pair in snapshot.pairs])
    probabilities = np.zeros(snapshot.targets.true.shape, dtype=np.float32)
    for fold in np.unique(folds):
        others = np.flatnonzero(folds != fold)
        suggester = current.untaught()
        suggester.learn(snapshot.vectors[others], snapshot.targets.take(others))
        probabilities[folds == fold] = suggester.probabilities(snapshot.vectors[folds == fold])
    return probabilities


def probably_wrong(probabilities: Floats, targets: Targets) -> Indices:
    """The labels that are much less likely than some other answer, the worst first."""
    own = (probabilities * targets.true).sum(axis=1)
    rival = (probabilities * (targets.known & ~targets.true)).max(axis=1)
    suspects = np.flatnonzero((own < 0.05) & (rival > 0.5))
    worst_first: Indices = suspects[np.argsort(own[suspects], kind="stable")]
    return worst_first


def threshold_for_precision(probabilities: NDArray[np.floating], precision: float) -> float:
    """The lowest probability to include so that, if they are calibrated, this share of the included is right."""
    descending = np.sort(probabilities)[::-1]
    enough = int((descending.cumsum(dtype=np.float64) / np.arange(1, len(descending) + 1) >= precision).sum())
    return float(descending[enough - 1]) if enough else np.inf
