"""Handing out cards. Everything here reads what the worker has stored; no model runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection

from core.corpus import Entity
from db import labels, passages, projects, queue, relations
from db.passages import StoredPair
from db.projects import Project
from db.relations import StoredRelation
from db.tables import now
from webapp.services.access import Member

LEASE = timedelta(minutes=10)
MAX_CARDS = 500
# An open screen renews its leases every few seconds.
_ABANDONED_AFTER = timedelta(seconds=15)

Json = dict[str, Any]


@dataclass(frozen=True)
class Screen:
    """A browser tab. It names the cards that it keeps, and gives the rest back for better ones."""

    id: str
    keep: Sequence[int]


@dataclass(frozen=True)
class Hand:
    cards: list[Json]
    reason: str | None
    """Why there are no cards."""
    project: Project
    relations: list[StoredRelation]


def lease(member: Member, limit: int, screen: Screen | None = None) -> Hand:
    """Up to `limit` new cards, after those that the screen keeps."""
    project_id, user_id = member.project.id, member.user.id
    with member.home.db.write() as connection:
        offered = relations.offered(connection, project_id)
        kept: list[int] = []
        if screen:
            queue.release_screen(connection, project_id, user_id, screen.id)
            available = queue.available(connection, project_id, screen.keep)
            kept = [pair_id for pair_id in dict.fromkeys(screen.keep) if pair_id in available]
            queue.lease(connection, project_id, kept, user_id, screen.id, now() + LEASE)
        entries = queue.free(connection, project_id, user_id, limit) if offered else {}
        if offered and not entries and not kept:
            # Cards that this person took and left, say in a tab since closed, need not wait out their lease.
            entries = queue.held_by(connection, project_id, user_id, limit, now() + LEASE - _ABANDONED_AFTER)
        queue.lease(connection, project_id, list(entries), user_id, screen.id if screen else None, now() + LEASE)
        fresh = _by_sentence(passages.load_pairs(connection, project_id, list(entries)))
        if kept:
            entries |= queue.suggestions_of(connection, kept)
        names = {stored.id: stored.name for stored in offered}
        shown = [*passages.load_pairs(connection, project_id, kept), *fresh]
        cards = [_card(stored, entries.get(stored.id, ()), names) for stored in shown]
        project = projects.get(connection, project_id)
        return Hand(cards, None if cards else _why_empty(connection, project, bool(offered)), project, offered)


def history(member: Member, limit: int, before: int | None = None) -> list[Json]:
    """The person's answers and skips, newest first, as cards that they can answer again."""
    project_id = member.project.id
    with member.home.db.read() as connection:
        given = labels.history(connection, project_id, member.user.id, limit, before)
        pairs = passages.load_pairs(connection, project_id, [label.pair_id for label in given])
        stored = relations.of_project(connection, project_id)
    offered = {s.id: s.name for s in stored if not s.archived}
    names = {s.id: s.name for s in stored}
    return [
        {
            "label_id": label.id,
            "kind": label.kind,
            "card": _card(pair, label.suggested or (), offered),
            "relations": [
                {"id": c.relation_id, "name": names[c.relation_id], "reversed": c.reversed} for c in label.choices
            ],
        }
        for label, pair in zip(given, pairs, strict=True)
    ]


def _by_sentence(pairs: Sequence[StoredPair]) -> list[StoredPair]:
    first_place: dict[int, int] = {}
    for place, stored in enumerate(pairs):
        first_place.setdefault(stored.passage_id, place)
    return sorted(pairs, key=lambda stored: first_place[stored.passage_id])


def _card(stored: StoredPair, suggestions: Iterable[Sequence[Any]], names: Mapping[int, str]) -> Json:
    text = stored.pair.passage.text

    def mention(entity: Entity) -> Json:
        return {
            "start": entity.start,
            "end": entity.end,
            "type": entity.type,
            "text": text[entity.start : entity.end],
        }

    head, tail = map(mention, stored.pair.mentions)
    return {
        "id": stored.id,
        "passage": stored.passage_id,
        "text": text,
        "head": head,
        "tail": tail,
        "suggestions": [
            {
                "id": number,
                "name": names.get(number),
                "reversed": reverse,
                "probability": probability,
                "source": source,
            }
            for number, reverse, probability, source in suggestions
            if number is None or number in names
        ],
    }


def _why_empty(connection: Connection, project: Project, has_relations: bool) -> str:
    raw = passages.without_entities(connection, project.id, 1)
    unlabelled = project.pair_count - project.labelled_count
    if not project.pair_count and not raw:
        return "This project has no pairs of entities yet. An admin can upload text on the Data page."
    if not has_relations:
        return "This project has no relations yet. Describe one on the Relations page."
    if not unlabelled and not raw:
        return "Every pair is labelled."
    if project.problem:
        return f"Cards can't be prepared: {project.problem}"
    if raw or project.encoded_count < project.pair_count:
        return f"Preparing cards: {project.encoded_count:,} of {project.pair_count:,} pairs are encoded."
    held, waiting = queue.lease_count(connection, project.id), queue.unanswered_count(connection, project.id)
    if held >= unlabelled:
        return f"The last {unlabelled:,} unlabelled pairs are on other screens. They come back if left unanswered."
    if waiting >= unlabelled:
        return "You have skipped all the pairs that are left. You can still answer them from your history."
    return "Preparing the next cards."
