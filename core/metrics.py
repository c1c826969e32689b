"""Scores over [pair, class] masks. Direction counts; "no relation" is never a hit."""

from typing import NamedTuple

import numpy as np

from core.classes import Floats, Mask


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def micro_scores(predicted: Mask, true: Mask) -> Scores:
    hits, asserted, present = (int(mask[:, 1:].sum()) for mask in (predicted & true, predicted, true))
    return Scores(hits / max(asserted, 1), hits / max(present, 1), 2 * hits / max(asserted + present, 1))


def most_likely(scores: Floats) -> Mask:
    mask: Mask = np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)
    return mask


def calibration_error(probabilities: Floats, true: Mask, bins: int = 10) -> float:
    """The expected calibration error of the top suggestion."""
    confidence = probabilities.max(axis=1)
    gaps = confidence - true[most_likely(probabilities)]
    return float(np.abs(np.bincount((confidence * bins).astype(int), weights=gaps)).sum() / max(len(gaps), 1))
