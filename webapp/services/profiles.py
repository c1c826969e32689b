"""Which models a project uses."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import RelmarkError
from core.profiles import BASE_FILES, SHIPPED, digest, readable_scripts
from db import projects, runs
from webapp.home import Home


def available(home: Home) -> dict[str, str]:
    """What each is for, by name."""
    return SHIPPED | {folder.name: "your own base" for folder in sorted(home.path.glob("bases/*"))}


def install(home: Home, folder: Path) -> str:
    """Copy a base into the home, where backups and other machines find it. Returns its name as a profile."""
    readable_scripts(folder)
    name = f"{re.sub(r'[^A-Za-z0-9]+', '-', folder.resolve().name)[:40]}-{digest(folder)[:6]}"
    target = home.path / "bases" / name
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=home.scratch) as scratch:
            (copy := Path(scratch, name)).mkdir()
            for file in BASE_FILES:
                shutil.copyfile(folder / file, copy / file)
            copy.rename(target)
    return name


def change(home: Home, project_id: int, profile: str) -> None:
    """The worker then encodes the pairs anew. Labels stay, and so does the few-shot model until the next run."""
    if profile not in available(home):
        raise RelmarkError(f"There is no profile {profile!r}. Choose from {', '.join(available(home))}.")
    with home.db.write() as connection:
        if projects.get(connection, project_id).profile == profile:
            return
        if runs.active_in(connection, project_id):
            raise RelmarkError("This project is training. Wait for that run, or cancel it.")
        projects.revise(connection, project_id, profile=profile, encoded_count=0)
