"""The quick learner: a linear correction to the zero-shot logits, refitted after every label.

One weight vector serves both directions of a relation, so a label teaches its mirror image too. With no
labels the correction is zero, and the penalty on it keeps the first few from undoing the descriptions.
"""

from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import one_hot

from core.classes import IMPOSSIBLE, Floats, Mask, Targets, by_relation
from core.weights import read_tensors
from core.zeroshot.model import directed
from core.zeroshot.vectors import PairVectors, unit_parts

_DISTANCE_STEPS = (1, 2, 3, 5, 8, 13, 21)
_MAX_TYPE_PAIRS = 256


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


def class_logits(logits: Tensor, symmetric: Mask) -> Tensor:
    """From [pair, relation, direction] to [pair, class]. A symmetric relation takes its better reading."""
    merged = torch.stack([logits.amax(dim=2), torch.full_like(logits[:, :, 0], IMPOSSIBLE)], dim=2)
    logits = torch.where(torch.from_numpy(symmetric)[:, None], merged, logits)
    return torch.nn.functional.pad(logits.flatten(1), (1, 0))


@dataclass(frozen=True)
class QuickLearner:
    spreads: Spreads
    centre: Tensor
    type_pairs: Tensor
    """The pairs of entity types that have a feature."""
    evidence: Tensor
    """The share of the labels that knew of each relation. What the others taught must not hold it back."""
    weights: Tensor
    """[feature, relation], and a last column that all relations share."""
    calibration: Tensor

    @classmethod
    def fit(cls, vectors: PairVectors, prior: Floats, targets: Targets, symmetric: Mask, spreads: Spreads) -> Self:
        codes, counts = _type_pairs(vectors).unique(return_counts=True)
        learner = cls(
            spreads,
            centre=unit_parts(vectors).mean(dim=0),
            type_pairs=codes[counts.argsort(descending=True, stable=True)[:_MAX_TYPE_PAIRS]],
            evidence=torch.from_numpy(by_relation(targets.known)[:, :, 0].mean(axis=0, dtype=np.float32)),
            weights=torch.zeros(0),
            calibration=torch.zeros(2, requires_grad=True),
        )
        features = learner._features(vectors)
        learner = replace(learner, weights=torch.zeros(features.shape[-1], len(symmetric) + 1, requires_grad=True))
        learned = [learner.weights, learner.calibration]
        true = torch.from_numpy(targets.true / targets.true.sum(axis=1, keepdims=True)).float()
        unknown = torch.from_numpy(~targets.known)
        optimiser = torch.optim.LBFGS(learned, max_iter=60, history_size=10, line_search_fn="strong_wolfe")

        def objective() -> Tensor:
            optimiser.zero_grad()
            logits = class_logits(learner._corrected(features, prior), symmetric).masked_fill(unknown, IMPOSSIBLE)
            misfit = torch.nn.functional.cross_entropy(logits, true, reduction="sum")
            loss = misfit + sum(weights.square().sum() for weights in learned) / 2
            loss.backward()
            return loss

        optimiser.step(objective)
        return learner

    def save(self, path: Path) -> None:
        tensors = {name: value.detach() for name, value in vars(self).items() if name != "spreads"}
        save_file(tensors | {"spreads": torch.tensor(astuple(self.spreads))}, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors = read_tensors(path)
        return cls(Spreads(*tensors.pop("spreads").tolist()), **tensors)

    @torch.no_grad()
    def logits(self, vectors: PairVectors, prior: Floats) -> Tensor:
        return self._corrected(self._features(vectors), prior)

    def _corrected(self, features: Tensor, prior: Floats) -> Tensor:
        own, shared = (features @ self.weights).mT.split([len(self.evidence), 1], dim=1)
        scale = (self.spreads.prior_scale * self.calibration[0]).exp()
        common = self.spreads.shared * shared + self.spreads.prior_shift * self.calibration[1]
        logits: Tensor = scale * torch.from_numpy(prior) + own + self.evidence[:, None] * common
        return logits

    def _features(self, vectors: PairVectors) -> Tensor:
        """[pair, direction, feature]."""
        spreads = self.spreads
        parts = unit_parts(vectors) - self.centre
        weights = torch.tensor([spreads.context, spreads.mentions, spreads.mentions])[:, None]
        words = torch.from_numpy(np.digitize(vectors["words_between"], _DISTANCE_STEPS))
        entities = torch.from_numpy(vectors["entities_between"].astype(np.int64)).clamp(max=3)
        distance = torch.cat([one_hot(words, len(_DISTANCE_STEPS) + 1), one_hot(entities, 4)], dim=1)
        # "A of B" says something else when B is the head, so each direction has weights of its own for these.
        wording = torch.cat([spreads.wording * parts[:, 4], spreads.distance * distance], dim=1)
        return torch.cat(
            [
                (directed(parts) * weights).flatten(2),
                (torch.eye(2)[:, :, None] * wording[:, None, None]).flatten(2),
                spreads.types * (_type_pairs(vectors)[:, :, None] == self.type_pairs),
                torch.full((len(vectors), 2, 1), spreads.relation_bias),
            ],
            dim=2,
        )


def _type_pairs(vectors: PairVectors) -> Tensor:
    """[pair, direction]: one number for the types of head and tail."""
    types = torch.from_numpy(vectors["types"].astype(np.int64))
    return types << 32 | types.flip(1)
