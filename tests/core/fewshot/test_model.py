from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.classes import Classes, Label
from core.corpus import Choice
from core.encoder import EncoderSource
from core.fewshot.bias import search_bias_weights
from core.fewshot.kshot import k_shot_set
from core.fewshot.model import PromptModel
from core.fewshot.prompts import pair_prompts
from core.fewshot.settings import PAPER, Settings
from core.fewshot.train import train_prompt_model
from core.metrics import most_likely
from tests.support import PASSAGES, RELATIONS, SMALL_ENCODER

PAIRS = [pair for passage in PASSAGES[:20] for pair in passage.pairs()]
CLASSES = Classes(RELATIONS)
TARGETS = CLASSES.targets([Label(pair.passage.answers()[pair.first, pair.second]) for pair in PAIRS])


@pytest.fixture(scope="module", params=[Settings(), PAPER], ids=["default", "paper"])
def model(request):
    small = {"encoder": EncoderSource(SMALL_ENCODER), "min_steps": 40, "learning_rate": 2e-4, "bias_step": 0.25}
    return train_prompt_model(RELATIONS, PAIRS, TARGETS, replace(request.param, **small), seed=0)


def test_it_learns_its_training_set(model):
    assert TARGETS.true[most_likely(model.log_probabilities(PAIRS))].mean() > 0.75


def test_saving_and_batching_change_nothing(model, tmp_path):
    model.save(tmp_path)
    reloaded = PromptModel.load(tmp_path)
    singly = np.concatenate([reloaded.log_probabilities([pair]) for pair in PAIRS[:8]])
    assert np.exp(singly) == pytest.approx(np.exp(model.log_probabilities(PAIRS[:8])), abs=0.05)


def test_the_template_has_its_slots_in_order(model):
    pair = PAIRS[0]
    (prompt,) = pair_prompts(model.encoder, [pair], replace(model.settings, mark_mentions=False))
    head, tail = (model.encoder.tokenize([pair.passage.text[m.start : m.end]])[0].ids for m in pair.mentions)
    assert prompt["ids"][prompt["sub"] + 1 : prompt["mask"]] == head
    assert prompt["ids"][prompt["obj"] + 1 : -1] == tail


def test_bias_weights_stay_zero_on_a_tie_and_are_found_when_they_help(model):
    def predicted_with(weights):
        model.bias_weights.copy_(torch.tensor(weights))
        predicted = most_likely(model.log_probabilities(PAIRS))
        model.bias_weights.zero_()
        return replace(TARGETS, true=predicted)

    search_bias_weights(model, PAIRS, predicted_with([0.0, 0.0]))
    assert not model.bias_weights.any()
    plain = most_likely(model.log_probabilities(PAIRS))
    shifted = map(predicted_with, ([-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 0.0], [0.5, 0.75], [1.0, 1.0]))
    wanted = max(shifted, key=lambda targets: (targets.true & ~plain)[:, 1:].sum())
    search_bias_weights(model, PAIRS, wanted)
    found = most_likely(model.log_probabilities(PAIRS))
    model.bias_weights.zero_()
    assert (found == wanted.true).all() and (found != plain).any()


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(-3, 2)), min_size=1, max_size=200), st.integers(1, 8))
def test_the_k_shot_set_is_bounded_and_split_by_sentence(rows, k):
    texts = [f"sentence {number}" for number, _ in rows]
    answers = [frozenset([Choice(RELATIONS[relation].name)] if relation >= 0 else []) for _, relation in rows]
    targets = CLASSES.targets([Label(answer) for answer in answers])
    split = k_shot_set(targets, texts, np.arange(len(rows), dtype=np.float32), k)
    assert not {texts[row] for row in split.training} & {texts[row] for row in split.validation}
    chosen = targets.take(split.training)
    assert chosen.examples_per_relation().max() <= k
    assert chosen.true[:, 0].sum() <= max(k, 1.5 * chosen.true[:, 1:].sum())
    for left_out in set(range(len(rows))) - {*split.training, *split.validation}:
        assert all(row > left_out for row in split.training if answers[row] == answers[left_out])
