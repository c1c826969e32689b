from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from core.lots import lot
from core.rawtext.entities import DEFAULT_MODEL
from core.rawtext.terms import Term
from db.records import fetch, fetch_one
from db.tables import entity_finders, projects


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    revision: int
    profile: str | None
    live_run_id: int | None
    strategy: str
    focus_relation_id: int | None
    shots: int | None
    guidelines: str
    overlap_share: float
    overlap_people: int
    blind_share: float
    relations_need_approval: bool
    epoch: int
    deleted_at: datetime | None
    pair_count: int
    labelled_count: int
    encoded_count: int
    queue_revision: int
    problem: str | None
    created_at: datetime

    def answers_wanted(self, pair_id: int) -> int:
        return self.overlap_people if self.overlap_share and lot("overlap", pair_id) < self.overlap_share else 1

    def is_blind(self, pair_id: int) -> bool:
        return lot("blind", pair_id) < self.blind_share


@dataclass(frozen=True)
class EntityFinding:
    model: str | None = DEFAULT_MODEL
    terms: tuple[Term, ...] = ()


_BY_ID = select(projects).where(projects.c.id == bindparam("id"))
_NAMED = select(projects).where(projects.c.name == bindparam("name"))


def every(connection: Connection, deleted: bool = False) -> list[Project]:
    query = select(projects).where(projects.c.deleted_at.is_not(None) == deleted)
    return fetch(connection, Project, query.order_by(projects.c.name))


def named(connection: Connection, name: str) -> Project | None:
    return fetch_one(connection, Project, _NAMED, name=name)


def get(connection: Connection, project_id: int) -> Project:
    return fetch(connection, Project, _BY_ID, id=project_id)[0]


def create(connection: Connection, name: str) -> Project:
    return fetch(connection, Project, insert(projects).values(name=name).returning(projects))[0]


def change(connection: Connection, project_id: int, **values: Any) -> None:
    connection.execute(update(projects).where(projects.c.id == project_id).values(values))


def revise(connection: Connection, project_id: int, **values: Any) -> None:
    """Change something that the suggestions depend on."""
    change(connection, project_id, revision=projects.c.revision + 1, **values)


def suggest_profile(connection: Connection, project_id: int, profile: str) -> None:
    """Unless it has one."""
    change(connection, project_id, profile=func.coalesce(projects.c.profile, profile))


def add_to_count(connection: Connection, project_id: int, count: str, amount: int) -> None:
    if amount:
        change(connection, project_id, **{count: projects.c[count] + amount})


def start_epoch(connection: Connection, project_id: int) -> None:
    revise(connection, project_id, epoch=projects.c.epoch + 1)


def entity_finding(connection: Connection, project_id: int) -> EntityFinding:
    row = connection.execute(select(entity_finders).where(entity_finders.c.project_id == project_id)).first()
    return EntityFinding(row.model, tuple(Term(*term) for term in row.terms)) if row else EntityFinding()


def set_entity_finding(connection: Connection, project_id: int, finding: EntityFinding) -> None:
    connection.execute(delete(entity_finders).where(entity_finders.c.project_id == project_id))
    terms = [[term.text, term.type] for term in finding.terms]
    connection.execute(insert(entity_finders).values(project_id=project_id, model=finding.model, terms=terms))
    revise(connection, project_id)
