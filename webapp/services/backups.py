"""Backups: the database and the trained models in one zip. Vectors are left out, since they rebuild themselves."""

import shutil
import zipfile
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DatabaseError

from core.errors import RelmarkError, UnavailableError
from db.sqlite import Sqlite
from db.tables import now
from webapp.home import DATABASE_NAME, DATABASE_URL_NAME, Home
from webapp.services.moving import while_stopped

_KEPT_BACKUPS = 7


def back_up(home: Home, target: Path) -> None:
    """Safe while the server runs. The file appears only when it is whole."""
    with TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        database, partial = Path(scratch, DATABASE_NAME), Path(scratch, "backup.zip")
        partial.touch(mode=0o600)
        with home.lock("models"), zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            home.db.copy_to(database)
            archive.write(database, DATABASE_NAME)
            for file in sorted([*home.path.glob("models/*/*"), *home.path.glob("bases/*/*")]):
                archive.write(file, file.relative_to(home.path), zipfile.ZIP_STORED)
        partial.replace(target)


def back_up_if_due(home: Home, every: timedelta) -> None:
    folder = home.path / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    with home.lock("backup"):
        earlier = sorted(folder.glob("scheduled-*.zip"))
        if not earlier or now().timestamp() - earlier[-1].stat().st_mtime >= every.total_seconds():
            back_up(home, folder / f"scheduled-{now():%Y%m%d-%H%M%S}.zip")
            for old in sorted(folder.glob("scheduled-*.zip"))[:-_KEPT_BACKUPS]:
                old.unlink()


def restore(home_path: Path, source: Path) -> Path | None:
    """What the home held, which may be damaged, is moved aside unread. Returns where to."""
    home_path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with while_stopped(home_path), TemporaryDirectory(dir=home_path, prefix=".restore-") as scratch:
        _unpack(source, Path(scratch))
        aside = None
        # A PostgreSQL database is left as it is, and only the home's note of it goes.
        replaced = (f"{DATABASE_NAME}*", DATABASE_URL_NAME, "models", "bases", "vectors")
        if held := [path for pattern in replaced for path in home_path.glob(pattern)]:
            aside = home_path / f"before-restore-{now():%Y%m%d-%H%M%S-%f}"
            aside.mkdir(mode=0o700)
            for path in held:
                shutil.move(path, aside)
        for path in (path for name in (DATABASE_NAME, "models", "bases") for path in Path(scratch).glob(name)):
            shutil.move(path, home_path)
        return aside


def _unpack(source: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            archive.getinfo(DATABASE_NAME)
            archive.extractall(folder)
        (folder / DATABASE_NAME).chmod(0o600)
        database = Sqlite(folder / DATABASE_NAME)
        faults = database.faults()
        database.engine.dispose()
    except (zipfile.BadZipFile, KeyError, DatabaseError, UnavailableError) as error:
        raise RelmarkError(f"{source} is not a Relmark backup, or is damaged. Nothing was changed.") from error
    if faults:
        raise RelmarkError(f"The database in {source} is damaged: {faults[0]}. Nothing was changed.")
