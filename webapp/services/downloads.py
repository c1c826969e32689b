"""Files for download. Each is written whole first, so that a failure is an error and never a short file."""

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from core.errors import RelmarkError, UnavailableError
from core.formats.report import Report
from db.projects import Project
from webapp.home import Home
from webapp.services import exporting

_one_at_a_time = threading.Lock()


def write_export(
    home: Home, project: Project, target: Path, format: str, every_annotator: bool, precision: float | None
) -> Report:
    exporting.check_options(format, every_annotator, precision)
    if precision is not None:
        return _apart(_predict, home.path, project, target, format, precision)
    with target.open("wb") as out:
        return exporting.export(home, project.id, format, out, every_annotator)


def write_model(home: Home, project: Project, target: Path) -> None:
    _apart(_zip_model, home.path, project, target)


def _apart[Result](job: Callable[..., Result], *arguments: object) -> Result:
    """In a process of its own. The job imports torch there, so that it stays out of the web process."""
    with _one_at_a_time, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        try:
            return executor.submit(job, *arguments).result()
        except BrokenProcessPool:
            raise UnavailableError("The job was stopped, probably for lack of memory.") from None
        except OSError as error:
            raise RelmarkError(f"The file could not be written: {error.strerror}.") from error


def _zip_model(home_path: Path, project: Project, target: Path) -> None:
    from webapp.jobs import deliveries

    deliveries.zip_model(Home(home_path), project, target)


def _predict(home_path: Path, project: Project, target: Path, format: str, precision: float) -> Report:
    from webapp.jobs import deliveries

    with target.open("wb") as out:
        return deliveries.export_with_predictions(Home(home_path), project, format, out, precision)
