from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from db.records import fetch, fetch_one
from db.tables import projects


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    revision: int
    live_run_id: int | None
    strategy: str
    shots: int | None
    pair_count: int
    labelled_count: int
    encoded_count: int
    queue_revision: int
    problem: str | None
    created_at: datetime


_NAMED = select(projects).where(projects.c.name == bindparam("name"))


def every(connection: Connection) -> list[Project]:
    return fetch(connection, Project, select(projects).order_by(projects.c.name))


def named(connection: Connection, name: str) -> Project | None:
    return fetch_one(connection, Project, _NAMED, name=name)


def get(connection: Connection, project_id: int) -> Project:
    return fetch(connection, Project, select(projects).where(projects.c.id == project_id))[0]


def create(connection: Connection, name: str) -> Project:
    return fetch(connection, Project, insert(projects).values(name=name).returning(projects))[0]


def change(connection: Connection, project_id: int, **values: Any) -> None:
    connection.execute(update(projects).where(projects.c.id == project_id).values(values))


def revise(connection: Connection, project_id: int, **values: Any) -> None:
    """Change something that the suggestions depend on."""
    change(connection, project_id, revision=projects.c.revision + 1, **values)


def add_to_count(connection: Connection, project_id: int, count: str, amount: int) -> None:
    if amount:
        change(connection, project_id, **{count: projects.c[count] + amount})
