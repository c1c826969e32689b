import os

import pytest
from hypothesis import settings

from tests.support import SMALL_ENCODER, Team
from webapp.home import Home

os.environ["RELMARK_FEW_SHOT_ENCODER"] = SMALL_ENCODER
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def base():
    from core.zeroshot.shipped import shipped_base

    return shipped_base()


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def team(home):
    """A project with forty unlabelled demo sentences, two annotators, a reviewer and an admin."""
    team = Team(home)
    team.import_demo(40)
    return team.staffed()
