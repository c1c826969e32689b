"""Queries across a project's labels, for browsing and for statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, exists, func, select

from db.settling import Authority
from db.tables import choices, labels, pairs, passages, queue

State = Literal["any", "labelled", "unrelated", "unlabelled", "overlap", "review"]


@dataclass(frozen=True)
class Filters:
    text: str = ""
    relation_id: int | None = None
    annotator: str = ""
    state: State = "any"
    confidence: tuple[float, float] = (0, 1)
    """What the model gave the final answer when it was given or, for a queued pair, its first suggestion."""
    among: Sequence[int] | None = None


def search(
    connection: Connection, project_id: int, filters: Filters, offset: int, limit: int
) -> dict[int, float | None]:
    """The matching pairs' confidence by their ids, in the corpus's order."""
    final = labels.alias()
    confidence = func.coalesce(final.c.confidence, queue.c.confidence)
    has_choice = exists().where(choices.c.label_id == final.c.id)
    conditions = [pairs.c.project_id == project_id, ~pairs.c.removed]
    if filters.text:
        conditions.append(passages.c.text.icontains(filters.text, autoescape=True))
    if filters.relation_id:
        conditions.append(has_choice.where(choices.c.relation_id == filters.relation_id))
    if filters.annotator:
        theirs = labels.c.annotator == filters.annotator, labels.c.current, labels.c.kind != "undo"
        conditions.append(exists().where(labels.c.pair_id == pairs.c.id, *theirs))
    if filters.state != "any":
        labelled = final.c.id.is_not(None)
        states = {"labelled": labelled, "unlabelled": ~labelled, "unrelated": labelled & ~has_choice}
        conditions.append(states.get(filters.state, pairs.c.waiting == filters.state))
    if filters.confidence != (0, 1):
        conditions.append(confidence.between(*filters.confidence))
    if filters.among is not None:
        conditions.append(pairs.c.id.in_(filters.among))
    tables = pairs.join(passages).outerjoin(queue).outerjoin(final, final.c.id == pairs.c.final_label_id)
    query = select(pairs.c.id, confidence).select_from(tables).where(*conditions).order_by(pairs.c.id)
    return dict(connection.execute(query.offset(offset).limit(limit)).all())


def annotators(connection: Connection, project_id: int) -> dict[str, bool]:
    """Everyone who has labels, and whether any are withdrawn."""
    query = select(labels.c.annotator, labels.c.withdrawn).where(labels.c.project_id == project_id).distinct()
    return dict(sorted((name, withdrawn) for name, withdrawn in connection.execute(query) if name is not None))


def pairs_with_several_answers(connection: Connection, project_id: int) -> list[int]:
    query = select(labels.c.pair_id).where(
        labels.c.project_id == project_id, labels.c.current, labels.c.kind == "answer"
    )
    return list(connection.scalars(query.group_by(labels.c.pair_id).having(func.count() > 1)))


class Effort(NamedTuple):
    annotator: str
    created_at: datetime
    duration_ms: int | None
    blind: bool
    accepted: bool | None


_GIVEN_IN_THE_APP = (
    labels.c.current,
    labels.c.kind == "answer",
    labels.c.authority == Authority.ANNOTATOR,
    ~labels.c.withdrawn,
)


def efforts(connection: Connection, project_id: int) -> list[Effort]:
    query = select(*labels.c[Effort._fields]).where(labels.c.project_id == project_id, *_GIVEN_IN_THE_APP)
    return list(map(Effort._make, connection.execute(query)))


def suggested_and_answered(connection: Connection, project_id: int, limit: int) -> list[tuple[Any, int | None]]:
    """Of the latest answers: the suggestions, and each relation that was chosen, or None for no relation."""
    query = select(labels.c.suggested, choices.c.relation_id).outerjoin(choices)
    query = query.where(labels.c.project_id == project_id, labels.c.suggested.is_not(None), *_GIVEN_IN_THE_APP)
    return [
        (suggested, chosen) for suggested, chosen in connection.execute(query.order_by(labels.c.id.desc()).limit(limit))
    ]
