"""The default database: one file, for one machine."""

from pathlib import Path
from sqlite3 import Connection as SqliteConnection
from time import monotonic, sleep

from filelock import FileLock, lock_descriptor
from sqlalchemy import URL, Connection, create_engine, event, text

from db.database import WAIT_SECONDS, Database

# A process that was suspended in the line must not hold up the others for good.
_SECONDS_IN_LINE = 2


class Sqlite(Database):
    BEGIN_READING = "BEGIN"

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            path.touch(mode=0o600)
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(engine, "connect", _configure)
        self._line = path.with_suffix(".next.lock")
        with FileLock(path.with_suffix(".lock")):
            super().__init__(engine)

    def copy_to(self, path: Path) -> None:
        with self.engine.connect() as connection:
            connection.execute(text("VACUUM INTO :path"), {"path": str(path)})

    def faults(self) -> list[str]:
        with self.read() as connection:
            damage = [line for line in connection.scalars(text("PRAGMA integrity_check")) if line != "ok"]
            orphans = connection.scalars(text("PRAGMA foreign_key_check"))
            return damage + [f"a row of {table} refers to one that is missing" for table in orphans]

    def _begin_writing(self, connection: Connection) -> None:
        # SQLite keeps no queue: a waiter sleeps and retries, and can miss every gap between an import's transactions.
        # So the next writer holds a file's lock while it waits. A FileLock would add a fifth to a save's time.
        with self._line.open("ab", buffering=0) as line:
            deadline = monotonic() + _SECONDS_IN_LINE
            while not lock_descriptor(line.fileno(), blocking=False) and monotonic() < deadline:
                sleep(0.001)
            # A transaction that began by reading could not wait for the lock, and would fail.
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _before_migration(self, version: str) -> None:
        backup = self.path.with_suffix(f".before-{version}.db")
        backup.unlink(missing_ok=True)
        self.copy_to(backup)


def _configure(connection: SqliteConnection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own knows only ASCII, and searching for "é" should find "É".
    connection.create_function("lower", 1, str.lower, deterministic=True)
