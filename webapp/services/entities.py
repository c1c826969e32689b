"""Mending a passage's entities. Its pairs keep their labels."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from core.corpus import Entity
from core.errors import NotFoundError, RelmarkError
from core.formats.limits import MAX_ENTITIES, MAX_NAME_LENGTH
from db import labels, passages, queue, relations, revisions
from db.passages import StoredPassage
from db.settling import final_label
from db.tables import now
from webapp.services.access import Member
from webapp.services.card_json import CardWriter, Json
from webapp.services.cards import LEASE
from webapp.services.names import checked_text


class LabelsAtStakeError(RelmarkError):
    """The edit can be sent again, confirmed."""


@dataclass(frozen=True)
class EntityEdit:
    passage: int
    version: int
    """Of the passage as the person saw it."""
    index: int | None
    """None adds an entity."""
    span: tuple[int, int] | None
    """None deletes the entity."""
    type: str | None = None
    confirmed: bool = False


def edit(member: Member, change: EntityEdit, screen: str) -> tuple[list[Json], list[int]]:
    """Returns all the passage's cards, and the ids of the changed, unlabelled ones, now leased to the screen."""
    project_id, user_id = member.project.id, member.user.id
    with member.home.db.write() as connection:
        old = passages.get(connection, project_id, change.passage)
        if old is None or old.whole.entities is None:
            raise NotFoundError("This project has no such passage.")
        if old.version != change.version:
            raise RelmarkError("Someone else has just changed this sentence's entities. Reload the page.")
        if change.index is not None and (change.index >= len(old.whole.entities) or change.index in old.deleted):
            raise NotFoundError("This passage has no such entity.")
        new, index = _deleted(connection, old, change) if change.span is None else _placed(old, change, *change.span)
        revisions.edit(connection, project_id, user_id, old, new)

        live = [pair.id for pair in passages.pairs_of(connection, [old.id]) if not pair.removed]
        pairs = passages.load_pairs(connection, project_id, live)
        changed = [pair.id for pair in pairs if index in (pair.first, pair.second)]
        queue.forget(connection, changed)
        current, taken = labels.current_of(connection, changed), queue.held_by_others(connection, changed, user_id)
        mine = [pair_id for pair_id in changed if pair_id not in taken and not final_label(current[pair_id])]
        queue.lease(connection, project_id, mine, user_id, screen, now() + LEASE)
        writer = CardWriter(relations.of_project(connection, project_id))
        return [writer.card(pair) for pair in pairs], mine


def _deleted(connection: Connection, old: StoredPassage, change: EntityEdit) -> tuple[StoredPassage, int]:
    if change.index is None:
        raise RelmarkError("Say which entity to delete.")
    ids = passages.pair_ids(connection, [old.id])
    concerned = [i for (_, *ends), i in ids.items() if change.index in ends and old.deleted.isdisjoint(ends)]
    labelled = sum(final_label(current) is not None for current in labels.current_of(connection, concerned).values())
    if labelled and not change.confirmed:
        raise LabelsAtStakeError(
            f"Labelled pairs with this entity: {labelled}. They leave the export, and come back if it is marked again."
        )
    return replace(old, deleted=old.deleted | {change.index}), change.index


def _placed(old: StoredPassage, change: EntityEdit, start: int, end: int) -> tuple[StoredPassage, int]:
    entities = list(old.whole.entities or ())
    if not 0 <= start < end <= len(old.whole.text) or old.whole.text[start:end].isspace():
        raise RelmarkError("Select some of the sentence's text.")
    kind = checked_text(change.type or "", "A type", MAX_NAME_LENGTH, may_be_empty=True) or None
    same_span = [i for i, entity in enumerate(entities) if (entity.start, entity.end) == (start, end)]
    index = change.index
    if index not in same_span and not old.deleted.issuperset(same_span):
        raise RelmarkError("That text is an entity already.")
    if index is None:
        index = same_span[0] if same_span else len(entities)
    if index == len(entities):
        if index >= MAX_ENTITIES:
            raise RelmarkError(f"A passage can have at most {MAX_ENTITIES} entities.")
        entities.append(Entity(start, end))
    entities[index] = replace(entities[index], start=start, end=end, type=kind)
    whole = replace(old.whole, entities=tuple(entities))
    # A label's direction is relative to the order of its two mentions.
    if any(whole.in_text_order(p.first, p.second) != (p.first, p.second) for p in old.whole.pairs()):
        raise RelmarkError("That would move the entity past another. Add a new one there, and delete this one.")
    return replace(old, whole=whole, deleted=old.deleted - {index}), index
