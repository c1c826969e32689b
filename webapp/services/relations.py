"""Describing relations. Labels name a relation by id, so they outlive any edit."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from core.corpus import Relation
from core.errors import ForbiddenError, NotFoundError, RelmarkError
from core.formats.checks import means_no_relation
from core.formats.limits import MAX_NAME_LENGTH
from core.formats.report import Report
from db import labels, passages, projects, relations
from db.relations import Hint, State, StoredRelation
from db.settling import StoredChoice
from db.users import Role
from webapp.services.access import Member
from webapp.services.names import checked_text

MAX_RELATIONS = 2000
_MAX_DESCRIPTION_LENGTH = 2000
_MAX_LIST_LENGTH = 100


class Mark(NamedTuple):
    """A tick or a cross on one of a description's matches."""

    pair_id: int
    reversed: bool
    holds: bool


def checked(relation: Relation) -> Relation:
    def names(items: tuple[str, ...], what: str) -> tuple[str, ...]:
        if len(items) > _MAX_LIST_LENGTH:
            raise RelmarkError(f"A relation can have at most {_MAX_LIST_LENGTH} types or aliases.")
        return tuple(checked_text(item, what, MAX_NAME_LENGTH) for item in items if item.strip())

    name = checked_text(relation.name, "A relation's name", MAX_NAME_LENGTH)
    if means_no_relation(name):
        raise RelmarkError(f'In data files {name!r} means "no relation", which is always on offer.')
    return Relation(
        name,
        checked_text(relation.description, "A description", _MAX_DESCRIPTION_LENGTH, may_be_empty=True),
        relation.symmetric,
        names(relation.head_types, "A type"),
        names(relation.tail_types, "A type"),
        names(relation.aliases, "An alias"),
    )


def every(member: Member) -> list[StoredRelation]:
    with member.home.db.read() as connection:
        return relations.of_project(connection, member.project.id)


def listed(member: Member) -> list[tuple[StoredRelation, int]]:
    """Each relation, with the number of final labels that have it."""
    with member.home.db.read() as connection:
        counts = relations.final_label_counts(connection, member.project.id)
        return [(stored, counts.get(stored.id, 0)) for stored in relations.of_project(connection, member.project.id)]


def add(member: Member, relation: Relation, marks: Sequence[Mark] = ()) -> StoredRelation:
    """Where the project asks for approval, only an admin's relation is offered at once."""
    relation, project = checked(relation), member.project
    state: State = "proposed" if project.relations_need_approval and member.role < Role.ADMIN else "offered"
    with member.home.db.write() as connection:
        existing = relations.of_project(connection, project.id)
        _refuse_taken_name(existing, relation.name)
        relation_id = _add(connection, project.id, relation, len(existing), state=state, created_by=member.user.id)
        _add_marks(connection, member, relation_id, marks)
        return relations.of_project(connection, project.id)[-1]


def edit(
    member: Member, relation_id: int, relation: Relation, new_meaning: bool = False, marks: Sequence[Mark] = ()
) -> None:
    """With a new meaning, earlier labels teach nothing of the relation, and those that it probably changes reopen."""
    relation = checked(relation)
    with member.home.db.write() as connection:
        existing = relations.of_project(connection, member.project.id)
        stored = _editable(member, existing, relation_id)
        _refuse_taken_name([other for other in existing if other.id != relation_id], relation.name)
        if not new_meaning:
            _refuse_invented_directions(
                connection, stored, relation, "Say that the meaning has changed, to reopen them."
            )
        former_names = [name for name in dict.fromkeys([*stored.former_names, stored.name]) if name != relation.name]
        relations.change(connection, relation_id, **asdict(relation), former_names=[] if new_meaning else former_names)
        if new_meaning:
            last = labels.last_id(connection, member.project.id)
            relations.change(connection, relation_id, offered_after=last, redefined_after=last)
            relations.drop_hints(connection, relation_id)
        if relation.symmetric != stored.relation.symmetric:
            labels.settle_anew(connection, member.project, labels.pairs_with(connection, relation_id))
        _add_marks(connection, member, relation_id, marks)
        projects.revise(connection, member.project.id)


def set_state(member: Member, relation_id: int, state: Literal["offered", "archived"]) -> None:
    """Archives, restores or approves."""
    with member.home.db.write() as connection:
        stored = _editable(member, relations.of_project(connection, member.project.id), relation_id)
        if state == "offered" and stored.state != "offered":
            if member.project.relations_need_approval and member.role < Role.ADMIN:
                raise ForbiddenError("In this project an admin approves the relations on offer.")
            last = labels.last_id(connection, member.project.id)
            relations.change(connection, relation_id, offered_after=last, merged_into=None)
        relations.change(connection, relation_id, state=state)
        projects.revise(connection, member.project.id)


