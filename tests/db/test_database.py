import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from filelock import FileLock
from sqlalchemy import insert, text
from sqlalchemy.exc import IntegrityError

from core.errors import RelmarkError
from db import database, projects, tables
from webapp.home import Home


def test_the_migrations_build_the_declared_schema(home):
    with home.db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


@pytest.mark.database("sqlite")
def test_commits_are_durable(home):
    with home.db.read() as connection:
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"
        assert connection.scalar(text("PRAGMA synchronous")) == 2


def test_references_are_checked(home):
    with pytest.raises(IntegrityError), home.db.write() as connection:
        connection.execute(insert(tables.grants).values(user_id=7, role=1))


def test_a_failed_transaction_leaves_nothing(home):
    with pytest.raises(IntegrityError), home.db.write() as connection:
        projects.create(connection, "twice")
        projects.create(connection, "twice")
    with home.db.read() as connection:
        assert projects.every(connection) == []


def test_a_reader_keeps_its_snapshot_and_blocks_no_writer(home):
    with home.db.read() as reader:
        assert projects.every(reader) == []
        with home.db.write() as writer:
            projects.create(writer, "late")
        assert projects.every(reader) == []


def test_a_writer_gets_its_turn_beside_one_that_never_pauses(home):
    other, writing, enough = Home(home.path), threading.Event(), threading.Event()

    def write_on_and_on():
        for number in range(200):
            with other.db.write() as connection:
                projects.create(connection, f"busy {number}")
                writing.set()
                time.sleep(0.02)
            if enough.is_set():
                return "told to stop"

    with ThreadPoolExecutor() as threads:
        busy = threads.submit(write_on_and_on)
        for number in range(10):
            writing.wait(1)
            with home.db.write() as connection:
                projects.create(connection, f"patient {number}")
                writing.clear()
            if busy.done():
                break
        enough.set()
    other.db.engine.dispose()
    assert busy.result() == "told to stop"


@pytest.mark.database("sqlite")
def test_a_process_that_is_stuck_in_the_line_only_delays_a_writer(home):
    with FileLock(home.path / "relmark.next.lock"), home.db.write() as connection:
        assert projects.create(connection, "delayed").name == "delayed"


def test_a_newer_database_is_refused(home):
    with home.db.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(RelmarkError, match="newer Relmark"):
        Home(home.path)


@pytest.mark.database("sqlite")
def test_a_copy_is_made_before_a_migration(home, tmp_path, monkeypatch):
    with home.db.write() as connection:
        projects.create(connection, "kept")
        newest = connection.scalar(text("SELECT version_num FROM alembic_version"))
    migrations = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    (migrations / "versions" / "9000_rename.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{newest}'\n"
        "def upgrade(): op.execute('UPDATE projects SET name = upper(name)')\n"
    )
    monkeypatch.setattr(database, "MIGRATIONS", migrations)
    Home(home.path)
    names = [
        sqlite3.connect(path).execute("SELECT name FROM projects").fetchone() for path in sorted(home.path.glob("*.db"))
    ]
    assert names == [("kept",), ("KEPT",)]
