"""The two kinds of transaction, and what SQLite and PostgreSQL share."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from sqlalchemy import Connection, Engine, insert, inspect, select, text
from sqlalchemy.exc import OperationalError

from core.errors import RelmarkError, UnavailableError
from db.tables import metadata

MIGRATIONS = Path(__file__).parent / "migrations"
WAIT_SECONDS = 60
_ROWS_AT_ONCE = 5000


class Database(ABC):
    """One transaction writes at a time, so ids are committed in order and a check holds until the commit."""

    BEGIN_READING: ClassVar[str]

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        # SQLite's own waiting sleeps and retries; a lock hands over at once between this process's threads.
        self._writer = threading.Lock()
        self._migrate()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A consistent snapshot. It never waits for a writer, nor makes one wait."""
        with _unless_unavailable("read"), self.engine.connect() as connection:
            connection.exec_driver_sql(self.BEGIN_READING)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """On disk when the block ends. Keep it short: other writers wait."""
        with _unless_unavailable("written to"), self._writer, self.engine.begin() as connection:
            self._begin_writing(connection)
            yield connection

    @abstractmethod
    def copy_to(self, path: Path) -> None:
        """A consistent copy as a SQLite file, also while others write."""

    @abstractmethod
    def faults(self) -> list[str]: ...

    @abstractmethod
    def _begin_writing(self, connection: Connection) -> None:
        """Waits for its turn. A process that writes without a pause must not keep another out."""

    def _before_migration(self, version: str) -> None:  # noqa: B027 (optional)
        pass

    def _migrate(self) -> None:
        known = sorted(script.name.partition("_")[0] for script in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.read() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            version = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
        if version == known[-1]:
            return
        if version is not None:
            if version not in known:
                raise RelmarkError("The database was written by a newer Relmark. Upgrade Relmark to open it.")
            self._before_migration(known[-1])
        # Alembic is slow to import, and most starts have nothing to migrate.
        from alembic import command, config

        with self.write() as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(settings, "head")


@contextmanager
def _unless_unavailable(action: str) -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise UnavailableError(f"The database can't be {action}: {cause}.") from error


def is_empty(connection: Connection) -> bool:
    return not any(connection.execute(select(table).limit(1)).first() for table in metadata.sorted_tables)


def copy_rows(source: Connection, target: Connection) -> int:
    """Every row, with its id. Returns their number."""
    copied = 0
    for table in metadata.sorted_tables:
        for rows in source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
            target.execute(insert(table), list(map(dict, rows)))
            copied += len(rows)
    return copied
