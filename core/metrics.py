"""Scores over [pair, class] masks. Direction counts; "no relation" is never a hit."""

from typing import NamedTuple

import numpy as np

from core.classes import Floats, Indices, Mask


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def tallies(predicted: Mask, true: Mask) -> Indices:
    """[pair, (hits, asserted, present)]."""
    return np.stack([mask[:, 1:].sum(axis=1) for mask in (predicted & true, predicted, true)], axis=1)


def scores_of(hits: int, asserted: int, present: int) -> Scores:
    return Scores(hits / max(asserted, 1), hits / max(present, 1), 2 * hits / max(asserted + present, 1))


def micro_scores(predicted: Mask, true: Mask) -> Scores:
    return scores_of(*tallies(predicted, true).sum(axis=0).tolist())


def most_likely(scores: Floats) -> Mask:
    mask: Mask = np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)
    return mask


def calibration_error(probabilities: Floats, true: Mask, bins: int = 10) -> float:
    """The expected calibration error of the top suggestion."""
    confidence = probabilities.max(axis=1)
    gaps = confidence - true[most_likely(probabilities)]
    return float(np.abs(np.bincount((confidence * bins).astype(int), weights=gaps)).sum() / max(len(gaps), 1))
