from dataclasses import dataclass

from core.errors import NotFoundError, RelmarkError
from db import passages, projects
from db.projects import Project
from webapp.home import Home
from webapp.services.names import checked_text


def find(home: Home, name: str) -> Project:
    with home.db.read() as connection:
        project = projects.named(connection, name)
    if project is None:
        raise NotFoundError(f"There is no project named {name!r} in {home.path}.")
    return project


def checked_name(name: str) -> str:
    tidy = checked_text(name, "A project's name", 100)
    if "/" in tidy or "\\" in tidy or not tidy.strip("."):
        raise RelmarkError("A project's name is part of addresses, so it can't hold a slash or be only dots.")
    return tidy


def create(home: Home, name: str, may_exist: bool = False) -> Project:
    name = checked_name(name)
    with home.db.write() as connection:
        project = projects.named(connection, name)
        if project and not may_exist:
            raise RelmarkError(f"There is already a project named {name!r}.")
        return project or projects.create(connection, name)


@dataclass(frozen=True)
class Overview:
    project: Project
    passages: int
    finding_entities: bool


def overview(home: Home, project_id: int) -> Overview:
    with home.db.read() as connection:
        raw = passages.without_entities(connection, project_id, 1)
        return Overview(projects.get(connection, project_id), passages.count(connection, project_id), bool(raw))
