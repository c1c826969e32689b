"""One ranked list from the three models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from core.active.quick import QuickLearner, Spreads, class_logits
from core.active.sources import Source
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
    def __init__(self, index: DescriptionIndex, spreads: Spreads = Spreads()) -> None:  # noqa: B008 (frozen)
        self.index, self.spreads = index, spreads
        self.classes = Classes(index.relations)
        self.examples = np.zeros(len(index.relations), dtype=np.int64)
        self.learner: QuickLearner | None = None

    def learn(self, vectors: PairVectors, targets: Targets) -> None:
        """Forget earlier labels and learn from these."""
        self.examples = targets.examples_per_relation()
        self.learner = None
        if len(vectors):
            prior = self.index.logits(vectors)
            self.learner = QuickLearner.fit(vectors, prior, targets, self.classes.symmetric, self.spreads)

    def probabilities(self, vectors: PairVectors, opinion: FewShotOpinion | None = None) -> Floats:
        """[pair, class]."""
        logits = torch.zeros(len(vectors), len(self.classes))
        for start in range(0, len(vectors), _PAIRS_AT_ONCE):
            some = vectors[start : start + _PAIRS_AT_ONCE]
            prior = self.index.logits(some)
            learned = self.learner.logits(some, prior) if self.learner else torch.from_numpy(prior)
            constrained = learned + torch.from_numpy(self.index.constraints(some))
            logits[start : start + len(some)] = class_logits(constrained, self.classes.symmetric)
        return (blend(logits, opinion) if opinion else logits).softmax(dim=1).numpy()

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
    mixed = (1 - opinion.weight) * known.log_softmax(dim=1) + opinion.weight * theirs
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


def worth_learning(targets: Targets, limit: int = MAX_LEARNED_LABELS) -> Indices:
    """At most `limit` rows, dropping the oldest of the commonest classes."""
    classes = targets.true.argmax(axis=1)
    age = np.zeros(len(classes), dtype=np.int64)
    for index in np.unique(classes):
        members = np.flatnonzero(classes == index)
        age[members] = np.arange(len(members))[::-1]
    # Thinning by the square root keeps rare classes, and most of the common ones' lead.
    share = age / np.sqrt(np.bincount(classes))[classes]
    return np.sort(np.argsort(share, kind="stable")[:limit])
