"""Who sent a request, and the dependencies with which a route declares who may."""

import hashlib
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response

from db.users import Role, User
from webapp.home import Home
from webapp.services import access, accounts
from webapp.services.access import Member


def home_of(request: Request) -> Home:
    home: Home = request.app.state.home
    return home


def cookie_name(home: Home) -> str:
    # Browsers share cookies among a host's ports, so two homes on one machine need two names.
    return f"relmark_{hashlib.sha256(bytes(home.path)).hexdigest()[:8]}"


def sender(home: Home, request: Request) -> User | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return accounts.holder(home, "token", token.strip())
    login = request.cookies.get(cookie_name(home))
    return accounts.holder(home, "login", login) if login else None


def log_in(home: Home, user: User, response: Response) -> None:
    lifetime = accounts.LIFETIMES["login"]
    response.set_cookie(
        cookie_name(home),
        accounts.issue(home, user, "login"),
        max_age=int(lifetime.total_seconds()) if lifetime else None,
        httponly=True,
        samesite="lax",
        secure=home.address.startswith("https:"),
    )


async def logged_in(request: Request) -> User:
    """The gate has already looked the sender up."""
    user: User | None = request.state.user
    if user is None:
        raise HTTPException(401, "Log in, or send an API token.", {"WWW-Authenticate": "Bearer"})
    return user


class ProjectRole:
    def __init__(self, role: Role) -> None:
        self.role = role

    async def __call__(self, project: str, request: Request, user: Annotated[User, Depends(logged_in)]) -> Member:
        # A read never waits for a writer, so it is quicker here than in a thread.
        return access.enter(home_of(request), user, project, self.role)


async def site_admin(user: Annotated[User, Depends(logged_in)]) -> User:
    access.require_site_admin(user)
    return user


SiteAdmin = Annotated[User, Depends(site_admin)]
LoggedIn = Annotated[User, Depends(logged_in)]
Annotator = Annotated[Member, Depends(ProjectRole(Role.ANNOTATOR))]
Reviewer = Annotated[Member, Depends(ProjectRole(Role.REVIEWER))]
Admin = Annotated[Member, Depends(ProjectRole(Role.ADMIN))]
