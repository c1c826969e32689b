import json
import os
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import event

from core.errors import RelmarkError, UnavailableError
from core.rawtext.terms import Term
from db.database import MIGRATIONS
from db.projects import EntityFinding
from db.tables import now
from tests.support import DEMO, RELATIONS, RELMARK, Team
from webapp.home import Home
from webapp.services import accounts, backups, cards, schedules, training

HOMES = Path(__file__).parent / "homes"


@pytest.mark.parametrize("version", [script.name[:4] for script in sorted(MIGRATIONS.glob("versions/[0-9]*.py"))])
def test_a_home_of_each_schema_version_opens_whole(version, tmp_path):
    with closing(sqlite3.connect(tmp_path / "relmark.db")) as connection:
        connection.executescript((HOMES / f"{version}.sql").read_text(encoding="utf-8"))
    team = Team(Home(tmp_path))
    expected = (HOMES / f"{version}.jsonl").read_text(encoding="utf-8").splitlines()
    assert team.export(every_annotator=True) == [json.loads(line) for line in expected]
    assert team.home.db.faults() == []
    assert accounts.with_password(team.home, "ann", "a long password")
    assert schedules.schedule_of(team.home, team.project.id).amount == 50
    team.work()
    assert team.cards("ann")


def test_a_backup_taken_while_people_label_restores_and_spares_what_it_replaces(team, tmp_path):
    team.work()
    first, *rest = team.cards("ann")
    team.answer("ann", first, ("born in", False))
    with ThreadPoolExecutor() as threads:
        threads.map(lambda card: team.answer("ann", card), rest)
        backups.back_up(team.home, tmp_path / "during.zip")
    backups.back_up(team.home, tmp_path / "after.zip")
    assert backups.restore(tmp_path / "new", tmp_path / "during.zip") is None
    assert Team(Home(tmp_path / "new")).final(first) == [("born in", False)]
    aside = backups.restore(tmp_path / "new", tmp_path / "after.zip")
    assert Team(Home(tmp_path / "new")).export() == team.export()
    assert Team(Home(aside)).final(first) == [("born in", False)]


def test_a_bad_restore_changes_nothing(team, tmp_path):
    before = team.export()
    backups.back_up(team.home, tmp_path / "good.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "good.zip").read_bytes()[:2000])
    with pytest.raises(RelmarkError, match="damaged"):
        backups.restore(team.home.path, tmp_path / "cut.zip")
    with team.home.lock("worker"), pytest.raises(RelmarkError, match="Stop the server"):
        backups.restore(team.home.path, tmp_path / "good.zip")
    assert Team(Home(team.home.path)).export() == before


def test_scheduled_backups_come_when_due_and_the_oldest_go(home):
    folder = home.path / "backups"
    folder.mkdir()
    for day in range(1, 9):
        (old := folder / f"scheduled-2020010{day}-000000.zip").touch()
        os.utime(old, (0, 0))
    for _ in range(2):
        backups.back_up_if_due(home, timedelta(hours=24))
    assert [path.stat().st_size > 0 for path in sorted(folder.iterdir())] == [False] * 6 + [True]


@pytest.mark.database("sqlite")
def test_a_full_database_refuses_clearly_and_loses_nothing(team):
    team.work()
    saved, hand = [], team.cards("ann")

    def no_room(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    event.listen(team.home.db.engine, "checkout", no_room)
    with pytest.raises(UnavailableError, match="full"):
        for card in hand:
            team.answer("ann", card)
            saved.append(card["id"])
    reopened = Team(Home(team.home.path))
    assert [entry["card"]["id"] for entry in cards.history(reopened.member("ann"), 500)] == saved[::-1]
    reopened.answer("ann", hand[-1])
    assert reopened.project.labelled_count == len(saved) + 1


def test_labelling_goes_on_during_a_large_import_by_another_process(team, tmp_path):
    team.work()
    (card,) = team.cards("ann", 1)
    (tmp_path / "large.jsonl").write_bytes((DEMO / "corpus.jsonl").read_bytes() * 40)
    importer = subprocess.Popen([RELMARK, "import", "news", tmp_path / "large.jsonl", "--home", team.home.path])
    counts = []
    while importer.poll() is None:
        team.answer("ann", card, *[("born in", False)][: len(counts) % 2])
        counts.append(team.project.pair_count)
        time.sleep(0.01)
    assert importer.returncode == 0
    assert len(set(counts)) > 3


def test_two_servers_on_one_home_fire_a_schedule_once(team):
    team.import_demo(5, with_labels=True)
    schedules.set_schedule(team.home, team.project.id, "interval", 1)
    together = threading.Barrier(6)

    def fire(home):
        together.wait()
        schedules.fire_due(home, now() + timedelta(minutes=2))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(fire, [Home(team.home.path) for _ in range(6)]))
    assert len(training.latest_runs(team.home, team.project.id)) == 1


def test_a_model_that_cannot_be_loaded_is_named_and_the_text_waits(team, tmp_path):
    bare = Team(team.home, "raw")
    bare.import_rows(
        [{"text": "Ada founded Acme."}], RELATIONS, entity_finding=EntityFinding(str(tmp_path / "missing"))
    )
    bare.staffed().work()
    assert "missing" in cards.lease(bare.member("ann"), 5).reason
    assert len(team.cards("ann")) == team.project.pair_count
    bare.import_rows([], entity_finding=EntityFinding(None, (Term("Ada"), Term("Acme"))))
    bare.worker = None
    bare.work()
    assert (len(bare.cards("ann")), bare.project.problem) == (1, None)
