import numpy as np
import pytest

from core.classes import Classes, Label
from core.corpus import Choice, Relation
from core.metrics import calibration_error, micro_scores

CLASSES = Classes([Relation("owns"), Relation("knows", symmetric=True)])


def masks(*answers):
    return CLASSES.targets([Label(frozenset(answer)) for answer in answers]).true


def test_direction_counts_unless_symmetric_and_no_relation_is_no_hit():
    true = masks([Choice("owns")], [Choice("knows")], [], [Choice("owns"), Choice("knows")])
    predicted = masks([Choice("owns", True)], [Choice("knows", True)], [], [Choice("owns")])
    assert micro_scores(predicted, true) == pytest.approx((2 / 3, 2 / 4, 4 / 7))


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.tile(np.float32([0.75, 0.25, 0, 0, 0]), (4, 1))
    assert calibration_error(probabilities, masks([], [], [], [Choice("owns")])) == 0
    assert calibration_error(probabilities, masks([], [], [], [])) == 0.25
