"""Predictions for new text, from all three models."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.active.adaptation import SAMPLE_PAIRS
from core.active.suggester import FewShotOpinion, Suggester
from core.classes import Floats, Indices, columns_of
from core.corpus import Pair, Passage, in_chunks
from core.fewshot.model import PromptModel
from core.zeroshot.model import Ufsc
from core.zeroshot.vectors import PairVectors, encode

# The prompt-tuned model is slow, and can't overturn the others where they are this sure of "no relation".
SURELY_UNRELATED = 0.99


@dataclass(frozen=True)
class FewShot:
    """A prompt-tuned model among relations that may have changed since it was trained."""

    model: PromptModel
    relations: Sequence[int | None]
    """The suggester's number for each of the model's relations, or None if it has been archived."""
    weight: float

    @property
    def columns(self) -> Indices:
        return columns_of(number for number in self.relations if number is not None)

    def opinion(self, log_probabilities: Floats) -> FewShotOpinion:
        kept = columns_of(own for own, number in enumerate(self.relations) if number is not None)
        return FewShotOpinion(log_probabilities[:, kept], self.columns, self.weight)

    def unscored(self, count: int) -> Floats:
        return np.full((count, len(self.model.classes)), np.nan, dtype=np.float32)


@dataclass(frozen=True)
class Predictor:
    base: Ufsc
    suggester: Suggester
    few_shot: FewShot | None = None

    def probabilities(self, pairs: Sequence[Pair], vectors: PairVectors) -> Floats:
        quick = self.suggester.probabilities(vectors)
        if self.few_shot is None:
            return quick
        doubtful = np.flatnonzero(quick[:, 0] < SURELY_UNRELATED)
        scores = self.few_shot.unscored(len(pairs))
        scores[doubtful] = self.few_shot.model.log_probabilities([pairs[row] for row in doubtful.tolist()])
        return self.suggester.probabilities(vectors, self.few_shot.opinion(scores))

    def predict(self, passages: Iterable[Passage], adapt: bool = False) -> Iterator[Passage]:
        """Each passage with the asserted relations in place of its labels.

        With `adapt`, the descriptions are first adapted to the first few thousand pairs.
        """
        for number, chunk in enumerate(in_chunks(passages, 2 * SAMPLE_PAIRS)):
            pairs = [pair for passage in chunk for pair in passage.pairs()]
            vectors = encode(self.base, pairs)
            if adapt and not number:
                self.suggester.adapt(vectors)
            yield from self.annotated(chunk, self.probabilities(pairs, vectors))

    def annotated(self, passages: Iterable[Passage], probabilities: Floats) -> Iterator[Passage]:
        rows = zip(probabilities, self.suggester.asserted(probabilities), strict=True)
        for passage in passages:
            links = [
                pair.link(choice, probability=round(float(row[index]), 4))
                for pair, (row, chosen) in zip(passage.pairs(), rows, strict=False)
                for index in np.flatnonzero(chosen).tolist()
                if (choice := self.suggester.classes.choice(index))
            ]
            yield replace(passage, links=tuple(links), complete=False)
