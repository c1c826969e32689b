"""Opening the database, and the two kinds of transaction."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from sqlite3 import Connection as SqliteConnection

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import OperationalError

from core.errors import RelmarkError, UnavailableError

MIGRATIONS = Path(__file__).parent / "migrations"
_WAIT_SECONDS = 60


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            json_serializer=partial(json.dumps, separators=(",", ":")),
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        # SQLite's own waiting sleeps and retries; a lock hands over at once between this process's threads.
        self._writer = threading.Lock()
        with FileLock(path.with_suffix(".lock")):
            self._migrate()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A consistent snapshot. It never waits for a writer, nor makes one wait."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """On disk when the block ends. Keep it short: there is one writer at a time."""
        try:
            with self._writer, self.engine.begin() as connection:
                # A transaction that began by reading could not wait for the lock, and would fail.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except OperationalError as error:
            raise UnavailableError(f"The database can't be written to: {error.orig}.") from error

    def copy_to(self, path: Path) -> None:
        """A consistent copy, also while others write."""
        with self.engine.connect() as connection:
            connection.execute(text("VACUUM INTO :path"), {"path": str(path)})

    def faults(self) -> list[str]:
        with self.read() as connection:
            damage = [line for line in connection.scalars(text("PRAGMA integrity_check")) if line != "ok"]
            orphans = connection.scalars(text("PRAGMA foreign_key_check"))
            return damage + [f"a row of {table} refers to one that is missing" for table in orphans]

    def _migrate(self) -> None:
        known = sorted(script.name.partition("_")[0] for script in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.read() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            version = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
        if version == known[-1]:
            return
        if version is not None:
            if version not in known:
                raise RelmarkError(f"{self.path} was written by a newer Relmark. Upgrade Relmark to open it.")
            backup = self.path.with_suffix(f".before-{known[-1]}.db")
            backup.unlink(missing_ok=True)
            self.copy_to(backup)
        # Alembic is slow to import, and most starts have nothing to migrate.
        from alembic import command, config

        with self.write() as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")


def _configure(connection: SqliteConnection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own knows only ASCII, and searching for "é" should find "É".
    connection.create_function("lower", 1, str.lower, deterministic=True)
