"""One gradient step on each loss must move things the right way."""

import torch
from torch.nn.functional import cosine_similarity

from core.fewshot import losses
from tests.core.zeroshot.test_losses import stepped

EAST, NORTH = torch.tensor([[1.0, 0.0]]), torch.tensor([[0.0, 1.0]])


def test_mask_loss_raises_the_true_class_and_spares_unknown_ones():
    true, known = torch.tensor([[False, True, False]]), torch.tensor([[True, True, False]])
    before, after = stepped([[0.0, 0.0, 0.0]], lambda logits: losses.mask_loss(logits, true, known))
    assert (after - before).sign().tolist() == [[-1, 1, 0]]


def test_matching_turns_towards_the_true_answer():
    before, after = stepped([[1.0, 1.0]], lambda x: losses.matching_loss(x, EAST, NORTH, 0.3))
    assert cosine_similarity(after, EAST) > cosine_similarity(before, EAST)
    assert losses.matching_loss(EAST, EAST, NORTH, 0.3) == 0


def test_structure_favours_the_true_triple_and_not_the_corrupted_one():
    before, after = stepped([[0.5, -0.5]], lambda r: losses.structure_loss((EAST, r, NORTH), (EAST, NORTH, EAST)))
    assert cosine_similarity(EAST + after, NORTH) > cosine_similarity(EAST + before, NORTH)
    before, after = stepped([[0.5, -0.5]], lambda r: losses.structure_loss((EAST, NORTH, EAST), (EAST, r, NORTH)))
    assert cosine_similarity(EAST + after, NORTH) < cosine_similarity(EAST + before, NORTH)


def test_structure_is_finite_for_opposite_vectors():
    assert losses.structure_loss((EAST, EAST, -EAST), (EAST, EAST, EAST)).isfinite()
