"""Saving what people say of cards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.errors import NotFoundError, RelmarkError
from db import labels, passages, queue, relations
from db.labels import Authority, Kind, StoredChoice, StoredLabel
from db.relations import StoredRelation
from db.users import Role
from webapp.services.access import Member


@dataclass(frozen=True)
class Chosen:
    relation: int | str
    """An id, which survives a rename, or a name."""
    reversed: bool


@dataclass(frozen=True)
class Submission:
    card: int
    kind: Kind = "answer"
    relations: Sequence[Chosen] = ()
    duration_ms: int | None = None
    suggested: Any = None
    """What was on the screen. Without it, what the queue holds for the card is recorded."""
    key: str | None = None


def save(member: Member, submissions: Sequence[Submission]) -> list[RelmarkError | None]:
    """Store submissions in order, in one transaction. Returns the fault of each, if it has one.

    A card need not be leased: an answer that arrives late is still somebody's work.
    """
    project_id, user = member.project.id, member.user
    authority = Authority.REVIEWER if member.role >= Role.REVIEWER else Authority.ANNOTATOR
    faults: list[RelmarkError | None] = []
    with member.home.db.write() as connection:
        cards = passages.owned(connection, project_id, {submission.card for submission in submissions})
        stored = relations.of_project(connection, project_id)
        saved = labels.known_keys(connection, cards) if any(s.key for s in submissions) else set()
        queued = queue.suggestions_of(connection, [s.card for s in submissions if s.suggested is None])
        for submission in submissions:
            try:
                if submission.card not in cards:
                    raise NotFoundError(f"This project has no card {submission.card}.")
                chosen = tuple(_choice(one, stored) for one in submission.relations)
            except RelmarkError as fault:
                faults.append(fault)
                continue
            faults.append(None)
            if submission.key in saved:
                continue
            label = StoredLabel(
                pair_id=submission.card,
                user_id=user.id,
                annotator=user.name,
                authority=authority,
                kind=submission.kind,
                choices=chosen if submission.kind == "answer" else (),
                duration_ms=submission.duration_ms,
                suggested=submission.suggested or queued.get(submission.card),
                key=submission.key,
            )
            labels.record(connection, project_id, [label])
            saved |= {submission.key} if submission.key else set()
            if submission.kind != "undo":
                queue.release_own(connection, submission.card, user.id)
    return faults


def _choice(chosen: Chosen, stored: Sequence[StoredRelation]) -> StoredChoice:
    for relation in stored:
        if chosen.relation in (relation.id, relation.name):
            return StoredChoice(relation.id, chosen.reversed)
    raise RelmarkError(f"This project has no relation {chosen.relation!r}.")
