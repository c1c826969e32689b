"""The quick learner: a linear correction to the zero-shot logits, refitted after every label.

One weight vector serves both directions of a relation, so a label teaches its mirror image too. With no
labels the correction is zero, and the penalty on it keeps the first few from undoing the descriptions.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from core.classes import IMPOSSIBLE, Floats, Mask, Targets, by_relation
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
    types: float = 1.5
    distance: float = 0.5
    relation_bias: float = 1.0
    shared: float = 0.7
    """Of weights common to all relations, relative to a relation's own."""
    prior_scale: float = 0.2
    prior_shift: float = 1.5


def class_logits(logits: Tensor, symmetric: Mask) -> Tensor:
    """From [pair, relation, direction] to [pair, class]. A symmetric relation takes its better reading."""
    merged = torch.stack([logits.amax(dim=2), torch.full_like(logits[:, :, 0], IMPOSSIBLE)], dim=2)
    logits = torch.where(torch.from_numpy(symmetric)[:, None], merged, logits)
    return torch.nn.functional.pad(logits.flatten(1), (1, 0))


class QuickLearner:
    def __init__(
        self, vectors: PairVectors, prior: Floats, targets: Targets, symmetric: Mask, spreads: Spreads
    ) -> None:
        self.spreads = spreads
        self._centre = unit_parts(vectors).mean(dim=0)
        codes, counts = np.unique(_type_pairs(vectors), return_counts=True)
        self._type_pairs = codes[np.argsort(-counts, kind="stable")[:_MAX_TYPE_PAIRS]]
        # What earlier labels taught of relations in general must not hold back one described since.
        self._evidence = torch.from_numpy(by_relation(targets.known)[:, :, 0].mean(axis=0, dtype=np.float32))

        features = self._features(vectors)
        self._weights = torch.zeros(features.shape[-1], len(symmetric) + 1, requires_grad=True)
        self._calibration = torch.zeros(2, requires_grad=True)
        true = torch.from_numpy(targets.true / targets.true.sum(axis=1, keepdims=True)).float()
        unknown = torch.from_numpy(~targets.known)
        optimiser = torch.optim.LBFGS(
            [self._weights, self._calibration], max_iter=60, history_size=10, line_search_fn="strong_wolfe"
        )

        def objective() -> Tensor:
            optimiser.zero_grad()
            logits = class_logits(self._corrected(features, prior), symmetric).masked_fill(unknown, IMPOSSIBLE)
            penalty = (self._weights.square().sum() + self._calibration.square().sum()) / 2
            loss = torch.nn.functional.cross_entropy(logits, true, reduction="sum") + penalty
            loss.backward()
            return loss

        optimiser.step(objective)

    @torch.no_grad()
    def logits(self, vectors: PairVectors, prior: Floats) -> Tensor:
        return self._corrected(self._features(vectors), prior)

    def _corrected(self, features: Tensor, prior: Floats) -> Tensor:
        own, shared = (features @ self._weights).mT.split([len(self._evidence), 1], dim=1)
        scale = (self.spreads.prior_scale * self._calibration[0]).exp()
        common = self.spreads.shared * shared + self.spreads.prior_shift * self._calibration[1]
        logits: Tensor = scale * torch.from_numpy(prior) + own + self._evidence[:, None] * common
        return logits

    def _features(self, vectors: PairVectors) -> Tensor:
        """[pair, direction, feature]."""
        spreads = self.spreads
        parts = unit_parts(vectors) - self._centre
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
                spreads.types * torch.from_numpy(_type_pairs(vectors)[:, :, None] == self._type_pairs),
                torch.full((len(vectors), 2, 1), spreads.relation_bias),
            ],
            dim=2,
        )


def _type_pairs(vectors: PairVectors) -> np.typing.NDArray[np.uint64]:
    """[pair, direction]: one number for the types of head and tail."""
    types = vectors["types"].astype(np.uint64)
    codes: np.typing.NDArray[np.uint64] = types << np.uint64(32) | types[:, ::-1]
    return codes
