"""One ranked list from the three models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from core.active.adaptation import MIN_PAIRS, Adaptation
from core.active.linear import class_logits
from core.active.quick import QuickLearner, Spreads
from core.active.sources import Source
from core.active.strategies import MAX_REMEMBERED, Assessed, Candidates
from core.classes import IMPOSSIBLE, Classes, Floats, Indices, Mask, Targets, by_relation
from core.corpus import Choice
from core.metrics import most_likely
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.vectors import PairVectors

_USUAL_THRESHOLD = 0.35
MAX_LEARNED_LABELS = 4000
_PAIRS_AT_ONCE = 2048
_SHOWN = 5
# The prompt-tuned model has learned its few labels by heart, and the more it counts, the more it must be softened.
_SOFTENING = 0.55
_FEW_NEW_LABELS = 25


@dataclass(frozen=True)
class Suggestion:
    choice: Choice | None
    probability: float
    source: Source


@dataclass(frozen=True)
class FewShotOpinion:
    """What the prompt-tuned model says of a list of pairs."""

    log_probabilities: Floats
    """[pair, its class]. A pair that it has not scored yet has a row of NaN."""
    columns: Indices
    """The suggester's class for each of its classes."""
    weight: float


class Suggester:
    def __init__(self, index: DescriptionIndex) -> None:
        self.index = index
        self.adaptation: Adaptation | None = None
        self._sample: PairVectors | None = None
        self.classes = Classes(index.relations)
        self.examples = np.zeros(len(index.relations), dtype=np.int64)
        self.learner: QuickLearner | None = None
        self._learned: PairVectors | None = None

    def untaught(self) -> Suggester:
        suggester = Suggester(self.index)
        suggester.adaptation, suggester._sample = self.adaptation, self._sample
        return suggester

    def adapt(self, sample: PairVectors) -> None:
        """Take in a random sample of the corpus. Labels are to be learned after this."""
        if len(sample) >= MIN_PAIRS:
            self.adaptation = Adaptation.fit(sample, self.index.logits(sample) + self.index.constraints(sample))
            self._sample = sample
            vars(self).pop("threshold", None)

    def learn(self, vectors: PairVectors, targets: Targets, predecessor: Suggester | None = None) -> None:
        """Learn from these labels in place of the earlier ones. A `predecessor` had other relations."""
        examples, before, earlier = targets.examples_per_relation(), self.examples, self.learner
        if predecessor and predecessor.learner:
            numbers = {relation: number for number, relation in enumerate(predecessor.classes.relations)}
            origins = [numbers.get(relation) for relation in self.classes.relations]
            before = np.array([0 if origin is None else predecessor.examples[origin] for origin in origins])
            earlier = predecessor.learner.renumbered(origins)
        # The earlier weights only save time, and only if the labels are much the same.
        if np.abs(examples - before).sum() > max(_FEW_NEW_LABELS, examples.sum() / 10):
            earlier = None
        self.examples, self.learner, self._learned = examples, None, vectors
        vars(self).pop("threshold", None)
        if len(vectors):
            prior, symmetric = self.prior(vectors), self.classes.symmetric
            self.learner = QuickLearner.fit(vectors, prior, targets, symmetric, Spreads(), earlier)

    def prior(self, vectors: PairVectors) -> Floats:
        """The logits before any label, as [pair, relation, direction]."""
        logits = self.index.logits(vectors)
        return logits + self.adaptation.shift(vectors) if self.adaptation else logits

    def probabilities(self, vectors: PairVectors, opinion: FewShotOpinion | None = None) -> Floats:
        """[pair, class]."""
        logits = torch.zeros(len(vectors), len(self.classes))
        for start in range(0, len(vectors), _PAIRS_AT_ONCE):
            some = vectors[start : start + _PAIRS_AT_ONCE]
            prior = self.prior(some)
            learned = self.learner.logits(some, prior) if self.learner else torch.from_numpy(prior)
            constrained = learned + torch.from_numpy(self.index.constraints(some))
            logits[start : start + len(some)] = class_logits(constrained, self.classes.symmetric)
        return (blend(logits, opinion) if opinion else logits).softmax(dim=1).numpy()

    @cached_property
    def threshold(self) -> float:
        """F1 is highest when a relation is asserted from a probability of half that F1.

        The models' own estimate of their F1 is too hopeful. What they reach is near 1.25 times its square.
        """
        if self._sample is None:
            return _USUAL_THRESHOLD
        chances = np.sort(self.probabilities(self._sample)[:, 1:], axis=None)[::-1].astype(np.float64)
        hoped = (2 * chances.cumsum() / (np.arange(1, len(chances) + 1) + chances.sum())).max()
        return float(np.clip(1.25 * hoped**2 / 2, 0.1, 0.5))

    def asserted(self, probabilities: Floats) -> Mask:
        """The classes that a prediction lists: never both directions of a relation."""
        best = most_likely(probabilities)
        directions = by_relation(probabilities)
        likelier_way = (directions.argmax(axis=2)[:, :, None] == np.arange(2)).reshape(best[:, 1:].shape)
        chosen: Mask = best | (probabilities >= self.threshold)
        chosen[:, 1:] &= likelier_way
        return chosen

    def candidates(self, ids: Indices, vectors: PairVectors, opinion: FewShotOpinion | None = None) -> Candidates:
        learned = vectors[:0] if self._learned is None else self._learned[-MAX_REMEMBERED:]
        labelled = Assessed(learned, self.probabilities(learned))
        return Candidates(vectors, self.probabilities(vectors, opinion), self.examples, labelled, ids)

    def suggestions(self, probabilities: Floats, few_shot_classes: Sequence[int] = ()) -> list[Suggestion]:
        """The top of one pair's list. `few_shot_classes` are those that the prompt-tuned model scored."""
        top = np.argsort(-probabilities, kind="stable")[:_SHOWN].tolist()
        return [
            Suggestion(self.classes.choice(i), float(probabilities[i]), self._source(i, few_shot_classes))
            for i in top
            if probabilities[i] > 0
        ]

    def _source(self, index: int, few_shot_classes: Sequence[int]) -> Source:
        if index in few_shot_classes:
            return "few-shot"
        taught = self.examples[(index - 1) // 2] if index else self.learner
        return "quick learner" if taught else "zero-shot"


def blend(logits: torch.Tensor, opinion: FewShotOpinion) -> torch.Tensor:
    """Let the prompt-tuned model redivide the probability of the classes that it knows.

    Newer relations keep their share, because its "no relation" only means "none that I know".
    """
    known = logits[:, opinion.columns]
    theirs = torch.from_numpy(opinion.log_probabilities)
    temperature = 1 + _SOFTENING * opinion.weight
    mixed = ((1 - opinion.weight) * known.log_softmax(dim=1) + opinion.weight * theirs) / temperature
    mixed = mixed.masked_fill(known < IMPOSSIBLE / 2, IMPOSSIBLE).log_softmax(dim=1)
    blended = logits.clone()
    blended[:, opinion.columns] = torch.where(mixed.isnan(), known, mixed + known.logsumexp(1, keepdim=True))
    return blended


def worth_learning(classes: Indices, limit: int = MAX_LEARNED_LABELS) -> Indices:
    """At most `limit` of the labels that have these classes, dropping the oldest of the commonest."""
    if len(classes) <= limit:
        return np.arange(len(classes))
    order, counts = np.argsort(classes, kind="stable"), np.bincount(classes)
    age = np.zeros(len(classes), dtype=np.int64)
    age[order] = counts.cumsum()[classes[order]] - np.arange(1, len(classes) + 1)
    # Thinning by the square root keeps rare classes, and most of the common ones' lead.
    share = age / np.sqrt(counts)[classes]
    return np.sort(np.argsort(share, kind="stable")[:limit])
