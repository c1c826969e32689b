"""Which cards to ask about next. A strategy only scores; queueing.py makes a queue of the scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.classes import Floats, Indices, by_relation


@dataclass(frozen=True)
class Candidates:
    probabilities: Floats
    """[pair, class]."""
    examples: Indices
    """Labelled examples of each relation so far."""


Strategy = Callable[[Candidates, np.random.Generator], Floats]


def random(candidates: Candidates, generator: np.random.Generator) -> Floats:
    return generator.random(len(candidates.probabilities), dtype=np.float32)


def margin(candidates: Candidates, generator: np.random.Generator) -> Floats:
    """High where the two likeliest answers are close."""
    runner_up, best = np.partition(candidates.probabilities, -2, axis=1)[:, -2:].T
    closeness: Floats = 1 - (best - runner_up)
    return closeness


def mixed(candidates: Candidates, generator: np.random.Generator) -> Floats:
    """Uncertain cards, taking turns between the relations and favouring those with few examples."""
    uncertainty = margin(candidates, generator)
    likeliest = by_relation(candidates.probabilities).max(axis=2).argmax(axis=1)
    turn = np.zeros(len(uncertainty), dtype=np.float32)
    for relation in np.unique(likeliest):
        members = np.flatnonzero(likeliest == relation)
        turn[members[np.argsort(-uncertainty[members])]] = np.arange(len(members))
    # Each card ahead in the queue counts as an example already found.
    scores: Floats = uncertainty / (5 + candidates.examples[likeliest] + turn) ** 0.25
    return scores


def only(relation: int) -> Strategy:
    """The cards that are likeliest to have one relation."""

    def strategy(candidates: Candidates, generator: np.random.Generator) -> Floats:
        scores: Floats = by_relation(candidates.probabilities)[:, relation].sum(axis=1)
        return scores

    return strategy


STRATEGIES: dict[str, Strategy] = {"mixed": mixed, "margin": margin, "random": random}
