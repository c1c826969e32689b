"""The vocabulary that every layer shares. Offsets are half-open and count code points."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True)
class Relation:
    name: str
    description: str = ""
    symmetric: bool = False
    head_types: tuple[str, ...] = ()
    tail_types: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()

    def wording(self, template: str) -> str:
        """The text that a model reads, with a name such as "per:cityOfBirth" turned into words."""
        name = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)).strip()
        return template.format(name=name, description=self.description or name)


@dataclass(frozen=True, slots=True)
class Entity:
    start: int
    end: int
    type: str | None = None
    id: Any = None
    meta: Any = None


@dataclass(frozen=True, slots=True)
class Link:
    """A relation between two of a passage's entities, or, with no label, the lack of one."""

    head: int
    tail: int
    label: str | None
    annotator: str | None = None
    probability: float | None = None
    """Set on a model's suggestions, and never on a person's labels."""
    id: Any = None
    meta: Any = None


class Choice(NamedTuple):
    """One relation of a pair. It runs from the earlier mention to the later one unless reversed."""

    name: str
    reversed: bool = False


Answer = frozenset[Choice]
"""All relations of a pair. The empty set is "no relation"."""


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    entities: tuple[Entity, ...] | None = None
    """None while nobody has looked for entities."""
    links: tuple[Link, ...] = ()
    complete: bool = False
    """Whether pairs that have no link are known to have no relation."""
    id: Any = None
    meta: Any = None
    document: str | None = None
    offset: int = 0
    """Where the text starts in its document."""

    def in_text_order(self, one: int, other: int) -> tuple[int, int]:
        assert self.entities is not None
        a, b = self.entities[one], self.entities[other]
        return (one, other) if (a.start, a.end, one) < (b.start, b.end, other) else (other, one)

    @property
    def pair_count(self) -> int:
        return comb(len(self.entities or ()), 2)

    def pairs(self) -> Iterator[Pair]:
        for one, other in combinations(range(len(self.entities or ())), 2):
            yield Pair(self, *self.in_text_order(one, other))

    def without(self, dropped: Collection[int]) -> Passage:
        """The passage less some entities and their links."""
        if not dropped or self.entities is None:
            return self
        kept = [index for index in range(len(self.entities)) if index not in dropped]
        links = tuple(
            replace(link, head=kept.index(link.head), tail=kept.index(link.tail))
            for link in self.links
            if link.head in kept and link.tail in kept
        )
        return replace(self, entities=tuple(self.entities[index] for index in kept), links=links)

    def answers(self) -> dict[tuple[int, int], Answer]:
        """The labelled pairs, by their entities in text order. Annotators are pooled."""
        found: dict[tuple[int, int], Answer] = {}
        if self.complete:
            found = {(pair.first, pair.second): frozenset() for pair in self.pairs()}
        for link in self.links:
            if link.head != link.tail:
                key = self.in_text_order(link.head, link.tail)
                chosen = [] if link.label is None else [Choice(link.label, key[0] != link.head)]
                found[key] = found.get(key, frozenset()).union(chosen)
        return found


@dataclass(frozen=True, slots=True)
class Pair:
    """Two mentions in a passage, as indices of its entities. `first` comes first in the text."""

    passage: Passage
    first: int
    second: int

    @property
    def mentions(self) -> tuple[Entity, Entity]:
        assert self.passage.entities is not None
        return self.passage.entities[self.first], self.passage.entities[self.second]

    def link(self, choice: Choice, annotator: str | None = None, probability: float | None = None) -> Link:
        head, tail = (self.second, self.first) if choice.reversed else (self.first, self.second)
        return Link(head, tail, choice.name, annotator, probability)


def in_chunks(passages: Iterable[Passage], size: int) -> Iterator[list[Passage]]:
    """Lists of about `size` passages and pairs together, since a passage's cost grows with its pairs."""
    chunk: list[Passage] = []
    weight = 0
    for passage in passages:
        chunk.append(passage)
        weight += 1 + passage.pair_count
        if weight >= size:
            yield chunk
            chunk, weight = [], 0
    if chunk:
        yield chunk
