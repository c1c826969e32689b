"""Cards and answers: the public routes, and the batched ones of the labelling screen."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from core.active.sources import Source
from webapp.http.identity import Annotator
from webapp.services import answers, cards
from webapp.services.access import Member
from webapp.services.answers import Chosen, Submission

router = APIRouter(prefix="/api/projects/{project}", tags=["Labelling"])

_MAX_ID = 2**63 - 1
Id = Annotated[int, Field(ge=1, le=_MAX_ID)]
Duration = Annotated[int, Field(ge=0, le=2**31 - 1)]
Token = Annotated[str, Field(pattern=r"^[\w./-]{1,80}$")]


class _Body(BaseModel):
    # A misspelt "reversed" would otherwise be stored as the wrong direction.
    model_config = ConfigDict(extra="forbid")


class NamedRelation(_Body):
    name: str
    reversed: bool = Field(False, description="Whether it runs from the card's tail to its head.")


class LabelBody(_Body):
    relations: list[NamedRelation] = Field(max_length=100, description='Empty for "no relation".')
    duration_ms: Duration | None = None


@router.post("/cards")
def lease_cards(member: Annotator, limit: Annotated[int, Query(ge=1, le=cards.MAX_CARDS)] = 20) -> dict[str, Any]:
    """Lease the next cards for ten minutes. With none to give, `reason` says why."""
    hand = cards.lease(member, limit)
    return {"cards": hand.cards, "reason": hand.reason}


@router.put("/cards/{card}/label")
def put_label(member: Annotator, card: Annotated[int, Path(ge=1, le=_MAX_ID)], body: LabelBody) -> dict[str, bool]:
    """Set your answer for a card. Idempotent; the answer is on disk when this returns."""
    chosen = [Chosen(relation.name, relation.reversed) for relation in body.relations]
    (fault,) = answers.save(member, [Submission(card, "answer", chosen, body.duration_ms)])
    if fault:
        raise fault
    return {"saved": True}


class DealBody(_Body):
    screen: Token
    keep: list[Id] = Field(max_length=cards.MAX_CARDS)
    limit: int = Field(ge=0, le=cards.MAX_CARDS)


class OutboxEntry(_Body):
    key: Token
    card: Id
    kind: Literal["answer", "skip", "undo"]
    relations: list[tuple[Id, bool]] = Field(max_length=100)
    duration_ms: Duration | None
    suggested: list[tuple[Id | None, bool, Annotated[float, Field(ge=0, le=1)], Source]] = Field(max_length=20)


class OutboxBody(_Body):
    outbox: Token
    entries: list[OutboxEntry] = Field(max_length=200)


def _outbox_name(member: Member) -> str:
    """A browser's unsent answers belong to one person in one project of one home."""
    return f"{member.project.created_at.timestamp()}/{member.project.id}/{member.user.id}"


@router.post("/screen/deal", include_in_schema=False)
def deal(member: Annotator, body: DealBody) -> dict[str, Any]:
    hand = cards.lease(member, body.limit, cards.Screen(body.screen, body.keep))
    return {
        "outbox": _outbox_name(member),
        "cards": hand.cards,
        "reason": hand.reason,
        "revision": hand.project.queue_revision,
        "pairs": hand.project.pair_count,
        "labelled": hand.project.labelled_count,
        "relations": [
            {
                "id": s.id,
                "name": s.name,
                "description": s.relation.description,
                "symmetric": s.relation.symmetric,
            }
            for s in hand.relations
        ],
    }


@router.post("/screen/answers", include_in_schema=False)
def save_outbox(member: Annotator, body: OutboxBody) -> dict[str, Any]:
    if body.outbox != _outbox_name(member):
        raise HTTPException(409, "These answers were given by someone else, or in another project.")
    submissions = [
        Submission(e.card, e.kind, [Chosen(*one) for one in e.relations], e.duration_ms, e.suggested, e.key)
        for e in body.entries
    ]
    return {"refused": [str(fault) for fault in answers.save(member, submissions) if fault]}


@router.get("/screen/history", include_in_schema=False)
def history(member: Annotator, before: Annotated[int | None, Query(ge=1, le=_MAX_ID)] = None) -> dict[str, Any]:
    return {"entries": cards.history(member, 50, before)}
