"""The one folder that holds all state."""

from pathlib import Path

from filelock import FileLock

from db.database import Database
from db.projects import Project

DATABASE_NAME = "relmark.db"


def lock_in(home_path: Path, name: str) -> FileLock:
    """Held across processes, and given up by the system when its holder dies."""
    return FileLock(home_path / "locks" / f"{name}.lock")


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = self.path / DATABASE_NAME
        if not database.exists():
            database.touch(mode=0o600)
        self.db = Database(database)

    @property
    def scratch(self) -> Path:
        """For uploads and downloads under way."""
        folder = self.path / "scratch"
        folder.mkdir(exist_ok=True)
        return folder

    def vector_file(self, project: Project, base_digest: str) -> Path:
        # With its time of creation, a project can't inherit the vectors of another that had its id.
        return self.path / "vectors" / f"{project.id}-{project.created_at:%Y%m%d%H%M%S%f}-{base_digest}.bin"

    def model_folder(self, run_id: int) -> Path:
        return self.path / "models" / str(run_id)

    def lock(self, name: str) -> FileLock:
        return lock_in(self.path, name)

    @property
    def address(self) -> str:
        """Where the app was last served, for the links that commands print."""
        file = self.path / "address.txt"
        return file.read_text(encoding="utf-8") if file.exists() else "http://127.0.0.1:7860"

    @address.setter
    def address(self, url: str) -> None:
        (self.path / "address.txt").write_text(url, encoding="utf-8")
