"""The routes of the labelling screen's script. They are no public interface."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from core.active.sources import Source
from webapp.http.bodies import MAX_ID, Body, Duration, Id, PathId
from webapp.http.identity import Annotator, Reviewer
from webapp.http.turns import in_turn
from webapp.services import answers, cards, entities
from webapp.services.access import Member
from webapp.services.answers import Chosen, Submission

router = APIRouter(prefix="/api/projects/{project}/screen", include_in_schema=False)

Token = Annotated[str, Field(pattern=r"^[\w./-]{1,80}$")]


class DealBody(Body):
    screen: Token
    keep: list[Id] = Field(max_length=cards.MAX_CARDS)
    limit: int = Field(ge=0, le=cards.MAX_CARDS)


class OutboxEntry(Body):
    key: Token
    card: Id
    kind: Literal["answer", "skip", "flag", "undo", "rest"]
    relations: list[tuple[Id, bool]]
    duration_ms: Duration | None
    suggested: list[tuple[Id | None, bool, Annotated[float, Field(ge=0, le=1)], Source]] = Field(max_length=20)
    comment: str | None = None
    reopens: Id | None = None
    review: bool = False


class OutboxBody(Body):
    outbox: Token
    entries: list[OutboxEntry] = Field(max_length=200)


class EntityBody(Body):
    screen: Token
    version: int
    index: Annotated[int, Field(ge=0)] | None
    span: tuple[int, int] | None
    type: str | None = None
    confirmed: bool = False


def _outbox_name(member: Member) -> str:
    """A browser's unsent answers belong to one person in one project of one home."""
    return f"{member.project.created_at.timestamp()}/{member.project.id}/{member.user.id}"


def _dealt(member: Member, hand: cards.Hand) -> dict[str, Any]:
    return {
        "outbox": _outbox_name(member),
        "cards": hand.cards,
        "reason": hand.reason,
        "revision": hand.project.queue_revision,
        "pairs": hand.project.pair_count,
        "labelled": hand.project.labelled_count,
        "toReview": hand.to_review,
        "relations": [
            {"id": s.id, "name": s.name, "description": s.relation.description, "symmetric": s.relation.symmetric}
            for s in hand.relations
        ],
    }


@router.post("/deal")
async def deal(member: Annotator, body: DealBody) -> dict[str, Any]:
    return _dealt(member, await in_turn(lambda: cards.lease(member, body.limit, cards.Screen(body.screen, body.keep))))


@router.post("/deal-for-review")
def deal_for_review(member: Reviewer, body: DealBody) -> dict[str, Any]:
    return _dealt(member, cards.lease_for_review(member, body.limit, cards.Screen(body.screen, body.keep)))


@router.post("/answers")
async def save_outbox(member: Annotator, body: OutboxBody) -> dict[str, Any]:
    if body.outbox != _outbox_name(member):
        raise HTTPException(409, "These answers were given by someone else, or in another project.")
    submissions = [
        Submission(relations=[Chosen(*one) for one in entry.relations], **entry.model_dump(exclude={"relations"}))
        for entry in body.entries
    ]
    faults = await in_turn(lambda: answers.save(member, submissions))
    return {"refused": [str(fault) for fault in faults if fault]}


@router.get("/history")
def history(
    member: Annotator, review: bool = False, before: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None
) -> dict[str, Any]:
    return {"entries": cards.history(member, 50, before, review)}


@router.get("/guidelines")
def guidelines(member: Annotator) -> dict[str, str]:
    return {"text": member.project.guidelines}


@router.get("/passages/{passage}/context")
def context(member: Annotator, passage: PathId) -> dict[str, list[str]]:
    before, after = cards.context(member, passage)
    return {"before": before, "after": after}


@router.post("/passages/{passage}/entities")
def edit_entity(member: Annotator, passage: PathId, body: EntityBody) -> dict[str, Any]:
    change = entities.EntityEdit(passage, body.version, body.index, body.span, body.type, body.confirmed)
    try:
        all_cards, changed = entities.edit(member, change, body.screen)
    except entities.LabelsAtStakeError as warning:
        return {"confirm": str(warning)}
    return {"cards": all_cards, "changed": changed}
