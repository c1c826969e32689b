"""Which cards to ask about next. A strategy only scores; queueing.py makes a queue of the scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from core.classes import Floats, Indices, by_relation
from core.zeroshot.vectors import PairVectors, unit_parts

_SHORTLIST = 400
_REFERENCE_PAIRS = 600
_NEIGHBOURS = 9


@dataclass(frozen=True)
class Candidates:
    probabilities: Floats
    """[pair, class]."""
    examples: Indices
    """Labelled examples of each relation so far."""
    vectors: PairVectors
    labelled: PairVectors | None


Strategy = Callable[[Candidates, np.random.Generator], Floats]


def random(candidates: Candidates, generator: np.random.Generator) -> Floats:
    return generator.random(len(candidates.probabilities), dtype=np.float32)


def margin(candidates: Candidates, generator: np.random.Generator) -> Floats:
    """High where the two likeliest answers are close."""
    runner_up, best = np.partition(candidates.probabilities, -2, axis=1)[:, -2:].T
    closeness: Floats = 1 - (best - runner_up)
    return closeness


def mixed(candidates: Candidates, generator: np.random.Generator) -> Floats:
    """Uncertain cards that are typical of the corpus and unlike those before them.

    The relations take turns, and those with few examples get more.
    """
    uncertainty = margin(candidates, generator)
    likeliest = by_relation(candidates.probabilities).max(axis=2).argmax(axis=1)
    turn = np.zeros(len(uncertainty), dtype=np.float32)
    for relation in np.unique(likeliest):
        members = np.flatnonzero(likeliest == relation)
        turn[members[np.argsort(-uncertainty[members])]] = np.arange(len(members))
    # Each card ahead in the queue counts as an example already found.
    scores: Floats = uncertainty / (5 + candidates.examples[likeliest] + turn) ** 0.25
    best = np.argsort(-scores, kind="stable")[:_SHORTLIST]
    if len(best) > _NEIGHBOURS:
        scores[best] = 1 + _typical_and_varied(candidates, best, scores[best])
    return scores


def _typical_and_varied(candidates: Candidates, rows: Indices, scores: Floats) -> Floats:
    """The most uncertain cards are often oddities, whose labels say little of any other pair."""
    reference = _gist(candidates.vectors[:: max(1, len(candidates.vectors) // _REFERENCE_PAIRS)])
    centre = reference.mean(dim=0)
    own = normalize(_gist(candidates.vectors[rows]) - centre)

    def likeness(others: Tensor) -> Tensor:
        return own @ normalize(others - centre).T

    # The very nearest is often the pair itself.
    density = likeness(reference).topk(_NEIGHBOURS + 1).values[:, 1:].mean(dim=1).clamp(min=0.02).numpy()
    nearest = np.zeros(len(rows), dtype=np.float32)
    if candidates.labelled is not None and len(candidates.labelled):
        nearest = likeness(_gist(candidates.labelled)).amax(dim=1).clamp(min=0).numpy()
    worth, among, picked = scores * density, (own @ own.T).numpy(), np.zeros_like(scores)
    for _ in rows:
        gains = worth * (1 - nearest).clip(min=1e-3) ** 0.5
        pick = gains.argmax()
        picked[pick], worth[pick], nearest = gains[pick], -1, np.maximum(nearest, among[pick])
    return picked


def _gist(vectors: PairVectors) -> Tensor:
    """The same whichever mention is the head."""
    parts = unit_parts(vectors)
    return torch.cat([parts[:, 0] + parts[:, 1], parts[:, 2] + parts[:, 3], 2 * parts[:, 4]], dim=1)


def only(relation: int) -> Strategy:
    """The cards that are likeliest to have one relation."""

    def strategy(candidates: Candidates, generator: np.random.Generator) -> Floats:
        scores: Floats = by_relation(candidates.probabilities)[:, relation].sum(axis=1)
        return scores

    return strategy


STRATEGIES: dict[str, Strategy] = {"mixed": mixed, "margin": margin, "random": random}
