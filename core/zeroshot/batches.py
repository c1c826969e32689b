"""Drawing training batches, with random and retrieved negatives (eq. 9)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import torch
from torch import Tensor

from core.corpus import Answer, Pair, Passage, Relation
from core.zeroshot.settings import Settings
from core.zeroshot.sources import Topic

_PAIRS_PER_PASSAGE = 8
_TYPED_SHARE = 0.15
_INVERSE_SHARE = 0.35
_NAME_ONLY_SHARE = 0.08


@dataclass(frozen=True)
class Batch:
    pairs: list[Pair]
    relations: list[Relation]
    true: Tensor
    """[pair, direction, relation], like `wrong`. What is neither is left out of the losses."""
    wrong: Tensor

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: slice) -> Batch:
        return Batch(self.pairs[rows], self.relations, self.true[rows], self.wrong[rows])


class BatchDrawer:
    def __init__(self, topics: Sequence[Topic], settings: Settings, random: Random) -> None:
        self.topics, self.settings, self.random = topics, settings, random
        self.sizes = [sum(map(len, topic.passages.values())) for topic in topics]

    def draw(self, aggregation: Tensor) -> Batch:
        """`aggregation` is eq. 7 between all topics, from which the hard negatives are retrieved."""
        everything, size = range(len(self.topics)), self.settings.batch_size
        if self.settings.batching == "rows":
            shown = self.random.choices(everything, self.sizes, k=size)
            rivals = [self._with_negatives(topic, aggregation) for topic in shown]
        else:
            # An episode shows every one of its negatives too, so no description is encoded for little.
            episode = self._with_negatives(self._some_topics(1)[0], aggregation)
            shown = [episode[row % len(episode)] for row in range(size)]
            rivals = [episode] * size
        candidates = sorted({topic for group in rivals for topic in group})
        worded = [self._wording(self.topics[topic]) for topic in candidates]

        pairs, true, wrong = [], [], []
        for topic, group in zip(shown, rivals, strict=True):
            for pair, answer in self._examples(self.topics[topic]):
                cells = [
                    self._verdict(answer, self.topics[candidate], inverse, candidate in group)
                    for candidate, (_, inverse) in zip(candidates, worded, strict=True)
                ]
                pairs.append(pair)
                true.append([[verdict is True for verdict in cell] for cell in cells])
                wrong.append([[verdict is False for verdict in cell] for cell in cells])
        return Batch(pairs, [r for r, _ in worded], torch.tensor(true).mT, torch.tensor(wrong).mT)

    def _some_topics(self, count: int) -> list[int]:
        # Variety of relations matters more than rows, but a topic with few rows is soon known by heart.
        weights = [min(size, 400) ** 0.3 for size in self.sizes]
        return self.random.choices(range(len(self.topics)), weights, k=count)

    def _with_negatives(self, topic: int, aggregation: Tensor) -> list[int]:
        nearest = [other for other in aggregation[topic].argsort(descending=True).tolist() if other != topic]
        retrieved = nearest[: self.settings.retrieved_negatives]
        return list(dict.fromkeys([topic, *retrieved, *self._some_topics(self.settings.random_negatives)]))

    def _wording(self, topic: Topic) -> tuple[Relation, bool]:
        """A description of the topic, and whether it swaps head and tail."""
        inverse = bool(topic.inverse_wordings) and self.random.random() < _INVERSE_SHARE
        relation = self.random.choice(topic.inverse_wordings if inverse else topic.wordings)
        if self.random.random() < _NAME_ONLY_SHARE:
            relation = Relation(relation.name)
        if self.random.random() < _TYPED_SHARE:
            head, tail = (topic.tail_types, topic.head_types) if inverse else (topic.head_types, topic.tail_types)
            relation = replace(relation, head_types=head, tail_types=tail)
        return relation, inverse

    def _examples(self, topic: Topic) -> list[tuple[Pair, Answer]]:
        passage: Passage = self.random.choice(self.random.choice(list(topic.passages.values())))
        if self.random.random() < 0.3:
            passage = replace(passage, entities=tuple(replace(e, type=None) for e in passage.entities or ()))
        answers = list(passage.answers().items())
        self.random.shuffle(answers)
        showing = [item for item in answers if any(choice.name == topic.name for choice in item[1])]
        kept = dict([*showing[: _PAIRS_PER_PASSAGE // 2], *answers])
        return [(Pair(passage, *key), answer) for key, answer in list(kept.items())[:_PAIRS_PER_PASSAGE]]

    def _verdict(self, answer: Answer, topic: Topic, inverse: bool, rival: bool) -> list[bool | None]:
        """For each direction: whether the wording holds, or None where that is unknown or unused."""
        holds = {choice.reversed != inverse for choice in answer if choice.name == topic.name}
        if holds:
            other_way = False if self.settings.softmax_weight else None
            return [True if topic.symmetric or way in holds else other_way for way in (False, True)]
        unsafe = any(choice.name in topic.overlaps for choice in answer)
        return [None, None] if unsafe or not rival else [False, False]
