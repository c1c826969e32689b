"""The one rule that gives a pair's final label, and says whether it waits for anybody."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

Kind = Literal["answer", "skip", "flag", "undo"]
Waiting = Literal["overlap", "review"]


class Authority(IntEnum):
    IMPORTED = 0
    ANNOTATOR = 1
    REVIEWER = 2


@dataclass(frozen=True, slots=True)
class StoredChoice:
    relation_id: int
    reversed: bool
    symmetric: bool = field(default=False, compare=False)
    source_id: Any = field(default=None, compare=False)
    meta: Any = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class StoredLabel:
    pair_id: int
    user_id: int | None
    annotator: str | None
    authority: int
    kind: Kind
    choices: tuple[StoredChoice, ...] = ()
    round: int = 0
    comment: str | None = None
    duration_ms: int | None = None
    suggested: Any = None
    blind: bool = False
    accepted: bool | None = None
    confidence: float | None = None
    key: str | None = None
    withdrawn: bool = False
    id: int = 0

    @property
    def voice(self) -> tuple[int | None, str | None, int, int]:
        """A later label in the same voice replaces this one. A review leaves its author's own answer standing."""
        return self.user_id, self.annotator, self.authority, self.round

    @property
    def meaning(self) -> frozenset[tuple[int, bool]]:
        return frozenset((choice.relation_id, choice.reversed and not choice.symmetric) for choice in self.choices)

    def says_the_same_as(self, other: StoredLabel) -> bool:
        return (self.kind, self.meaning, self.comment) == (other.kind, other.meaning, other.comment)


def standing_answers(current: Sequence[StoredLabel]) -> list[StoredLabel]:
    """The answers of the latest round that have not been withdrawn."""
    answers = [label for label in current if label.kind == "answer" and not label.withdrawn]
    if len(answers) < 2:
        return answers
    latest = max(label.round for label in answers)
    return [label for label in answers if label.round == latest]


def final_label(current: Sequence[StoredLabel]) -> StoredLabel | None:
    """The latest review. Else the annotators' commonest answer, else the imported; of equals, the latest."""
    answers = standing_answers(current)
    if len(answers) < 2:
        return answers[0] if answers else None
    votes = Counter((label.authority, label.meaning) for label in answers if label.authority != Authority.REVIEWER)
    return max(answers, key=lambda label: (label.authority, votes[label.authority, label.meaning], label.id))


def open_flags(current: Sequence[StoredLabel]) -> list[StoredLabel]:
    reviews = [label.id for label in standing_answers(current) if label.authority == Authority.REVIEWER]
    return [
        label
        for label in current
        if label.kind == "flag" and not label.withdrawn and label.id > max(reviews, default=0)
    ]


def waiting_for(current: Sequence[StoredLabel], answers_wanted: int) -> Waiting | None:
    if open_flags(current):
        return "review"
    final = final_label(current)
    if final is None or final.authority == Authority.REVIEWER:
        return None
    peers = [label for label in standing_answers(current) if label.authority == final.authority]
    if any(label.meaning != final.meaning for label in peers):
        return "review"
    return "overlap" if final.authority == Authority.ANNOTATOR and len(peers) < answers_wanted else None
