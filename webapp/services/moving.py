"""Putting a home on PostgreSQL."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import Timeout

from core.errors import RelmarkError
from db.database import is_empty
from db.postgresql import Postgresql
from db.sqlite import Sqlite
from db.tables import now
from webapp.home import DATABASE_NAME, DATABASE_URL_NAME, lock_in


@contextmanager
def while_stopped(home_path: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            for name in ("supervisor", "worker", "training"):
                held.enter_context(lock_in(home_path, name).acquire(timeout=0))
        except Timeout:
            raise RelmarkError("Stop the server and any training in this home first.") from None
        yield


def use_postgresql(home_path: Path, url: str) -> None:
    """For a new home, or one that is on PostgreSQL already and has a new address or password for it."""
    note = home_path / DATABASE_URL_NAME
    if note.exists() and note.read_text(encoding="utf-8") == url:
        return
    if not note.exists() and (home_path / DATABASE_NAME).exists():
        with Sqlite(home_path / DATABASE_NAME).read() as connection:
            if not is_empty(connection):
                raise RelmarkError(f"{home_path} holds a SQLite database. Move it with `relmark move-database URL`.")
    database = Postgresql(url)
    with database.read() as connection:
        in_use = not is_empty(connection)
    database.engine.dispose()
    # A home's models and locks are only good for its own database.
    if in_use and not note.exists():
        raise RelmarkError(f"That database has a home other than {home_path}. If it is lost, put the URL in {note}.")
    if note.exists() and not in_use and (home_path / "vectors").exists():
        raise RelmarkError(f"That database is empty, and {home_path} is the home of another. Give a new --home.")
    _note(home_path, url)


def move_to_postgresql(home_path: Path, url: str) -> tuple[int, Path]:
    """Returns the number of rows, and where the SQLite file was put aside."""
    path = home_path / DATABASE_NAME
    if not path.exists() or (home_path / DATABASE_URL_NAME).exists():
        raise RelmarkError(f"{home_path} has no SQLite database in use. Give the right --home.")
    with while_stopped(home_path):
        source, target = Sqlite(path), Postgresql(url)
        with source.write() as connection:
            rows = target.fill_from(connection)
            _note(home_path, url)
        source.engine.dispose()
        return rows, path.rename(home_path / f"before-move-{now():%Y%m%d-%H%M%S}.db")


def _note(home_path: Path, url: str) -> None:
    home_path.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Readable by its owner alone, and never seen half written.
    with NamedTemporaryFile("w", encoding="utf-8", dir=home_path, delete=False) as file:
        file.write(url)
    Path(file.name).replace(home_path / DATABASE_URL_NAME)
