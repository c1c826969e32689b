"""Finding a pair's mentions among a text's tokens, and cutting long texts around them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.corpus import Entity

_TYPE_WORDS = {
    "per": "person",
    "peop": "person",
    "org": "organization",
    "loc": "place",
    "gpe": "place",
    "num": "number",
    "misc": "other",
}


def type_in_words(entity_type: str) -> str:
    """Spell out the usual NER tags, which an encoder would not understand."""
    return _TYPE_WORDS.get(entity_type.lower(), entity_type.lower().replace("_", " "))


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: list[int]
    starts: list[int]
    ends: list[int]

    def span(self, entity: Entity) -> range:
        """The tokens that overlap a mention or, if it has none, the nearest one."""
        first = min(bisect_right(self.ends, entity.start), len(self.ids) - 1)
        return range(first, max(bisect_left(self.starts, entity.end), first + 1))


@dataclass(frozen=True, slots=True)
class Window:
    """The tokens that a model reads for a pair, and the two mentions among them."""

    ids: list[int]
    first: range
    second: range

    def with_markers(self, markers: Sequence[int]) -> tuple[list[int], list[int]]:
        """The ids with a marker before and after each mention, and where the four went."""
        gaps = [self.first.start, self.first.stop, self.second.start, self.second.stop]
        ids, places = list(self.ids), [0] * 4
        for inserted, marker in enumerate(sorted(range(4), key=gaps.__getitem__)):
            places[marker] = gaps[marker] + inserted
            ids.insert(places[marker], markers[marker])
        return ids, places


def window(tokens: Tokens, mentions: tuple[Entity, Entity], size: int) -> Window:
    """Keep the `size` tokens that lie nearest to either mention."""
    spans = [tokens.span(mention)[: size // 4] for mention in mentions]
    if len(tokens.ids) <= size:
        return Window(tokens.ids, *spans)
    position = np.arange(len(tokens.ids))
    distance = np.min([np.maximum(s.start - position, position - s[-1]).clip(0) for s in spans], axis=0)
    kept = np.sort(np.argsort(distance, kind="stable")[:size]).tolist()
    first, second = (range(kept.index(s.start), kept.index(s[-1]) + 1) for s in spans)
    return Window([tokens.ids[index] for index in kept], first, second)
