from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from core.errors import NotFoundError, RelmarkError
from core.rawtext.terms import read_terms
from db import passages, projects
from db.projects import EntityFinding, Project
from db.tables import now
from webapp.home import Home
from webapp.services.names import checked_text


def find(home: Home, name: str) -> Project:
    with home.db.read() as connection:
        project = projects.named(connection, name)
    if project is None or project.deleted_at:
        raise NotFoundError(f"There is no project named {name!r} in {home.path}.")
    return project


def checked_name(name: str) -> str:
    tidy = checked_text(name, "A project's name", 100)
    if "/" in tidy or "\\" in tidy or not tidy.strip("."):
        raise RelmarkError("A project's name is part of addresses, so it can't hold a slash or be only dots.")
    return tidy


def find_or_create(connection: Connection, name: str) -> Project:
    project = projects.named(connection, name) or projects.create(connection, name)
    if project.deleted_at:
        raise RelmarkError(f"A deleted project is named {name!r}. Restore it on the Data page, or choose another name.")
    return project


def create(home: Home, name: str) -> Project:
    name = checked_name(name)
    with home.db.write() as connection:
        if (project := projects.named(connection, name)) and not project.deleted_at:
            raise RelmarkError(f"There is already a project named {name!r}.")
        return find_or_create(connection, name)


def delete(home: Home, project: Project, confirmation: str) -> None:
    """Hides the project from everyone. All that it holds is kept, so this can be undone."""
    if confirmation.strip() != project.name:
        raise RelmarkError("To delete the project, type its name.")
    with home.db.write() as connection:
        projects.change(connection, project.id, deleted_at=now())


def deleted(home: Home) -> list[Project]:
    with home.db.read() as connection:
        return projects.every(connection, deleted=True)


def restore(home: Home, project_id: int) -> Project:
    project = next((project for project in deleted(home) if project.id == project_id), None)
    if project is None:
        raise NotFoundError("There is no such deleted project.")
    with home.db.write() as connection:
        projects.revise(connection, project_id, deleted_at=None)
    return project


def changed_entity_finding(home: Home, name: str, model: str | None, *term_files: Path | None) -> EntityFinding | None:
    """The project's way of finding entities with another model ("none" for none) or other terms, if either is given."""
    model, terms = (model or "").strip(), tuple(term for file in term_files if file for term in read_terms(file))
    if not model and not terms:
        return None
    with home.db.read() as connection:
        project = projects.named(connection, name)
        present = projects.entity_finding(connection, project.id) if project else EntityFinding()
    return EntityFinding(None if model.lower() == "none" else model or present.model, terms or present.terms)


@dataclass(frozen=True)
class Overview:
    project: Project
    passages: int
    finding_entities: bool


def overview(home: Home, project_id: int) -> Overview:
    with home.db.read() as connection:
        raw = passages.without_entities(connection, project_id, 1)
        return Overview(projects.get(connection, project_id), passages.count(connection, project_id), bool(raw))
