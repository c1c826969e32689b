"""What the models choose among: "no relation", then each relation forward and reversed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core.corpus import Answer, Choice, Relation

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]

NO_RELATION = 0
IMPOSSIBLE = -1e4
"""A logit whose probability is zero. Unlike −∞, it survives arithmetic."""


class Label(NamedTuple):
    answer: Answer
    unseen: Collection[str] = ()
    """Relations that were described only after the answer was given. It says nothing of them."""


@dataclass(frozen=True)
class Targets:
    true: Mask
    """[label, class], like `known`."""
    known: Mask

    def __len__(self) -> int:
        return len(self.true)

    def take(self, rows: Indices | Sequence[int], columns: Indices | slice = slice(None)) -> Self:
        true = self.true[rows][:, columns].copy()
        true[:, NO_RELATION] = ~true[:, 1:].any(axis=1)
        return type(self)(true, self.known[rows][:, columns])

    def joined_with(self, other: Self) -> Self:
        return type(self)(np.vstack([self.true, other.true]), np.vstack([self.known, other.known]))

    @property
    def classes(self) -> Indices:
        """One for each label: its first."""
        first: Indices = self.true.argmax(axis=1)
        return first

    def examples_per_relation(self) -> Indices:
        counts: Indices = by_relation(self.true).any(axis=2).sum(axis=0)
        return counts


def by_relation(table: NDArray[Any]) -> NDArray[Any]:
    """[row, class] seen as [row, relation, direction], without "no relation"."""
    return table[:, 1:].reshape(len(table), table.shape[1] // 2, 2)


def columns_of(relations: Iterable[int]) -> Indices:
    """The classes of some relations, after "no relation"."""
    return np.array([NO_RELATION, *(1 + 2 * relation + way for relation in relations for way in (0, 1))])


class Classes:
    def __init__(self, relations: Sequence[Relation]) -> None:
        self.relations = list(relations)
        self.numbers = {relation.name: number for number, relation in enumerate(relations)}
        self.symmetric = np.array([relation.symmetric for relation in relations], dtype=bool)

    def __len__(self) -> int:
        return 1 + 2 * len(self.relations)

    def index(self, choice: Choice) -> int:
        """A symmetric relation uses its forward class alone."""
        number = self.numbers[choice.name]
        return 1 + 2 * number + (choice.reversed and not self.relations[number].symmetric)

    def choice(self, index: int) -> Choice | None:
        if index == NO_RELATION:
            return None
        number, way = divmod(index - 1, 2)
        return Choice(self.relations[number].name, bool(way))

    def hint(self, choice: Choice, holds: bool) -> Label:
        """What a tick or a cross on one relation says: nothing of the others."""
        return Label(frozenset([choice] if holds else []), self.numbers.keys() - {choice.name})

    def targets(self, labels: Sequence[Label]) -> Targets:
        """An answer that has none of these relations counts as "no relation"."""
        true = np.zeros((len(labels), len(self)), dtype=bool)
        known = np.ones_like(true)
        for row, (answer, unseen) in enumerate(labels):
            true[row, [self.index(c) for c in answer if c.name in self.numbers] or NO_RELATION] = True
            if unseen:
                known[row, columns_of(self.numbers[n] for n in unseen if n in self.numbers)[1:]] = False
        return Targets(true, known | true)
