"""Describing relations. Labels name a relation by id, so they outlive any edit."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import Connection

from core.corpus import Relation
from core.errors import ForbiddenError, NotFoundError, RelmarkError
from core.formats.checks import means_no_relation
from core.formats.limits import MAX_NAME_LENGTH
from core.formats.report import Report
from db import labels, projects, relations
from db.relations import StoredRelation
from db.users import Role
from webapp.services.access import Member
from webapp.services.names import checked_text

MAX_RELATIONS = 2000
_MAX_DESCRIPTION_LENGTH = 2000
_MAX_LIST_LENGTH = 100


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


def listed(member: Member) -> list[tuple[StoredRelation, int]]:
    """Each relation, with the number of final labels that have it."""
    with member.home.db.read() as connection:
        counts = relations.final_label_counts(connection, member.project.id)
        return [(stored, counts.get(stored.id, 0)) for stored in relations.of_project(connection, member.project.id)]


def add(member: Member, relation: Relation) -> int:
    relation = checked(relation)
    with member.home.db.write() as connection:
        existing = relations.of_project(connection, member.project.id)
        _refuse_taken_name(existing, relation.name)
        return _add(connection, member.project.id, relation, len(existing), member.user.id)


def edit(member: Member, relation_id: int, relation: Relation) -> None:
    relation = checked(relation)
    with member.home.db.write() as connection:
        existing = relations.of_project(connection, member.project.id)
        _require_editable(member, existing, relation_id)
        _refuse_taken_name([stored for stored in existing if stored.id != relation_id], relation.name)
        relations.change(connection, relation_id, **asdict(relation))
        projects.revise(connection, member.project.id)


def set_archived(member: Member, relation_id: int, archived: bool) -> None:
    with member.home.db.write() as connection:
        stored = _require_editable(member, relations.of_project(connection, member.project.id), relation_id)
        if stored.archived and not archived:
            relations.change(connection, relation_id, offered_after=labels.last_id(connection, member.project.id))
        relations.change(connection, relation_id, archived=archived)
        projects.revise(connection, member.project.id)


def merge_in(connection: Connection, project_id: int, incoming: Iterable[Relation], report: Report) -> dict[str, int]:
    """Add an import's relations, leaving described ones as they are. Returns ids by the incoming names."""
    stored = relations.of_project(connection, project_id)
    known = {alias: (s.id, s.relation) for s in stored for alias in s.relation.aliases}
    known |= {s.name: (s.id, s.relation) for s in stored}
    ids, count = {}, len(stored)
    for given in incoming:
        relation = checked(given)
        if relation.name not in known:
            added = _add(connection, project_id, relation, count, None), relation
            known = dict.fromkeys(relation.aliases, added) | known | {relation.name: added}
            count += 1
            if not relation.description:
                report.note("Relations that work from their name until someone describes them", relation.name)
        relation_id, present = known[relation.name]
        if relation.description and not present.description and relation.name == present.name:
            relations.change(connection, relation_id, **asdict(relation))
            projects.revise(connection, project_id)
        elif relation.description and relation.description != present.description:
            report.note("Relations that keep the description that the project already has", relation.name)
        ids[given.name] = relation_id
    return ids


def _add(connection: Connection, project_id: int, relation: Relation, count: int, user_id: int | None) -> int:
    if count >= MAX_RELATIONS:
        raise RelmarkError(f"A project can have at most {MAX_RELATIONS:,} relations.")
    projects.revise(connection, project_id)
    offered_after = labels.last_id(connection, project_id)
    return relations.add(connection, project_id, relation, offered_after=offered_after, created_by=user_id)


def _refuse_taken_name(others: Iterable[StoredRelation], name: str) -> None:
    for other in others:
        if other.name.casefold() == name.casefold():
            state = "an archived" if other.archived else "a"
            raise RelmarkError(f"There is already {state} relation named {other.name!r}.")


def _require_editable(member: Member, existing: Iterable[StoredRelation], relation_id: int) -> StoredRelation:
    stored = next((stored for stored in existing if stored.id == relation_id), None)
    if stored is None:
        raise NotFoundError("This project has no such relation.")
    if member.role < Role.REVIEWER and stored.created_by != member.user.id:
        raise ForbiddenError("Only the person who added a relation, a reviewer or an admin can change it.")
    return stored
