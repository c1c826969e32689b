"""The one folder that holds all state, or all but a PostgreSQL database."""

from pathlib import Path

from filelock import FileLock

from core.profiles import SHIPPED, SHIPPED_BASES
from db.database import Database
from db.postgresql import Postgresql
from db.projects import Project
from db.sqlite import Sqlite

DATABASE_NAME = "relmark.db"
DATABASE_URL_NAME = "database-url.txt"
"""In the home, so that no process can open the folder and miss its database."""


def lock_in(home_path: Path, name: str, thread_local: bool = True) -> FileLock:
    """Held across processes, and given up by the system when its holder dies."""
    return FileLock(home_path / "locks" / f"{name}.lock", thread_local=thread_local)


def base_in(home_path: Path, profile: str | None) -> Path:
    """A project has no profile until a job has seen the hardware. Until then, it reads what the fast one does."""
    profile = profile or "fast"
    return SHIPPED_BASES / profile if profile in SHIPPED else home_path / "bases" / profile


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._served_at: str | None = None
        url = self.path / DATABASE_URL_NAME
        self.db: Database = (
            Postgresql(url.read_text(encoding="utf-8").strip()) if url.exists() else Sqlite(self.path / DATABASE_NAME)
        )

    @property
    def scratch(self) -> Path:
        """For uploads and downloads under way."""
        folder = self.path / "scratch"
        folder.mkdir(exist_ok=True)
        return folder

    def vector_folder(self, project: Project) -> Path:
        # With its time of creation, a project can't inherit the vectors of another that had its id.
        return self.path / "vectors" / f"{project.id}-{project.created_at:%Y%m%d%H%M%S%f}"

    def base_folder(self, project: Project) -> Path:
        return base_in(self.path, project.profile)

    def model_folder(self, run_id: int) -> Path:
        return self.path / "models" / str(run_id)

    def lock(self, name: str) -> FileLock:
        return lock_in(self.path, name)

    @property
    def address(self) -> str:
        """Where this process serves the app or, for the links that commands print, where it was last served."""
        if self._served_at:
            return self._served_at
        file = self.path / "address.txt"
        return file.read_text(encoding="utf-8") if file.exists() else "http://127.0.0.1:7860"

    @address.setter
    def address(self, url: str) -> None:
        self._served_at = url
        (self.path / "address.txt").write_text(url, encoding="utf-8")