def merge(member: Member, source_id: int, target_id: int, swap: bool) -> None:
    """The source's labels become the target's, with head and tail swapped if the two are inverses."""
    with member.home.db.write() as connection:
        existing = relations.of_project(connection, member.project.id)
        source, target = (_editable(member, existing, relation_id) for relation_id in (source_id, target_id))
        if source == target or target.state != "offered":
            raise RelmarkError("Choose another relation, that is on offer, to merge into.")
        _refuse_invented_directions(connection, source, target.relation, "Merge it into a symmetric relation.")
        concerned = labels.pairs_with(connection, source_id)
        relations.move_labels(connection, source_id, target_id, swap)
        relations.change(connection, source_id, state="archived", merged_into=[target_id, swap])
        labels.settle_anew(connection, member.project, concerned)


def merge_in(
    connection: Connection, project_id: int, incoming: Iterable[Relation], report: Report
) -> dict[str, StoredChoice]:
    """Add an import's relations, leaving described ones as they are. Returns a forward choice by incoming name."""
    stored = {one.id: one for one in relations.of_project(connection, project_id)}
    known = {name.casefold(): s.id for s in stored.values() for name in (*s.relation.aliases, *s.former_names)}
    known |= {s.name.casefold(): s.id for s in stored.values()}
    present, ids = {s.id: s.relation for s in stored.values()}, {}
    for given in incoming:
        relation = checked(given)
        relation_id = known.get(relation.name.casefold())
        if relation_id is None:
            relation_id = _add(connection, project_id, relation, len(present), state="offered")
            known = {alias.casefold(): relation_id for alias in relation.aliases} | known
            known[relation.name.casefold()], present[relation_id] = relation_id, relation
            if not relation.description:
                report.note("Relations that work from their name until someone describes them", relation.name)
        held = present[relation_id]
        if relation.name != held.name:
            report.note("Relations that the project has under another name", f"{relation.name} as {held.name}")
        if relation.description and not held.description:
            present[relation_id] = replace(relation, name=held.name)
            relations.change(connection, relation_id, **asdict(present[relation_id]))
            projects.revise(connection, project_id)
        elif relation.description not in ("", held.description):
            report.note("Relations that keep the description that the project already has", relation.name)
        if relation_id in stored and stored[relation_id].state == "proposed":
            # Only admins import, which is as good as their approval.
            relations.change(
                connection, relation_id, state="offered", offered_after=labels.last_id(connection, project_id)
            )
            projects.revise(connection, project_id)
        ids[given.name] = relation_id
    stored = {one.id: one for one in relations.of_project(connection, project_id)}
    return {name: relations.choice_of(stored, relation_id, False) for name, relation_id in ids.items()}


def _add(connection: Connection, project_id: int, relation: Relation, count: int, **values: object) -> int:
    if count >= MAX_RELATIONS:
        raise RelmarkError(f"A project can have at most {MAX_RELATIONS:,} relations.")
    projects.revise(connection, project_id)
    return relations.add(
        connection, project_id, relation, offered_after=labels.last_id(connection, project_id), **values
    )


def _add_marks(connection: Connection, member: Member, relation_id: int, marks: Sequence[Mark]) -> None:
    owned = passages.owned(connection, member.project.id, [mark.pair_id for mark in marks])
    hints = [Hint(relation_id, mark.pair_id, mark.holds, mark.reversed) for mark in marks if mark.pair_id in owned]
    relations.add_hints(connection, member.user.id, hints)


def _refuse_invented_directions(connection: Connection, old: StoredRelation, new: Relation, advice: str) -> None:
    if old.relation.symmetric and not new.symmetric and labels.pairs_with(connection, old.id):
        raise RelmarkError(f"The labels of {old.name!r} have no direction. {advice}")


def _refuse_taken_name(others: Iterable[StoredRelation], name: str) -> None:
    for other in others:
        if other.name.casefold() == name.casefold():
            state = {"offered": "a", "proposed": "a proposed", "archived": "an archived"}[other.state]
            raise RelmarkError(f"There is already {state} relation named {other.name!r}.")


def _editable(member: Member, existing: Iterable[StoredRelation], relation_id: int) -> StoredRelation:
    stored = next((stored for stored in existing if stored.id == relation_id), None)
    if stored is None:
        raise NotFoundError("This project has no such relation.")
    if member.role < Role.REVIEWER and stored.created_by != member.user.id:
        raise ForbiddenError("Only the person who added a relation, a reviewer or an admin can change it.")
    return stored
