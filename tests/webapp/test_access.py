"""Every route and every Gradio handler, called by every kind of person."""

import pytest
from fastapi.routing import APIRoute
from fastapi.testclient import TestClient
from starlette.routing import Mount

from core.errors import RelmarkError
from db import users
from db.users import Role
from tests.support import Team
from webapp.home import Home
from webapp.http import gate, identity
from webapp.http.app import ROUTERS, create_app
from webapp.services import accounts, asking, downloads, projects

ALLOWED = {
    "public": {"nobody", "outsider", "ann", "rae", "ada", "root"},
    "logged in": {"outsider", "ann", "rae", "ada", "root"},
    "annotator": {"ann", "rae", "ada", "root"},
    "reviewer": {"rae", "ada", "root"},
    "admin": {"ada", "root"},
    "site admin": {"root"},
}
PUBLIC = {"/healthz", "/login", "/logout", "/enter", "/invite", "/api/docs", "/api/openapi.json"}
PASSWORD = "a long password"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("site"))
    for name in ("news", "other"):
        Team(home, name).import_demo(2)
    Team(home).staffed()
    Team(home, "other").add("outsider", Role.ADMIN)
    accounts.grant(home, "root", Role.ADMIN, None)
    with TestClient(create_app(home, {"testserver"}), follow_redirects=False, raise_server_exceptions=False) as client:
        client.home = home
        yield client


def as_(site, name):
    site.cookies.clear()
    token = name != "nobody" and accounts.issue(site.home, accounts.find(site.home, name), "token")
    return {"Authorization": f"Bearer {token}"} if token else {}


def policy_of(route):
    for dependency in route.dependant.dependencies:
        if isinstance(dependency.call, identity.ProjectRole):
            return dependency.call.role.name.lower()
        if policy := {identity.logged_in: "logged in", identity.site_admin: "site admin"}.get(dependency.call):
            return policy
    assert route.path in PUBLIC, f"{route.path} declares no policy"
    return "public"


def gradio_of(site):
    return next(route.app for route in site.app.routes if isinstance(route, Mount) and route.path == "")


