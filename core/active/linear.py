"""The linear map from a stored pair to logits, which the quick learner and the pool's statistics both fit."""

import torch
from torch import Tensor

from core.classes import IMPOSSIBLE, Mask
from core.zeroshot.vectors import PairVectors, unit_parts


def centred_parts(vectors: PairVectors, centre: Tensor) -> Tensor:
    """[part, pair, size]."""
    return (unit_parts(vectors) - centre).transpose(0, 1).contiguous()


def linear(parts: Tensor, weights: Tensor) -> Tensor:
    """[pair, relation, direction], from weights of [part, size, relation].

    The weights for context, head and tail serve both directions, so a label teaches its mirror image too.
    "A of B" says something else when B is the head, so each direction has its own for the words between.
    """
    contexts, mentions, wording = parts[:2], parts[2:4], parts[4]
    context, head, tail, wordings = weights[0], weights[1], weights[2], weights[3:]
    both_ways = contexts @ context + mentions @ head + (mentions @ tail).flip(0) + wording @ wordings
    return both_ways.permute(1, 2, 0)


def class_logits(logits: Tensor, symmetric: Mask) -> Tensor:
    """From [pair, relation, direction] to [pair, class]. A symmetric relation takes its better reading."""
    if symmetric.any():
        merged = torch.stack([logits.amax(dim=2), torch.full_like(logits[:, :, 0], IMPOSSIBLE)], dim=2)
        logits = torch.where(torch.from_numpy(symmetric)[:, None], merged, logits)
    return torch.nn.functional.pad(logits.flatten(1), (1, 0))
