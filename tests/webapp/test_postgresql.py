import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from core.errors import RelmarkError, UnavailableError
from tests.support import RELMARK, Server, Team, eventually
from webapp.home import Home
from webapp.services import accounts, moving

pytestmark = pytest.mark.database("sqlite")


def test_a_moved_home_keeps_everything_and_goes_on(team, postgresql):
    team.import_rows([{"text": "a b", "entities": [], "id": 10**30, "meta": {"ratio": 1.0}}])
    team.label_all("ann", 10)
    accounts.set_password(team.home, team.member("ann").user, "a long password")
    before, url = team.export(every_annotator=True), postgresql.new_database()
    assert (before[-1]["id"], before[-1]["meta"]) == (10**30, {"ratio": 1.0})
    team.home.db.engine.dispose()
    subprocess.run([RELMARK, "move-database", url, "--home", team.home.path], check=True)

    moved = Team(Home(team.home.path))
    assert moved.home.db.engine.name == "postgresql"
    assert moved.export(every_annotator=True) == before
    assert accounts.with_password(moved.home, "ann", "a long password")
    moved.import_demo(50)
    moved.label_all("bo", 5)
    assert moved.project.labelled_count == 15
    assert (team.home.path / "database-url.txt").stat().st_mode & 0o077 == 0


def test_nothing_is_moved_onto_other_data_or_from_under_a_server(team, postgresql, tmp_path):
    before, url = team.export(), postgresql.new_database()
    with pytest.raises(RelmarkError, match="move-database"):
        moving.use_postgresql(team.home.path, url)
    with team.home.lock("supervisor"), pytest.raises(RelmarkError, match="Stop the server"):
        moving.move_to_postgresql(team.home.path, url)
    moving.use_postgresql(tmp_path / "other", url)
    Team(Home(tmp_path / "other")).import_demo(1)
    with pytest.raises(RelmarkError, match="empty one"):
        moving.move_to_postgresql(team.home.path, url)
    with pytest.raises(RelmarkError, match="must look like"):
        moving.move_to_postgresql(team.home.path, "mysql://localhost/relmark")
    assert Team(Home(team.home.path)).export() == before


@pytest.mark.database("postgresql")
def test_a_database_that_stops_is_named_and_is_used_again_when_it_is_back(team, postgresql):
    team.work()
    first, second = team.cards("ann", 2)
    team.answer("ann", first)
    postgresql.stop()
    try:
        with pytest.raises(UnavailableError):
            team.answer("ann", second)
    finally:
        postgresql.start()
    team.answer("ann", second)
    assert team.project.labelled_count == 2


@pytest.mark.database("postgresql")
def test_a_server_that_does_not_sync_is_a_fault(home):
    assert home.db.faults() == ["fsync is off, so a saved label may not be on disk"]


@pytest.mark.database("postgresql")
def test_two_servers_share_a_project_and_one_takes_over_the_jobs(team):
    servers = [Server(team.home).start() for _ in range(2)]

    def label(number):
        token = accounts.issue(team.home, team.member(["ann", "bo"][number // 2]).user, "token")
        root, done = f"{servers[number % 2].url}/api/projects/news", []
        with httpx.Client(base_url=root, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as api:
            for _ in range(8):
                (card,) = eventually(lambda: api.post("/cards?limit=1").json()["cards"])
                api.put(f"/cards/{card['id']}/label", json={"relations": []}).raise_for_status()
                done.append(card["id"])
        return done

    try:
        with ThreadPoolExecutor(4) as threads:
            labelled = [card for done in threads.map(label, range(4)) for card in done]
        assert len(set(labelled)) == team.project.labelled_count == 32
        servers[0].kill()
        team.import_demo(60)
        eventually(lambda: team.project.encoded_count == team.project.pair_count)
    finally:
        for server in servers:
            server.kill()


@pytest.mark.database("postgresql")
def test_a_home_and_its_database_are_not_parted(team, postgresql, tmp_path):
    team.work()
    url = (team.home.path / "database-url.txt").read_text()
    with pytest.raises(RelmarkError, match="has a home other than"):
        moving.use_postgresql(tmp_path / "mistyped", url)
    with pytest.raises(RelmarkError, match="home of another"):
        moving.use_postgresql(team.home.path, postgresql.new_database())
    moving.use_postgresql(team.home.path, url.replace("postgresql:", "postgres:"))
    assert Team(Home(team.home.path)).export() == team.export()


def test_no_part_of_a_password_is_taken_for_a_host(tmp_path):
    with pytest.raises(RelmarkError, match="%40") as raised:
        moving.use_postgresql(tmp_path, "postgresql://relmark:some@secret@localhost/relmark")
    assert "secret" not in str(raised.value)
