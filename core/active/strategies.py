"""Which cards to ask about next. A strategy only scores; queueing.py makes a queue of the scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np

from core.active.information import Points, most_telling
from core.active.queueing import scrambled
from core.classes import Floats, Indices, Mask, by_relation
from core.zeroshot.vectors import PairVectors, unit_parts

MAX_REMEMBERED = 800
"""The latest labels, which the default strategy steers away from. Its cost grows with their cube."""
_SHORTLIST = 1200
_PLANNED_CARDS = 80
# Without it, pairs that the models are wrongly sure of would never be asked about.
_LEAST_DOUBT = 0.005
_HUNTING_SHARE = 1 / 3
_EXAMPLES_WANTED = 10
_LABELS_PER_EXAMPLE = 30
_WORTH_HUNTING = 0.2


@dataclass(frozen=True)
class Assessed:
    vectors: PairVectors
    probabilities: Floats
    """[pair, class]."""


@dataclass(frozen=True)
class Candidates(Assessed):
    examples: Indices
    """Labelled examples of each relation so far."""
    labelled: Assessed
    ids: Indices

    def among(self, rows: Mask) -> Self:
        return replace(self, vectors=self.vectors[rows], probabilities=self.probabilities[rows], ids=self.ids[rows])

    @property
    def lots(self) -> Floats:
        """In (0, 1], and the same at each ranking: the head of the queue must last until the slow model has read it."""
        # Once scrambled, the ids already choose the sample that competes.
        return (((scrambled(scrambled(self.ids)) & 0xFFFFFF) + 1) / 2**24).astype(np.float32)


Strategy = Callable[[Candidates, np.random.Generator], Floats]


def random(candidates: Candidates, generator: np.random.Generator) -> Floats:
    return candidates.lots


def margin(candidates: Candidates, generator: np.random.Generator) -> Floats:
    """High where the two likeliest answers are close."""
    runner_up, best = np.partition(candidates.probabilities, -2, axis=1)[:, -2:].T
    closeness: Floats = 1 - (best - runner_up)
    return closeness


def mixed(candidates: Candidates, generator: np.random.Generator) -> Floats:
    """The cards that say most of the corpus, and among them likely examples of relations that have too few."""
    doubt = (margin(candidates, generator) / 4 + _LEAST_DOUBT).astype(np.float32)
    if not len(doubt):
        return doubt
    telling, hunted = _telling(candidates, doubt), _hunted(candidates)
    planned = []
    for hunts in generator.random(min(_PLANNED_CARDS, len(doubt))) < _HUNTING_SHARE:
        planned += (hunts and list(islice(hunted, 1))) or [next(telling)]
    planned = list(dict.fromkeys(planned))
    scores = doubt.copy()
    scores[planned] = np.arange(len(planned), 0, -1)
    return scores


def _telling(candidates: Candidates, doubt: Floats) -> Iterator[int]:
    """A shortlist, drawn by doubt, offers the cards and stands for the corpus: priority sampling (Duffield et al.)."""
    priorities = doubt / candidates.lots
    rows = np.argsort(-priorities)[:_SHORTLIST]
    stands_for = np.maximum(doubt[rows], priorities[rows[-1]] if len(rows) < len(doubt) else 0, dtype=np.float32)
    centre = unit_parts(candidates.vectors[:: 1 + len(doubt) // _SHORTLIST]).mean(dim=0)
    cards = Points.of(candidates.vectors[rows], candidates.probabilities[rows], centre)
    labelled = Points.of(candidates.labelled.vectors, candidates.labelled.probabilities, centre)
    return (int(rows[card]) for card in most_telling(cards, doubt[rows], stands_for, labelled))


def _hunted(candidates: Candidates) -> Iterator[int]:
    """Each miss lowers a relation's probabilities, so the hunt for one that the corpus lacks soon ends."""
    wanted = min(_EXAMPLES_WANTED, len(candidates.labelled.vectors) // _LABELS_PER_EXAMPLE)
    examples = candidates.examples[candidates.examples < wanted]
    chances = by_relation(candidates.probabilities)[:, candidates.examples < wanted].sum(axis=2)
    cards = np.flatnonzero((chances > _WORTH_HUNTING).any(axis=1))
    chances = np.where(chances > _WORTH_HUNTING, chances, 0)[cards]
    while (worth := chances * (examples < wanted) / np.sqrt(1 + examples)).any():
        card, relation = np.unravel_index(worth.argmax(), worth.shape)
        yield int(cards[card])
        # A card ahead in the queue counts as an example already found.
        chances[card] = 0
        examples[relation] += 1


def only(relation: int) -> Strategy:
    """The cards that are likeliest to have one relation."""

    def strategy(candidates: Candidates, generator: np.random.Generator) -> Floats:
        scores: Floats = by_relation(candidates.probabilities)[:, relation].sum(axis=1)
        return scores

    return strategy


STRATEGIES: dict[str, Strategy] = {"mixed": mixed, "margin": margin, "random": random}
