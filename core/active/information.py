"""How much a card's label would say of the rest of the corpus.

The quick learner is linear under a Gaussian prior, so its logits are a Gaussian process over the pairs. A card is
worth as much as its label would take off their variance, summed over the pairs whose answer is in doubt.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from core.active.quick import Spreads, type_pair_codes
from core.classes import Floats, by_relation
from core.zeroshot.vectors import PairVectors, unit_parts

_LABEL_NOISE = 10.0
"""The variance of an ordinary label, read as a measurement of a logit."""
# A label says less of pairs that, if they are related at all, have another relation.
_SHARE_BY_RELATION = 0.4


@dataclass(frozen=True)
class Points:
    """Pairs as the covariance sees them."""

    features: Tensor
    types: Tensor
    relations: Tensor

    @classmethod
    def of(cls, vectors: PairVectors, probabilities: Floats, centre: Tensor) -> Self:
        spreads, parts = Spreads(), unit_parts(vectors) - centre
        context, mentions = parts[:, :2].mean(dim=1), parts[:, 2:4].flatten(1)
        features = [spreads.context * context, spreads.mentions * mentions, spreads.wording * parts[:, 4]]
        chances = torch.from_numpy(by_relation(probabilities).sum(axis=2)) + 1e-9
        relations = (chances / chances.sum(dim=1, keepdim=True)).sqrt()
        return cls(torch.cat(features, dim=1), type_pair_codes(vectors).amin(dim=1), relations)

    def covariance(self, other: Self) -> Tensor:
        spreads, same_types = Spreads(), self.types[:, None] == other.types
        likeness = self.features @ other.features.T + spreads.types**2 * same_types + spreads.relation_bias**2
        return likeness * (1 - _SHARE_BY_RELATION + _SHARE_BY_RELATION * self.relations @ other.relations.T)


def most_telling(cards: Points, doubt: Floats, stands_for: Floats, labelled: Points) -> Iterator[int]:
    """The cards' numbers, each the best once those before it are answered.

    `doubt` is the variance of a card's answer, and `stands_for` that of the part of the corpus which it represents.
    """
    root = torch.linalg.cholesky(labelled.covariance(labelled) + _LABEL_NOISE * torch.eye(len(labelled.types)))
    known = torch.linalg.solve_triangular(root, labelled.covariance(cards), upper=False)
    unknown, weights = cards.covariance(cards) - known.T @ known, torch.from_numpy(stands_for)
    # An answer that was nearly certain measures little.
    noise, taken = 1 / torch.from_numpy(doubt), torch.zeros(len(doubt), dtype=torch.bool)
    for _ in doubt:
        gains = unknown.square() @ weights / (unknown.diagonal() + noise)
        best = int(gains.masked_fill(taken, -1).argmax())
        yield best
        taken[best], told = True, unknown[best].clone()
        unknown.addr_(told, told, alpha=-1 / (float(told[best]) + _LABEL_NOISE))
