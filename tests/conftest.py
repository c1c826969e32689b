import os
import shutil

import pytest
from hypothesis import settings

from tests.postgresql import INITDB, PostgresqlServer
from tests.support import FAST_BASE, SMALL_ENCODER, Team
from webapp.home import Home
from webapp.services.moving import use_postgresql

os.environ["RELMARK_FEW_SHOT_ENCODER"] = SMALL_ENCODER
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def base():
    from core.zeroshot.loading import load_base

    return load_base(FAST_BASE)


@pytest.fixture(scope="session")
def postgresql():
    if not INITDB:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PostgreSQL's server programs")
    server = PostgresqlServer()
    server.start()
    yield server
    server.stop()
    shutil.rmtree(server.folder)


def pytest_generate_tests(metafunc):
    """A test that has a home runs on both databases, unless it is marked for one."""
    if "database" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("database")
        metafunc.parametrize("database", marker.args if marker else ["sqlite", "postgresql"])


@pytest.fixture
def home(tmp_path, database, request):
    if database == "postgresql":
        use_postgresql(tmp_path / "home", request.getfixturevalue("postgresql").new_database())
    home = Home(tmp_path / "home")
    yield home
    home.db.engine.dispose()


@pytest.fixture
def team(home):
    """A project with forty unlabelled demo sentences, two annotators, a reviewer and an admin."""
    team = Team(home)
    team.import_demo(40)
    return team.staffed()
