"""Files for download. Each is written whole first, so that a failure is an error and never a short file."""

import multiprocessing
import threading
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
        return _apart(home, project, target, format, precision)
    with target.open("wb") as out:
        return exporting.export(home, project.id, format, out, every_annotator)


def write_model(home: Home, project: Project, target: Path) -> None:
    _apart(home, project, target, None, 0)


def _apart(home: Home, project: Project, target: Path, format: str | None, precision: float) -> Report:
    with _one_at_a_time, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        try:
            return executor.submit(_deliver, home.path, project, target, format, precision).result()
        except BrokenProcessPool:
            raise UnavailableError("The job was stopped, probably for lack of memory.") from None
        except OSError as error:
            raise RelmarkError(f"The file could not be written: {error.strerror}.") from error


def _deliver(home_path: Path, project: Project, target: Path, format: str | None, precision: float) -> Report:
    # Imported here, so that torch stays out of the web process.
    from webapp.jobs import deliveries

    if format is None:
        deliveries.zip_model(Home(home_path), project, target)
        return Report()
    with target.open("wb") as out:
        return deliveries.export_with_predictions(Home(home_path), project, format, out, precision)
