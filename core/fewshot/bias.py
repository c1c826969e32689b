"""Choosing how much entity and context bias to remove (eq. 8)."""

from collections.abc import Sequence
from itertools import product

import torch

from core.classes import Targets
from core.corpus import Pair
from core.fewshot.model import PromptModel
from core.metrics import micro_scores, most_likely


@torch.no_grad()
def search_bias_weights(model: PromptModel, pairs: Sequence[Pair], targets: Targets) -> None:
    """Grid search on held-out labels, over vectors that are read once. Ties go to the weights nearest 0."""
    step = model.settings.bias_step
    if step is None or not pairs:
        return
    whole, mentions, nothing = model.read(pairs), model.read(pairs, "mentions"), model.read(pairs, "nothing")

    def f1(weights: tuple[float, ...]) -> float:
        logits = model.classify(whole - weights[0] * mentions - weights[1] * nothing)
        return micro_scores(most_likely(logits.cpu().numpy()), targets.true).f1

    reach = round(1 / step)
    grid = product([step * count for count in range(-reach, reach + 1)], repeat=2)
    best = max(sorted(grid, key=lambda weights: abs(weights[0]) + abs(weights[1])), key=f1)
    if (f1(best) - f1((0, 0))) * targets.true[:, 1:].sum() >= model.settings.bias_min_gain:
        model.bias_weights.copy_(torch.tensor(best))