@pytest.fixture
def without_models(monkeypatch):
    def unavailable(*arguments, **options):
        raise RelmarkError("No worker runs in this test.")

    monkeypatch.setattr(asking, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(downloads, "_apart", unavailable)
    # One handler would end the token with which its result is read.
    monkeypatch.setattr(accounts, "revoke", unavailable)


def test_every_route_admits_exactly_those_of_its_policy(site, without_models):
    routes = [route for router in (site.app, *ROUTERS) for route in router.routes if isinstance(route, APIRoute)]
    assert len(routes) > 25
    for route in routes:
        path = route.path.format(project="news", card=1, relation=1, run=1, passage=1)
        for name in ALLOWED["public"]:
            reply = site.request(next(iter(route.methods)), path, headers=as_(site, name))
            refused = any(words in reply.text for words in ("Log in, or send", "This needs the", "You have no project"))
            assert reply.status_code != 500
            assert refused != (name in ALLOWED[policy_of(route)]), (route.path, name)
            assert not refused or reply.status_code in (401, 403, 404)


def test_every_gradio_handler_admits_exactly_those_of_its_policy(site, without_models):
    handlers = {index: event for index, event in gradio_of(site).blocks.fns.items() if event.fn}
    assert len(handlers) > 40
    for index, event in handlers.items():
        policy = (event.fn.__doc__ or "").removeprefix("Policy: ")
        assert policy in ALLOWED, f"{event.name} declares no policy"
        call = {"fn_index": index, "data": ["news", *[None] * (len(event.inputs) - 1)], "event_data": {"row": [99]}}
        for name in ALLOWED["public"]:
            session = {"session_hash": f"{name}{index}"}
            reply = site.post("/gradio_api/queue/join", json=call | session, headers=as_(site, name))
            if name == "nobody":
                assert reply.status_code == 401
                continue
            said = site.get("/gradio_api/queue/data", params=session, headers=as_(site, name)).text
            assert "process_completed" in said
            assert ("This needs the" in said or "You have no project" in said) != (name in ALLOWED[policy]), (
                event.name,
                name,
            )


@pytest.mark.parametrize("path", ["file=/etc/hostname", "file=http://127.0.0.1:9/x", "proxy=x", "call/x", "runs"])
def test_gradios_other_routes_are_closed(site, path):
    assert site.get(f"/gradio_api/{path}", headers=as_(site, "root")).json() == {"detail": "Not found."}


def test_only_admins_upload_and_an_address_is_not_fetched_in_place_of_an_upload(site):
    files = {"files": ("a.txt", b"text")}
    assert site.post("/gradio_api/upload", files=files, headers=as_(site, "rae")).status_code == 403
    index = next(index for index, event in gradio_of(site).blocks.fns.items() if event.name == "upload_preview_anew")
    address = [{"path": "http://127.0.0.1:9/x.txt", "meta": {"_type": "gradio.FileData"}}]
    headers, session = as_(site, "ann"), {"session_hash": "address"}
    site.post(
        "/gradio_api/queue/join", json={"fn_index": index, "data": ["news", address, ""]} | session, headers=headers
    )
    assert "addresses are not fetched" in site.get("/gradio_api/queue/data", params=session, headers=headers).text


def test_other_hosts_other_sites_and_huge_bodies_are_refused(site):
    headers, path = as_(site, "ann"), "/api/projects/news/cards"
    assert site.post(path, headers=headers | {"Origin": "http://testserver"}).status_code == 200
    assert site.post(path, headers=headers | {"Host": "rebound.test"}).status_code == 400
    assert site.post(path, headers=headers | {"Origin": "http://elsewhere.test"}).status_code == 403
    assert site.post(path, headers=headers | {"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert site.post(path, headers=headers, content=bytes(gate.MAX_BODY_BYTES + 1)).status_code == 413


def test_logins_are_throttled_expire_and_can_be_revoked(site, monkeypatch):
    user = Team(site.home).add("guest", Role.ANNOTATOR)
    accounts.set_password(site.home, user, PASSWORD)

    def logs_in():
        as_(site, "nobody")
        site.post("/login", data={"name": "guest", "password": PASSWORD})
        return site.get("/api/projects").is_success

    assert logs_in()
    assert accounts.holder(Home(site.home.path), "login", site.cookies[identity.cookie_name(site.home)]).name == "guest"
    accounts.set_active(site.home, user, False)
    assert site.get("/api/projects").status_code == 401
    assert not logs_in()
    accounts.set_active(site.home, user, True)
    assert logs_in()
    with monkeypatch.context() as patch:
        patch.setattr(users, "now", lambda now=users.now: now() + accounts.LIFETIMES["login"])
        assert site.get("/api/projects").status_code == 401
    statuses = [site.post("/login", data={"name": "guest", "password": "wrong"}).status_code for _ in range(9)]
    assert statuses == [401] * 8 + [429]
    assert not logs_in()


def test_secrets_are_stored_as_hashes(site, tmp_path):
    token = as_(site, "ann")["Authorization"].split()[1]
    accounts.set_password(site.home, accounts.find(site.home, "bo"), PASSWORD)
    site.home.db.copy_to(tmp_path / "copy.db")
    stored = (tmp_path / "copy.db").read_bytes()
    assert b"$argon2id$" in stored and PASSWORD.encode() not in stored and token.encode() not in stored


def test_the_last_admin_stays(site):
    with pytest.raises(RelmarkError, match="last admin"):
        accounts.grant(site.home, "root", None, None)
    with pytest.raises(RelmarkError, match="last admin"):
        accounts.set_active(site.home, accounts.find(site.home, "root"), False)


def test_deleting_a_project_asks_first_and_can_be_undone(site):
    team = Team(site.home, "other")
    project, before = team.project, team.export()
    with pytest.raises(RelmarkError, match="type its name"):
        projects.delete(site.home, project, "yes")
    projects.delete(site.home, project, "other")
    assert site.get("/api/projects/other", headers=as_(site, "root")).status_code == 404
    with pytest.raises(RelmarkError, match="Restore it"):
        team.import_demo(1)
    projects.restore(site.home, project.id)
    assert team.export() == before


def test_a_server_keeps_its_address_when_another_starts(home):
    home.address = "https://labels.example.org"
    Home(home.path).address = "http://127.0.0.1:7861"
    assert (home.address, Home(home.path).address) == ("https://labels.example.org", "http://127.0.0.1:7861")
