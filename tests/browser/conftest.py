import shutil
from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import Server, Team
from webapp.home import Home
from webapp.services import accounts

expect.set_options(timeout=60_000)
_projects = count()


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(Home(tmp_path_factory.mktemp("served"))).start()
    yield server
    server.kill()


@pytest.fixture
def team(server):
    """A project of its own on the running server, with nothing in it but relations."""
    team = Team(server.home, f"project {next(_projects)} é&?")
    team.import_demo(0)
    return team.staffed()


@pytest.fixture
def new_page(browser, server):
    """Pages that fail the test on a script error, or on a request to anywhere but the server."""
    contexts, faults = [], []

    def new_page():
        contexts.append(browser.new_context(viewport={"width": 1400, "height": 900}))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith((server.url, "blob:")) or faults.append(sent.url))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def visit(new_page, server, team):
    def visit(name, tab=None):
        page = new_page()
        key = accounts.issue(server.home, accounts.find(server.home, name), "entry")
        page.request.get(f"{server.url}/enter?key={key}", max_redirects=0)
        page.goto(f"{server.url}/?{team.query}")
        expect(page.get_by_label("Project", exact=True)).to_have_value(team.name)
        if tab:
            page.get_by_role("tab", name=tab).click()
        return page

    return visit
