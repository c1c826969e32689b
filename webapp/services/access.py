"""Who may do what, in which project."""

from dataclasses import dataclass

from core.errors import ForbiddenError, NotFoundError
from db import projects
from db.projects import Project
from db.users import Role, User
from webapp.home import Home


@dataclass(frozen=True)
class Member:
    """A person in a project, once their role has been checked."""

    home: Home
    project: Project
    user: User
    role: Role


def enter(home: Home, user: User, project_name: str, needed: Role) -> Member:
    with home.db.read() as connection:
        project = projects.named(connection, project_name)
    role = user.role_in(project.id) if project else None
    if project is None or project.deleted_at or role is None:
        # The same words for both, so that project names don't leak.
        raise NotFoundError(f"You have no project named {project_name!r}.")
    if role < needed:
        raise ForbiddenError(f"This needs the {needed.name.lower()} role.")
    return Member(home, project, user, role)


def is_site_admin(user: User) -> bool:
    return user.role_in(None) == Role.ADMIN


def require_site_admin(user: User) -> None:
    if not is_site_admin(user):
        raise ForbiddenError("This needs the admin role for all projects.")


def projects_of(home: Home, user: User) -> list[Project]:
    with home.db.read() as connection:
        return [project for project in projects.every(connection) if user.role_in(project.id)]
