"""Lists of pairs for one relation: a description's best matches, and confident suggestions to accept at once."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from core.corpus import Relation
from db import labels, passages, projects, queue, relations
from db.relations import Hint
from db.settling import final_label
from db.tables import now
from webapp.services import answers
from webapp.services.access import Member
from webapp.services.asking import ask
from webapp.services.card_json import CardWriter, Json
from webapp.services.cards import LEASE
from webapp.services.relations import Mark, checked

BATCH_SIZE = 20
_BATCH_SCREEN = "batch"


def _cards(member: Member, found: Sequence[Sequence[float]]) -> list[Json]:
    """From the worker's [pair id, reversed, probability]."""
    with member.home.db.read() as connection:
        pairs = passages.load_pairs(connection, member.project.id, [int(row[0]) for row in found])
    return [
        CardWriter(()).card(pair) | {"reversed": bool(reverse), "probability": probability}
        for pair, (_, reverse, probability) in zip(pairs, found, strict=True)
    ]


def matches(
    member: Member, draft: Relation, relation_id: int | None, marks: Sequence[Mark]
) -> tuple[list[Json], list[str]]:
    """The best matches after learning from the marks, and the relations that the draft is close to."""
    body = {"draft": asdict(checked(draft)), "relation_id": relation_id, "marks": marks}
    reply = ask(member.home, member.project.id, "matches", **body)
    return _cards(member, reply["matches"]), reply["close"]


def confident(member: Member, relation_id: int) -> list[Json]:
    """Leases the unlabelled pairs that are likeliest to have the relation."""
    project_id, user_id = member.project.id, member.user.id
    found = ask(member.home, project_id, "confident", relation_id=relation_id, user_id=user_id)
    with member.home.db.write() as connection:
        queue.release_screen(connection, project_id, user_id, _BATCH_SCREEN)
        taken = queue.held_by_others(connection, [row[0] for row in found], user_id)
        found = [row for row in found if row[0] not in taken][:BATCH_SIZE]
        queue.lease(connection, project_id, [row[0] for row in found], user_id, _BATCH_SCREEN, now() + LEASE)
    return _cards(member, found)


def accept(member: Member, relation_id: int, shown: Sequence[Json], ticked: Collection[int]) -> int:
    """Ticked pairs are labelled. An unticked one only teaches that it lacks this relation, and stays a card."""
    project_id = member.project.id
    with member.home.db.write() as connection:
        current = labels.current_of(connection, [card["id"] for card in shown])
        submissions = [
            answers.Submission(
                card["id"],
                relations=[answers.Chosen(relation_id, card["reversed"])],
                suggested=[[relation_id, card["reversed"], card["probability"], "quick learner"]],
            )
            for card in shown
            # An answer given on a card since the list was drawn says more than a tick.
            if card["id"] in ticked and not final_label(current[card["id"]])
        ]
        for fault in filter(None, answers.save_within(connection, member, submissions)):
            raise fault
        crosses = [Hint(relation_id, card["id"], False, card["reversed"]) for card in shown if card["id"] not in ticked]
        relations.add_hints(connection, member.user.id, crosses)
        queue.release_screen(connection, project_id, member.user.id, _BATCH_SCREEN)
        projects.revise(connection, project_id)
    return len(submissions)
