"""Getting in and out: the login form, the owner's link and invitations."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from core.errors import RelmarkError
from db.users import User
from webapp.http.identity import cookie_name, home_of, log_in
from webapp.rendering import render
from webapp.services import accounts

router = APIRouter(include_in_schema=False)
Field = Annotated[str, Form()]

_SPENT_LINK = "That link has been used or has expired. Log in, or ask an admin for a new one."


def _form(problem: str = "", status: int = 200, name: str = "", key: str = "") -> Response:
    page = render("login", problem=problem, name=name, key=key, shortest=accounts.MIN_PASSWORD_LENGTH)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def _welcome(request: Request, user: User) -> Response:
    response = RedirectResponse("./", 303)
    log_in(home_of(request), user, response)
    return response


@router.get("/login")
def login_form() -> Response:
    return _form()


@router.post("/login")
def login(request: Request, name: Field = "", password: Field = "") -> Response:
    attempt = (name.strip()[:200], request.client and request.client.host)
    if not request.app.state.throttle.allow(attempt):
        return _form("Too many attempts. Wait a minute, then try again.", 429, name)
    user = accounts.with_password(home_of(request), name, password)
    if user is None:
        return _form("The name or the password is wrong.", 401, name)
    request.app.state.throttle.forget(attempt)
    return _welcome(request, user)


@router.post("/logout")
def logout(request: Request) -> Response:
    home = home_of(request)
    accounts.redeem(home, "login", request.cookies.get(cookie_name(home), ""))
    response = RedirectResponse("login", 303)
    response.delete_cookie(cookie_name(home))
    return response


@router.get("/enter")
def enter(request: Request, key: str = "") -> Response:
    user = accounts.redeem(home_of(request), "entry", key)
    if user is None:
        return _form("That link has been used or has expired. Log in, or restart the server for a new one.", 403)
    return _welcome(request, user)


@router.get("/invite")
def invitation(request: Request, key: str = "") -> Response:
    """Opening the link does not use it up, because chat programs open links to preview them."""
    user = accounts.holder(home_of(request), "invite", key)
    return _form(name=user.name, key=key) if user else _form(_SPENT_LINK, 403)


@router.post("/invite")
def accept_invitation(request: Request, key: Field = "", password: Field = "") -> Response:
    user = accounts.holder(home_of(request), "invite", key)
    if user is None:
        return _form(_SPENT_LINK, 403)
    try:
        accounts.set_password(home_of(request), user, password)
    except RelmarkError as error:
        return _form(str(error), 422, user.name, key)
    return _welcome(request, user)
