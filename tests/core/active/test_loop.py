import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.active import quality
from core.active.predictor import Predictor
from core.active.queueing import plan_queue
from core.active.simulation import Gold, Simulation
from core.active.strategies import STRATEGIES, Assessed, Candidates, mixed, only
from core.active.suggester import FewShotOpinion, Suggester, blend, worth_learning
from core.classes import Classes, Targets, columns_of
from core.formats.native import read_passages
from core.formats.relations import read_relations
from core.lots import AUDIT_SHARE
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.search import PairIndex
from tests.support import PASSAGES, RELATIONS, SHARED_DATA


@pytest.fixture(scope="module")
def demo(base):
    return [Gold.of(part, base, Classes(RELATIONS)) for part in (PASSAGES[:200], PASSAGES[200:])]


@pytest.fixture
def predictor(base):
    return Predictor(base, Suggester(DescriptionIndex(base, RELATIONS)))


def candidates_of(vectors, probabilities, examples, labelled=None):
    labelled = vectors[:0] if labelled is None else labelled
    known = Assessed(labelled, np.resize(probabilities[:1], (len(labelled), probabilities.shape[1])))
    return Candidates(vectors, probabilities, np.array(examples), known, np.arange(len(vectors)))


def first_ten(candidates):
    return np.argsort(-mixed(candidates, np.random.default_rng(0)))[:10]


@pytest.mark.parametrize("count", [0, 1, 50])
@pytest.mark.parametrize("strategy", [*STRATEGIES.values(), only(1)])
def test_a_strategy_gives_one_repeatable_score_a_card_and_changes_nothing(strategy, count, demo):
    probabilities = np.random.default_rng(0).dirichlet(np.ones(5), count).astype(np.float32)
    probabilities.flags.writeable = False
    candidates = candidates_of(demo[0].vectors[:count], probabilities, [0, 9], demo[0].vectors[50:150])
    scores = [strategy(candidates, np.random.default_rng(1)) for _ in range(2)]
    assert scores[0].shape == (count,)
    assert (scores[0] == scores[1]).all() and (scores[0] >= 0).all()
    assert candidates.examples.tolist() == [0, 9]


@pytest.mark.parametrize(("examples", "hunted"), [(1, True), (10, False)])
def test_the_default_strategy_hunts_for_a_relation_until_it_has_enough_examples(demo, examples, hunted):
    probabilities = np.float32([[0.01, 0, 0, 0.99, 0]] * 5 + [[0.5, 0.5, 0, 0, 0]] * 95)
    candidates = candidates_of(demo[0].vectors[:100], probabilities, [40, examples], demo[0].vectors[100:400])
    assert (first_ten(candidates) < 5).any() == hunted


def test_the_default_strategy_takes_one_of_many_alike_unless_they_are_labelled(demo):
    vectors = demo[0].vectors[[0] * 10 + list(range(1, 41))]
    equally_unsure = np.full((50, 3), 1 / 3, dtype=np.float32)
    untouched = first_ten(candidates_of(vectors, equally_unsure, [5])) < 10
    assert untouched[0] and untouched.sum() <= 3
    assert not (first_ten(candidates_of(vectors, equally_unsure, [5], vectors[:10])) < 10).any()


def test_the_default_strategy_asks_about_a_large_group_that_the_models_are_sure_of_but_know_nothing_about(demo):
    vectors = demo[0].vectors[[0] * 400 + [100] * 5]
    probabilities = np.float32([[0.99, 0.01, 0]] * 400 + [[0.5, 0.5, 0]] * 5)
    assert first_ten(candidates_of(vectors, probabilities, [5], vectors[400:]))[0] < 400


def test_adapting_to_the_corpus_does_no_harm_and_asserts_about_as_much(demo, predictor):
    before, related = quality.f1_on(demo[1], predictor), predictor.suggester.probabilities(demo[0].vectors)[:, 1:].sum()
    predictor.suggester.adapt(demo[0].vectors)
    assert quality.f1_on(demo[1], predictor) > before - 0.02
    assert predictor.suggester.probabilities(demo[0].vectors)[:, 1:].sum() == pytest.approx(related, rel=0.05)


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the public corpora")
def test_adapting_helps_in_another_domain(base):
    suggester = Suggester(DescriptionIndex(base, read_relations(SHARED_DATA / "semeval" / "relations.json")))
    pool = Gold.of(list(read_passages(SHARED_DATA / "semeval" / "dev.jsonl"))[::2], base, suggester.classes)
    before = quality.f1_on(pool, Predictor(base, suggester))
    suggester.adapt(pool.vectors)
    assert quality.f1_on(pool, Predictor(base, suggester)) > before + 0.04


def test_learning_label_by_label_ends_where_learning_at_once_does(demo, predictor):
    pool, gradual, at_once = demo[0], predictor.suggester, predictor.suggester.untaught()
    for count in range(10, 101, 10):
        gradual.learn(pool.vectors[:count], pool.targets.take(np.arange(count)))
    at_once.learn(pool.vectors[:100], pool.targets.take(np.arange(100)))
    assert np.abs(gradual.probabilities(demo[1].vectors) - at_once.probabilities(demo[1].vectors)).max() < 0.05


