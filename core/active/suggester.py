"""One ranked list from the three models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from core.active.adaptation import MIN_PAIRS, Adaptation
from core.active.linear import class_logits
from core.active.quick import QuickLearner, Spreads
from core.active.sources import Source
from core.active.strategies import Candidates
from core.classes import IMPOSSIBLE, Classes, Floats, Indices, Mask, Targets, by_relation
from core.corpus import Choice
from core.metrics import most_likely
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.vectors import PairVectors

# F1 is highest when a relation is asserted from about half the F1 that is reached, well under one half.
ASSERTION_THRESHOLD = 0.35
MAX_LEARNED_LABELS = 4000
_PAIRS_AT_ONCE = 2048
_SHOWN = 5
# Both models have learned the same few labels by heart, and together are surer than they are right.
_BLEND_TEMPERATURE = 1.25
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
    def __init__(self, index: DescriptionIndex, adaptation: Adaptation | None = None) -> None:
        self.index, self.adaptation = index, adaptation
        self.classes = Classes(index.relations)
        self.examples = np.zeros(len(index.relations), dtype=np.int64)
        self.learner: QuickLearner | None = None
        self._learned: PairVectors | None = None

    def untaught(self) -> "Suggester":
        return Suggester(self.index, self.adaptation)

    def adapt(self, sample: PairVectors) -> None:
        """Take in a random sample of the corpus. Labels are to be learned after this."""
        if len(sample) >= MIN_PAIRS:
            self.adaptation = Adaptation.fit(sample, self.index.logits(sample) + self.index.constraints(sample))

    def learn(self, vectors: PairVectors, targets: Targets) -> None:
        """Learn from these labels in place of the earlier ones."""
        examples, earlier = targets.examples_per_relation(), self.learner
        # The earlier weights only save time, and only if the labels are much the same.
        if np.abs(examples - self.examples).sum() > max(_FEW_NEW_LABELS, examples.sum() / 10):
            earlier = None
        self.examples, self.learner, self._learned = examples, None, vectors
        if len(vectors):
            prior, symmetric = self._prior(vectors), self.classes.symmetric
            self.learner = QuickLearner.fit(vectors, prior, targets, symmetric, Spreads(), earlier)

    def _prior(self, vectors: PairVectors) -> Floats:
        logits = self.index.logits(vectors)
        return logits + self.adaptation.shift(vectors) if self.adaptation else logits

    def probabilities(self, vectors: PairVectors, opinion: FewShotOpinion | None = None) -> Floats:
        """[pair, class]."""
        logits = torch.zeros(len(vectors), len(self.classes))
        for start in range(0, len(vectors), _PAIRS_AT_ONCE):
            some = vectors[start : start + _PAIRS_AT_ONCE]
            prior = self._prior(some)
            learned = self.learner.logits(some, prior) if self.learner else torch.from_numpy(prior)
            constrained = learned + torch.from_numpy(self.index.constraints(some))
            logits[start : start + len(some)] = class_logits(constrained, self.classes.symmetric)
        return (blend(logits, opinion) if opinion else logits).softmax(dim=1).numpy()

    def candidates(self, vectors: PairVectors, opinion: FewShotOpinion | None = None) -> Candidates:
        return Candidates(self.probabilities(vectors, opinion), self.examples, vectors, self._learned)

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
    mixed = ((1 - opinion.weight) * known.log_softmax(dim=1) + opinion.weight * theirs) / _BLEND_TEMPERATURE
    mixed = mixed.masked_fill(known < IMPOSSIBLE / 2, IMPOSSIBLE).log_softmax(dim=1)
    blended = logits.clone()
    blended[:, opinion.columns] = torch.where(mixed.isnan(), known, mixed + known.logsumexp(1, keepdim=True))
    return blended


def asserted(probabilities: Floats) -> Mask:
    """The classes that a prediction lists: never both directions of a relation."""
    chosen: Mask = most_likely(probabilities) | (probabilities >= ASSERTION_THRESHOLD)
    directions = by_relation(probabilities)
    chosen[:, 1:] &= (directions.argmax(axis=2)[:, :, None] == np.arange(2)).reshape(chosen[:, 1:].shape)
    return chosen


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
