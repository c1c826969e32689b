"""Handing out cards. Everything here reads what the worker has stored; no model runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from core.errors import NotFoundError
from core.profiles import readable_scripts, script_of
from db import labels, passages, projects, queue, relations
from db.passages import StoredPair
from db.projects import Project
from db.relations import StoredRelation
from db.settling import Authority, final_label, open_flags, standing_answers
from db.tables import now
from webapp.services.access import Member
from webapp.services.card_json import CardWriter, Json

LEASE = timedelta(minutes=10)
MAX_CARDS = 500
# An open screen renews its leases every few seconds.
_ABANDONED_AFTER = timedelta(seconds=15)


@dataclass(frozen=True)
class Screen:
    """A browser tab. It names the cards that it keeps, and gives the rest back for better ones."""

    id: str
    keep: Sequence[int] = ()


@dataclass(frozen=True)
class Hand:
    cards: list[Json]
    reason: str | None
    """Why there are no cards."""
    project: Project
    relations: list[StoredRelation]
    to_review: int = 0


def lease(member: Member, limit: int, screen: Screen | None = None) -> Hand:
    """Up to `limit` new cards, after those that the screen keeps. Pairs that wait for a second answer lead."""
    project_id, user_id = member.project.id, member.user.id
    with member.home.db.write() as connection:
        project = projects.get(connection, project_id)
        stored = relations.as_committed(connection, project)
        offered = [relation for relation in stored if relation.state == "offered"]
        kept = _keep(connection, member, screen, review=False) if screen else []
        entries: queue.Entries = {}
        if offered:
            entries = queue.waiting(connection, project_id, user_id, limit, "overlap")
            entries |= queue.free(connection, project_id, user_id, limit - len(entries))
        if offered and not entries and not kept:
            # Cards that this person took and left, say in a tab since closed, need not wait out their lease.
            entries = queue.held_by(connection, project_id, user_id, limit, now() + LEASE - _ABANDONED_AFTER)
        queue.lease(connection, project_id, list(entries), user_id, screen.id if screen else None, now() + LEASE)
        fresh = _by_sentence(passages.load_pairs(connection, project_id, list(entries)))
        if kept:
            entries |= queue.entries_of(connection, kept)
        writer = CardWriter(stored)
        scripts = readable_scripts(member.home.base_folder(project))
        cards = [
            _card(connection, writer, pair, entries.get(pair.id, queue.Entry(())), project.is_blind(pair.id))
            | {"unreadable": script_of(pair.passage.whole.text) not in scripts}
            for pair in [*passages.load_pairs(connection, project_id, kept), *fresh]
        ]
        return Hand(cards, None if cards else _why_empty(connection, project, user_id, bool(offered)), project, offered)


def lease_for_review(member: Member, limit: int, screen: Screen) -> Hand:
    """Disagreements and flagged cards, with who said what."""
    project_id, user_id = member.project.id, member.user.id
    with member.home.db.write() as connection:
        kept = _keep(connection, member, screen, review=True)
        entries = queue.waiting(connection, project_id, user_id, limit, "review")
        queue.lease(connection, project_id, list(entries), user_id, screen.id, now() + LEASE)
        stored, current = relations.of_project(connection, project_id), labels.current_of(connection, [*kept, *entries])
        writer = CardWriter(stored)
        cards = [
            writer.card(pair, next((label.suggested for label in current[pair.id] if label.suggested), ()))
            | {
                "opinions": writer.opinions(standing_answers(current[pair.id])),
                "flags": [{"by": flag.annotator, "comment": flag.comment} for flag in open_flags(current[pair.id])],
            }
            for pair in passages.load_pairs(connection, project_id, [*kept, *entries])
        ]
        waiting = queue.waiting_count(connection, project_id, "review")
        reason = "The rest are skipped or on other screens." if waiting else "No disagreement or flag is waiting."
        offered = [relation for relation in stored if relation.state == "offered"]
        return Hand(cards, None if cards else reason, projects.get(connection, project_id), offered, waiting)


def _keep(connection: Connection, member: Member, screen: Screen, review: bool) -> list[int]:
    project_id, user_id = member.project.id, member.user.id
    queue.release_screen(connection, project_id, user_id, screen.id)
    available = queue.available(connection, project_id, screen.keep, review)
    kept = [pair_id for pair_id in dict.fromkeys(screen.keep) if pair_id in available]
    if kept and not review:
        # A pair that this person has just answered may be waiting, but for someone else.
        current = labels.current_of(connection, kept)
        reopened = {pair_id for pair_id, entry in queue.entries_of(connection, kept).items() if entry.reopens}
        kept = [
            pair_id
            for pair_id in kept
            if pair_id in reopened or all(label.user_id != user_id for label in standing_answers(current[pair_id]))
        ]
    queue.lease(connection, project_id, kept, user_id, screen.id, now() + LEASE)
    return kept


def _card(connection: Connection, writer: CardWriter, pair: StoredPair, entry: queue.Entry, blind: bool) -> Json:
    card = writer.card(pair, () if blind else entry.suggestions) | {"blind": blind}
    if entry.reopens and (earlier := final_label(labels.current_of(connection, [pair.id])[pair.id])):
        card |= {"earlier": writer.answer(earlier), "reopens": entry.reopens}
    return card


def history(member: Member, limit: int, before: int | None = None, review: bool = False) -> list[Json]:
    """The person's answers, skips and flags, newest first, as cards that they can answer again."""
    project_id, authority = member.project.id, Authority.REVIEWER if review else Authority.ANNOTATOR
    with member.home.db.read() as connection:
        given = labels.history(connection, project_id, member.user.id, authority, limit, before)
        pairs = passages.load_pairs(connection, project_id, [label.pair_id for label in given])
        writer = CardWriter(relations.of_project(connection, project_id))
    return [
        {
            "label_id": label.id,
            "kind": label.kind,
            "card": writer.card(pair, () if label.blind else label.suggested) | {"blind": label.blind},
            "relations": writer.answer(label),
        }
        for label, pair in zip(given, pairs, strict=True)
        if not pair.removed
    ]