def test_starting_from_other_relations_ends_where_starting_afresh_does(base, demo, predictor):
    some, columns = demo[0].take(np.arange(100)), columns_of([3, 1, 2])
    fewer = Suggester(DescriptionIndex(base, [RELATIONS[number] for number in (3, 1, 2)]))
    predictor.suggester.learn(some.vectors, some.targets)
    afresh, targets = fewer.untaught(), some.targets.take(np.arange(100), columns)
    fewer.learn(some.vectors, targets, predictor.suggester)
    afresh.learn(some.vectors, targets)
    assert np.abs(fewer.probabilities(demo[1].vectors) - afresh.probabilities(demo[1].vectors)).mean() < 0.005


@given(st.lists(st.integers(0, 5), max_size=60), st.integers(6, 40))
def test_thinning_keeps_the_newest_label_of_every_class(classes, limit):
    kept = worth_learning(np.array(classes, dtype=np.int64), limit).tolist()
    assert len(kept) == min(limit, len(classes))
    assert set({label: row for row, label in enumerate(classes)}.values()) <= set(kept)


@given(st.integers(0, 1000), st.integers(1, 7))
def test_audit_cards_keep_their_share_however_often_the_queue_is_planned(seed, step):
    generator = np.random.default_rng(seed)
    audit, left, served = generator.random(600) < 0.2, np.arange(600), []
    while len(served) < 150:
        scores = generator.random(len(left), dtype=np.float32)
        order = plan_queue(scores, left // 3, left, audit[left], 1000, len(served), audit[served].sum())
        assert sorted(order) == list(range(len(left)))
        served += left[order[:step]].tolist()
        left = np.delete(left, order[:step])
    assert abs(audit[served].sum() - AUDIT_SHARE * len(served)) <= 1


def test_the_few_shot_model_leaves_a_newer_relation_its_share():
    logits = torch.tensor([[0.0, 0.0, -1.0, 2.0, -1.0]] * 2)
    sure_of_none = np.float32([np.log([0.98, 0.01, 0.01]), [np.nan] * 3])
    blended, before = blend(logits, FewShotOpinion(sure_of_none, columns_of([0]), 0.5)).softmax(1), logits.softmax(1)
    assert torch.allclose(blended[0, 3:], before[0, 3:])
    assert blended[0, 0] > before[0, 0]
    assert torch.allclose(blended[1], before[1])


def test_a_prediction_never_lists_both_directions(predictor):
    assert predictor.suggester.asserted(np.float32([[0.1, 0.44, 0.46]])).tolist() == [[False, False, True]]


def test_models_that_are_unsure_assert_from_a_lower_probability(demo, predictor):
    suggester, some = predictor.suggester, demo[0].take(np.arange(60))
    suggester.adapt(demo[0].vectors)
    suggester.learn(some.vectors, some.targets)
    sure = suggester.threshold
    suggester.learn(some.vectors, some.targets.take(np.random.default_rng(0).permutation(60)))
    assert 0.1 <= suggester.threshold < sure - 0.1


def test_first_labels_do_no_harm_and_more_labels_help(demo, predictor):
    simulation = Simulation(predictor, demo[0], mixed, seed=0)
    start = quality.f1_on(demo[1], predictor)
    for _ in range(4):
        simulation.answer(2)
        assert quality.f1_on(demo[1], predictor) > start - 0.06
    *_, last = simulation.run(demo[1], [100], None)
    assert len(set(last.answered)) == 100
    assert last.measures["f1"] > start + 0.03


def test_flipped_labels_are_found(demo, predictor):
    pool, true = demo[0], demo[0].targets.true.copy()
    flipped = np.arange(0, len(true), 10)
    true[flipped] = np.roll(true[flipped], 3, axis=1)
    noisy = quality.Snapshot(pool.pairs, pool.vectors, Targets(true, pool.targets.known))
    found = quality.probably_wrong(quality.cross_validated(predictor.suggester, noisy), noisy.targets)
    assert np.isin(found, flipped).mean() > 0.7
    assert np.isin(flipped, found).mean() > 0.5


def test_intervals_hold_the_estimate_and_narrow_with_more_labels(demo, predictor):
    few, many = (quality.estimates(demo[0].take(np.arange(count)), predictor)["f1"] for count in (12, 300))
    assert many[1] < many[0] < many[2]
    assert many[2] - many[1] < (few[2] - few[1]) / 2


def test_the_threshold_keeps_the_mean_probability_at_the_precision():
    assert quality.threshold_for_precision(np.array([0.5, 1.0, 0.75, 0.25]), 0.75) == 0.5
    assert quality.threshold_for_precision(np.array([0.5]), 0.75) == np.inf


def test_the_pair_index_finds_the_best_scores_in_both_directions(base, demo, predictor):
    index, vectors = predictor.suggester.index, demo[0].vectors
    pairs = PairIndex(base.size)
    pairs.add(np.arange(len(vectors)), vectors)
    exact = np.argsort(-index.scores(vectors)[:, 0].max(axis=1))[:20]
    assert set(exact) <= set(pairs.nearest(index.vectors[0], base.settings.entity_weight, 30))
