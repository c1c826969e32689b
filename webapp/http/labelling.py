"""Cards and answers, for scripts."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from webapp.http.bodies import Body, Duration, PathId
from webapp.http.identity import Annotator
from webapp.http.turns import in_turn
from webapp.services import answers, cards
from webapp.services.answers import Chosen, Submission

router = APIRouter(prefix="/api/projects/{project}", tags=["Labelling"])


class NamedRelation(Body):
    name: str
    reversed: bool = Field(False, description="Whether it runs from the card's tail to its head.")


class LabelBody(Body):
    relations: list[NamedRelation] = Field(max_length=100, description='Empty for "no relation".')
    duration_ms: Duration | None = None


@router.post("/cards")
async def lease_cards(member: Annotator, limit: Annotated[int, Query(ge=1, le=cards.MAX_CARDS)] = 20) -> dict[str, Any]:
    """Lease the next cards for ten minutes. With none to give, `reason` says why."""
    hand = await in_turn(lambda: cards.lease(member, limit))
    return {"cards": hand.cards, "reason": hand.reason}


@router.put("/cards/{card}/label")
async def put_label(member: Annotator, card: PathId, body: LabelBody) -> dict[str, bool]:
    """Set your answer for a card. Idempotent; the answer is on disk when this returns."""
    chosen = [Chosen(relation.name, relation.reversed) for relation in body.relations]
    submission = Submission(card, "answer", chosen, body.duration_ms, review=None)
    (fault,) = await in_turn(lambda: answers.save(member, [submission]))
    if fault:
        raise fault
    return {"saved": True}
