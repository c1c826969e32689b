"""The database for several machines."""

from pathlib import Path

from sqlalchemy import Connection, create_engine, func, make_url, select, text
from sqlalchemy.exc import ArgumentError

from core.errors import RelmarkError
from db.database import WAIT_SECONDS, Database, copy_rows, is_empty
from db.sqlite import Sqlite
from db.tables import metadata

_WRITER_LOCK = int.from_bytes(b"relmark")
# The second timeout frees the lock of a machine that has gone silent.
_BEGIN_WRITING = f"""BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '{WAIT_SECONDS}s';
    SET LOCAL idle_in_transaction_session_timeout = '{WAIT_SECONDS}s';
    SELECT pg_advisory_xact_lock({_WRITER_LOCK})"""


class Postgresql(Database):
    BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, url: str) -> None:
        try:
            parsed = make_url(url)
        except ArgumentError, ValueError:
            parsed = None
        if parsed is None or parsed.get_backend_name() not in ("postgres", "postgresql"):
            raise RelmarkError("The database URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
        if "@" in (parsed.host or ""):
            # An error about that host would print the end of the password.
            raise RelmarkError("In the database URL's password, write @ as %40.")
        engine = create_engine(
            parsed.set(drivername="postgresql+psycopg"),
            connect_args={"autocommit": True, "connect_timeout": 10, "client_encoding": "utf8"},
            pool_pre_ping=True,
            max_overflow=-1,
        )
        super().__init__(engine)
        with self.read() as connection:
            if connection.scalar(text("SHOW server_encoding")) != "UTF8":
                raise RelmarkError("The PostgreSQL database must be created with the encoding UTF8.")

    def copy_to(self, path: Path) -> None:
        copy = Sqlite(path)
        with self.read() as source, copy.write() as target:
            copy_rows(source, target)
        copy.engine.dispose()

    def fill_from(self, source: Connection) -> int:
        """All or nothing. Returns the number of rows."""
        with self.write() as target:
            if not is_empty(target):
                raise RelmarkError("That PostgreSQL database holds Relmark's data already. Give an empty one.")
            copied = copy_rows(source, target)
            for table in metadata.sorted_tables:
                if "id" in table.c:
                    sequence = func.pg_get_serial_sequence(table.name, "id")
                    target.execute(select(func.setval(sequence, func.max(table.c.id))))
            target.execute(text(f"ANALYZE {', '.join(metadata.tables)}"))
        return copied

    def faults(self) -> list[str]:
        with self.read() as connection:
            unsafe = [
                name
                for name in ("fsync", "synchronous_commit")
                if connection.scalar(select(func.current_setting(name))) == "off"
            ]
        return [f"{name} is off, so a saved label may not be on disk" for name in unsafe]

    def _begin_writing(self, connection: Connection) -> None:
        connection.exec_driver_sql(_BEGIN_WRITING)
