"""Saving what people say of cards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from sqlalchemy import Connection

from core.errors import ForbiddenError, NotFoundError, RelmarkError
from db import labels, passages, projects, queue, relations
from db.settling import Authority, Kind, StoredChoice, StoredLabel, final_label, standing_answers, waiting_for
from db.users import Role
from webapp.services.access import Member
from webapp.services.names import checked_text


@dataclass(frozen=True)
class Chosen:
    relation: int | str
    """An id, which survives a rename, or a name."""
    reversed: bool


@dataclass(frozen=True)
class Submission:
    card: int
    kind: Kind | Literal["rest"] = "answer"
    """"rest" is "no relation" for the card and for every open pair of its sentence."""
    relations: Sequence[Chosen] = ()
    duration_ms: int | None = None
    suggested: Any = None
    """What was on the screen. Without it, what the queue holds for the card is recorded."""
    key: str | None = None
    comment: str | None = None
    reopens: int | None = None
    """The final label that the card was served to replace. Without it, the queue is asked."""
    review: bool | None = False
    """None makes it a review when a reviewer answers a pair that others have finished with."""


def save(member: Member, submissions: Sequence[Submission]) -> list[RelmarkError | None]:
    """Store submissions in order, in one transaction. Returns the fault of each, if it has one.

    A card need not be leased: an answer that arrives late is still somebody's work.
    """
    with member.home.db.write() as connection:
        return save_within(connection, member, submissions)


def save_within(connection: Connection, member: Member, submissions: Sequence[Submission]) -> list[RelmarkError | None]:
    desk = _Desk(connection, member, submissions)
    faults: list[RelmarkError | None] = []
    for submission in submissions:
        try:
            desk.take(submission)
            faults.append(None)
        except RelmarkError as fault:
            faults.append(fault)
    return faults


class _Desk:
    def __init__(self, connection: Connection, member: Member, submissions: Sequence[Submission]) -> None:
        self.connection, self.member = connection, member
        self.project = projects.get(connection, member.project.id)
        self.passages = passages.owned(connection, self.project.id, {submission.card for submission in submissions})
        self.relations = relations.as_committed(connection, self.project)
        self.current = labels.current_of(connection, list(self.passages))
        self.saved = labels.known_keys(connection, self.passages) if any(s.key for s in submissions) else set()
        self.queued = queue.entries_of(connection, self.passages.keys())

    def take(self, submission: Submission) -> None:
        if submission.card not in self.passages:
            raise NotFoundError(f"This project has no card {submission.card}.")
        if submission.key in self.saved:
            return
        label = self._label(submission)
        new = [label]
        if submission.kind == "rest":
            new += self._rest_of_sentence(label)
        elif submission.kind == "undo":
            new += self._undo_rest(label)
        labels.record(self.connection, self.project, new, self.current)
        self.saved |= {submission.key} if submission.key else set()
        for saved in new if submission.kind != "undo" else ():
            queue.release_own(self.connection, saved.pair_id, self.member.user.id)
        if label.kind == "answer" and self.passages[submission.card].removed:
            raise RelmarkError("Someone deleted one of that card's entities. The answer is kept, but is not exported.")

    def _label(self, submission: Submission) -> StoredLabel:
        user, card = self.member.user, submission.card
        kind = "answer" if submission.kind == "rest" else submission.kind
        authority = Authority.REVIEWER if self._is_review(submission) else Authority.ANNOTATOR
        label = StoredLabel(
            pair_id=card,
            user_id=user.id,
            annotator=user.name,
            authority=authority,
            kind=kind,
            choices=tuple(map(self._choice, submission.relations)) if submission.kind == "answer" else (),
            round=self._round(submission, authority),
            comment=checked_text(submission.comment or "", "A comment", 2000, may_be_empty=True) or None,
            duration_ms=submission.duration_ms,
            suggested=submission.suggested or self._served(card),
            blind=self.project.is_blind(card),
            key=submission.key,
        )
        if kind != "answer" or not label.suggested:
            return label
        said: frozenset[tuple[int | None, bool]] = label.meaning or frozenset([(None, False)])
        chances = [probability * ((relation, reverse) in said) for relation, reverse, probability, _ in label.suggested]
        return replace(label, accepted=said == {tuple(label.suggested[0][:2])}, confidence=max(chances))

    def _served(self, card: int) -> Any:
        """The suggestions that came with a card: the queue's or, for a second answer, the first one's."""
        final = final_label(self.current[card])
        return self.queued[card].suggestions if card in self.queued else final and final.suggested

    def _is_review(self, submission: Submission) -> bool:
        may_review = self.member.role >= Role.REVIEWER
        if submission.review and not may_review:
            raise ForbiddenError("This needs the reviewer role.")
        if submission.review is not None:
            return submission.review
        if not may_review or self._reopens(submission):
            return False
        current, user_id = self.current[submission.card], self.member.user.id
        others = [label for label in current if label.user_id != user_id or label.authority == Authority.REVIEWER]
        waiting = waiting_for(others, self.project.answers_wanted(submission.card))
        return waiting == "review" or (waiting is None and final_label(others) is not None)

    def _reopens(self, submission: Submission) -> bool:
        final = final_label(self.current[submission.card])
        served = submission.reopens or self.queued.get(submission.card, queue.Entry(None)).reopens
        return final is not None and final.id == served

    def _round(self, submission: Submission, authority: Authority) -> int:
        current = self.current[submission.card]
        if submission.kind == "undo":
            own = [old for old in current if (old.user_id, old.authority) == (self.member.user.id, authority)]
            return max((old.round for old in own if old.kind != "undo"), default=0)
        # The answers that a reopened card replaces knew other relations, and must not outvote the new one.
        starts_anew = authority == Authority.ANNOTATOR and self._reopens(submission)
        return max((answer.round for answer in standing_answers(current)), default=0) + starts_anew

    def _choice(self, chosen: Chosen) -> StoredChoice:
        for stored in self.relations:
            if chosen.relation in (stored.id, stored.name) and stored.state != "proposed":
                return relations.choice_of({one.id: one for one in self.relations}, stored.id, chosen.reversed)
        raise RelmarkError(f"This project has no relation {chosen.relation!r}.")

    def _siblings(self, card: int) -> list[int]:
        found = [
            p.id
            for p in passages.pairs_of(self.connection, [self.passages[card].passage_id])
            if p.id != card and not p.removed
        ]
        self.current |= labels.current_of(self.connection, found)
        return found

    def _rest_of_sentence(self, label: StoredLabel) -> list[StoredLabel]:
        siblings, user_id = self._siblings(label.pair_id), self.member.user.id
        self.queued |= queue.entries_of(self.connection, siblings)
        taken = queue.held_by_others(self.connection, siblings, user_id)

        def is_open(pair_id: int) -> bool:
            current = self.current[pair_id]
            waiting = waiting_for(current, self.project.answers_wanted(pair_id))
            spoken = any(old.user_id == user_id and old.kind != "undo" and not old.withdrawn for old in current)
            return not spoken and (waiting == "overlap" or (waiting is None and final_label(current) is None))

        return [
            # Nobody saw these suggestions, so they count as neither taken nor refused.
            replace(self._label(Submission(pair_id, key=label.key)), accepted=None)
            for pair_id in siblings
            if pair_id not in taken and is_open(pair_id)
        ]

    def _undo_rest(self, undo: StoredLabel) -> list[StoredLabel]:
        """The labels that one key press made share its key, and are undone together."""
        key = next((old.key for old in self.current[undo.pair_id] if old.voice == undo.voice), None)
        siblings = self._siblings(undo.pair_id) if key else []
        together = [
            old for pair_id in siblings for old in self.current[pair_id] if old.key == key and old.kind == "answer"
        ]
        return [replace(old, kind="undo", key=undo.key) for old in together]
