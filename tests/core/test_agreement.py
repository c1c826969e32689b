import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from core.agreement import cohen_kappa, krippendorff_alpha

units = st.lists(st.dictionaries(st.sampled_from("abc"), st.integers(0, 3), min_size=1), min_size=2, max_size=30)


def library_alpha(units, names):
    codes = {answer: code for code, answer in enumerate({answer for unit in units for answer in unit.values()})}
    table = [[codes[unit[name]] if name in unit else np.nan for unit in units] for name in names]
    return krippendorff.alpha(np.array(table, dtype=float), level_of_measurement="nominal")


@given(units)
def test_alpha_matches_the_library(units):
    assume(len({answer for unit in units if len(unit) > 1 for answer in unit.values()}) > 1)
    assert krippendorff_alpha(units) == pytest.approx(library_alpha(units, "abc"))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2))
def test_kappa_matches_the_library(answers):
    assume(len({answer for both in answers for answer in both}) > 1)
    ours = cohen_kappa([{"a": a, "b": b} for a, b in answers] + [{"a": 1, "c": 2}], "a", "b")
    assert ours == pytest.approx(cohen_kappa_score(*zip(*answers, strict=True)))


def test_agreement_is_undefined_when_there_is_nothing_to_differ_on():
    assert krippendorff_alpha([{"a": 1, "b": 1}, {"a": 2}]) is None
    assert cohen_kappa([{"a": 1, "b": 1}], "a", "b") is None
