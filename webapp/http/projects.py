"""Projects and their relations."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request

from core.corpus import Relation
from db.projects import Project
from db.relations import StoredRelation
from webapp.http.bodies import Body, PathId
from webapp.http.identity import Annotator, LoggedIn, SiteAdmin, home_of
from webapp.services import access, projects, relations

router = APIRouter(prefix="/api/projects", tags=["Projects"])


class ProjectBody(Body):
    name: str


class RelationBody(Body):
    name: str
    description: str = ""
    symmetric: bool = False
    head_types: tuple[str, ...] = ()
    tail_types: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


def _project(project: Project) -> dict[str, Any]:
    counts = {"pairs": project.pair_count, "encoded": project.encoded_count, "labelled": project.labelled_count}
    return {
        "name": project.name,
        **counts,
        "profile": project.profile,
        "live_run": project.live_run_id,
        "problem": project.problem,
    }


def _relation(stored: StoredRelation) -> dict[str, Any]:
    return {"id": stored.id, **asdict(stored.relation), "state": stored.state}


@router.get("")
def list_projects(request: Request, user: LoggedIn) -> dict[str, Any]:
    """Your projects."""
    return {"projects": [_project(project) for project in access.projects_of(home_of(request), user)]}


@router.post("", status_code=201)
def create_project(request: Request, admin: SiteAdmin, body: ProjectBody) -> dict[str, Any]:
    """Create an empty project."""
    return _project(projects.create(home_of(request), body.name))


@router.get("/{project}")
def show_project(member: Annotator) -> dict[str, Any]:
    """How many pairs there are, and how many are encoded and labelled."""
    return _project(member.project)


@router.get("/{project}/relations")
def list_relations(member: Annotator) -> dict[str, Any]:
    """Every relation, with the number of final labels that have it."""
    return {"relations": [_relation(stored) | {"labels": count} for stored, count in relations.listed(member)]}


@router.post("/{project}/relations", status_code=201)
def add_relation(member: Annotator, body: RelationBody) -> dict[str, Any]:
    """Describe a relation. It is suggested within seconds, unless it must be approved first."""
    return _relation(relations.add(member, Relation(**body.model_dump())))


@router.put("/{project}/relations/{relation}")
def edit_relation(
    member: Annotator, relation: PathId, body: RelationBody, new_meaning: bool = False
) -> dict[str, bool]:
    """Replace a relation's fields; its labels stay. Annotators can edit only the relations that they added."""
    relations.edit(member, relation, Relation(**body.model_dump()), new_meaning)
    return {"saved": True}
