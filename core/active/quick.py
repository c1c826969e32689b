"""The quick learner: a linear correction to the zero-shot logits, refitted after every label.

With no labels the correction is zero, and the penalty on it keeps the first few from undoing the descriptions.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import one_hot

from core.active.linear import centred_parts, class_logits, linear
from core.classes import IMPOSSIBLE, Floats, Mask, Targets, by_relation
from core.weights import read_tensors
from core.zeroshot.vectors import PairVectors, unit_parts

_DISTANCE_STEPS = (1, 2, 3, 5, 8, 13, 21)
_MAX_BETWEEN = 3
_FIXED_TRAITS = 1 + 2 * (len(_DISTANCE_STEPS) + _MAX_BETWEEN + 2)
_MAX_TYPE_PAIRS = 256
_STEPS = 60
_STEPS_FROM_EARLIER = 15
# Among thousands of labels a few new ones move little, and each step costs more.
_MANY_LABELS, _STEPS_AMONG_MANY = 2000, 7


@dataclass(frozen=True)
class Spreads:
    """How far each kind of weight may move, as the deviation of its Gaussian prior."""

    context: float = 3.0
    mentions: float = 3.0
    wording: float = 5.0
    types: float = 2.5
    distance: float = 0.3
    relation_bias: float = 1.5
    shared: float = 0.7
    """Of weights common to all relations, relative to a relation's own."""
    prior_scale: float = 0.2
    prior_shift: float = 1.5


@dataclass(frozen=True)
class QuickLearner:
    spreads: Spreads
    centre: Tensor
    type_pairs: Tensor
    """The pairs of entity types that have a feature."""
    evidence: Tensor
    """The share of the labels that knew of each relation. What the others taught must not hold it back."""
    weights: Tensor
    """[part, size, relation], with a last column that all relations share."""
    trait_weights: Tensor
    """[trait, relation], likewise."""
    calibration: Tensor

    @classmethod
    def fit(
        cls,
        vectors: PairVectors,
        prior: Floats,
        targets: Targets,
        symmetric: Mask,
        spreads: Spreads,
        earlier: QuickLearner | None = None,
    ) -> Self:
        """An `earlier` learner of the same relations is a start from which few steps are needed."""
        codes, counts = type_pair_codes(vectors).unique(return_counts=True)
        type_pairs = codes[counts.argsort(descending=True, stable=True)[:_MAX_TYPE_PAIRS]]
        centre, columns = unit_parts(vectors).mean(dim=0), len(symmetric) + 1
        parts, traits = centred_parts(vectors, centre), _traits(vectors, type_pairs, spreads)
        learned = [torch.zeros(*centre.shape, columns), torch.zeros(traits.shape[2], columns), torch.zeros(2)]
        if earlier:
            same = torch.block_diag(torch.eye(_FIXED_TRAITS), (type_pairs[:, None] == earlier.type_pairs).float())
            learned = [earlier.weights.clone(), same @ earlier.trait_weights, earlier.calibration.clone()]
        evidence = torch.from_numpy(by_relation(targets.known)[:, :, 0].mean(axis=0, dtype=np.float32))
        learner = cls(spreads, centre, type_pairs, evidence, *(weights.requires_grad_() for weights in learned))
        true = torch.from_numpy(targets.true / targets.true.sum(axis=1, keepdims=True)).float()
        unknown = torch.from_numpy(~targets.known)
        steps = _STEPS
        if earlier:
            steps = _STEPS_FROM_EARLIER if len(vectors) < _MANY_LABELS else _STEPS_AMONG_MANY
        optimiser = torch.optim.LBFGS(learned, max_iter=steps, history_size=10, line_search_fn="strong_wolfe")

        def objective() -> Tensor:
            optimiser.zero_grad()
            logits = class_logits(learner._corrected(parts, traits, prior), symmetric).masked_fill(unknown, IMPOSSIBLE)
            misfit = torch.nn.functional.cross_entropy(logits, true, reduction="sum")
            loss = misfit + sum(weights.square().sum() for weights in learned) / 2
            loss.backward()
            return loss

        optimiser.step(objective)
        for weights in learned:
            weights.requires_grad_(False)
        return learner

    def renumbered(self, origins: Sequence[int | None]) -> Self:
        """For other relations, each with its number here if it has one. Only good as an `earlier` learner."""
        kept = torch.tensor([*(origin is not None for origin in origins), True])
        columns = [*(origin or 0 for origin in origins), -1]
        return replace(
            self, weights=self.weights[..., columns] * kept, trait_weights=self.trait_weights[:, columns] * kept
        )

    def save(self, path: Path) -> None:
        tensors = {name: value for name, value in vars(self).items() if name != "spreads"}
        save_file(tensors | {"spreads": torch.tensor(astuple(self.spreads))}, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors = read_tensors(path)
        return cls(Spreads(*tensors.pop("spreads").tolist()), **tensors)

    def logits(self, vectors: PairVectors, prior: Floats) -> Tensor:
        traits = _traits(vectors, self.type_pairs, self.spreads)
        return self._corrected(centred_parts(vectors, self.centre), traits, prior)

    def _corrected(self, parts: Tensor, traits: Tensor, prior: Floats) -> Tensor:
        spreads = self.spreads
        by_part = torch.tensor([spreads.context, *[spreads.mentions] * 2, *[spreads.wording] * 2])
        correction = linear(parts, by_part[:, None, None] * self.weights) + (traits @ self.trait_weights).mT
        own, shared = correction.split([len(self.evidence), 1], dim=1)
        scale = (spreads.prior_scale * self.calibration[0]).exp()
        common = spreads.shared * shared + spreads.prior_shift * self.calibration[1]
        logits: Tensor = scale * torch.from_numpy(prior) + own + self.evidence[:, None] * common
        return logits


def _traits(vectors: PairVectors, type_pairs: Tensor, spreads: Spreads) -> Tensor:
    """[pair, direction, trait]: a constant, the distance between the mentions for each direction, and their types."""
    words = torch.from_numpy(np.digitize(vectors["words_between"], _DISTANCE_STEPS))
    entities = torch.from_numpy(vectors["entities_between"].astype(np.int64)).clamp(max=_MAX_BETWEEN)
    distance = torch.cat([one_hot(words, len(_DISTANCE_STEPS) + 1), one_hot(entities, _MAX_BETWEEN + 1)], dim=1)
    return torch.cat(
        [
            torch.full((len(vectors), 2, 1), spreads.relation_bias),
            spreads.distance * (torch.eye(2)[:, :, None] * distance[:, None, None]).flatten(2),
            spreads.types * (type_pair_codes(vectors)[:, :, None] == type_pairs),
        ],
        dim=2,
    )


def type_pair_codes(vectors: PairVectors) -> Tensor:
    """[pair, direction]: one number for the types of head and tail."""
    types = torch.from_numpy(vectors["types"].astype(np.int64))
    return types << 32 | types.flip(1)