def context(member: Member, passage_id: int) -> tuple[list[str], list[str]]:
    """The sentences before and after one, in its document."""
    with member.home.db.read() as connection:
        stored = passages.get(connection, member.project.id, passage_id)
        if stored is None:
            raise NotFoundError("This project has no such passage.")
        return passages.around(connection, member.project.id, stored, 2)


def _by_sentence(pairs: Sequence[StoredPair]) -> list[StoredPair]:
    first_place: dict[int, int] = {}
    for place, stored in enumerate(pairs):
        first_place.setdefault(stored.passage.id, place)
    return sorted(pairs, key=lambda stored: first_place[stored.passage.id])


def _why_empty(connection: Connection, project: Project, user_id: int, has_relations: bool) -> str:
    raw = passages.without_entities(connection, project.id, 1)
    flagged = queue.unlabelled_in_review(connection, project.id)
    unlabelled = project.pair_count - project.labelled_count - flagged
    if not project.pair_count and not raw:
        return "This project has no pairs of entities yet. An admin can upload text on the Data page."
    if not has_relations:
        return "This project has no relations yet. Describe one on the Relations page."
    if not unlabelled and not raw:
        return (
            f"Every pair is labelled, but for {flagged:,} that wait for a reviewer."
            if flagged
            else "Every pair is labelled."
        )
    if project.problem:
        return f"Cards can't be prepared: {project.problem}"
    if raw or project.encoded_count < project.pair_count:
        return f"Preparing cards: {project.encoded_count:,} of {project.pair_count:,} pairs are encoded."
    causes = queue.unserved(connection, project.id, user_id)
    if causes["assigned"] and not causes["leased"]:
        return "The pairs that are left are assigned to other people."
    if causes.total() < unlabelled:
        return "Preparing the next cards."
    if causes["leased"]:
        return "The pairs that are left are on other screens. They come back if they stay unanswered."
    return "You have skipped all the pairs that are left. You can still answer them from your history."
