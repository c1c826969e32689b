"""What a corpus says of its relations before anyone has labelled it.

Each description is moved towards the pairs that it is sure of, so that it takes in the corpus's own wording.
The share of pairs that seem related stays as it was.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from core.active.linear import centred_parts, linear
from core.classes import Floats
from core.zeroshot.vectors import PairVectors, unit_parts

SAMPLE_PAIRS = 4000
MIN_PAIRS = 100
"""Fewer say too little."""
_ROUNDS = 3
# For context, head, tail and the words between. The last are what the descriptions never saw.
_PULL = torch.tensor([3.0, 3.0, 3.0, 10.0, 10.0])[:, None, None]


@dataclass(frozen=True)
class Adaptation:
    centre: Tensor
    weights: Tensor
    bias: Tensor

    @classmethod
    def fit(cls, vectors: PairVectors, prior: Floats) -> Self:
        centre = unit_parts(vectors).mean(dim=0)
        parts, logits = centred_parts(vectors, centre), torch.from_numpy(prior)
        related = _probabilities(logits).sum()
        for _ in range(_ROUNDS):
            sureness = _probabilities(logits).square()
            found = sureness.sum(dim=(0, 2))
            weights = _PULL * _weighted_sums(parts, sureness) / (found + 1)
            likeness = linear(parts, weights)
            # Halfway between the average pair and the sure ones, nothing changes.
            bias = -(sureness * likeness).sum(dim=(0, 2)) / (found + 1e-6) / 2
            logits = torch.from_numpy(prior) + likeness + bias[:, None]
            offset = _offset_for(logits, related)
            bias, logits = bias + offset, logits + offset
        return cls(centre, weights.contiguous(), bias)

    def shift(self, vectors: PairVectors) -> Floats:
        """What to add to the zero-shot logits."""
        return (linear(centred_parts(vectors, self.centre), self.weights) + self.bias[:, None]).numpy()


def _probabilities(logits: Tensor) -> Tensor:
    with_unrelated = torch.nn.functional.pad(logits.flatten(1), (1, 0))
    return with_unrelated.softmax(dim=1)[:, 1:].view(logits.shape)


def _weighted_sums(parts: Tensor, shares: Tensor) -> Tensor:
    """For each relation, the sum of the pairs by their shares, laid out as `linear`'s weights: its gradient."""
    weights = torch.zeros(len(parts), parts.shape[2], shares.shape[1], requires_grad=True)
    return torch.autograd.grad(linear(parts, weights), weights, shares)[0]


def _offset_for(logits: Tensor, related: Tensor) -> Tensor:
    """The shift of all logits at which so many pairs are expected to be related."""
    offsets = torch.linspace(-4, 4, 81)
    expected = (logits.flatten(1).logsumexp(dim=1)[:, None] + offsets).sigmoid().sum(dim=0)
    return offsets[(expected - related).abs().argmin()]
