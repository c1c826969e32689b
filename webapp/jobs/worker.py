"""The resident worker: it encodes descriptions and pairs and ranks the queues, apart from training."""

import logging
import time

from core.errors import RelmarkError
from db import projects
from db.projects import Project
from webapp.home import Home
from webapp.jobs.curator import Curator

_IDLE_SECONDS = 0.15
_RETRY_SECONDS = 10
_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._curators: dict[int, Curator] = {}
        self._retry_at: dict[int, float] = {}

    def step(self) -> bool:
        """A step for each project. Returns whether any had work."""
        with self.home.db.read() as connection:
            every = projects.every(connection)
        worked = [self._serve(project) for project in every if time.monotonic() >= self._retry_at.get(project.id, 0)]
        return any(worked)

    def _serve(self, project: Project) -> bool:
        try:
            if project.id not in self._curators:
                self._curators[project.id] = Curator(self.home, project)
            return self._curators[project.id].step(project)
        except Exception as error:
            # One project's trouble must not stop the others. Its state is built anew on the next try.
            _log.error("%s: %s", project.name, error, exc_info=not isinstance(error, RelmarkError | OSError))
            self._curators.pop(project.id, None)
            self._retry_at[project.id] = time.monotonic() + _RETRY_SECONDS
            with self.home.db.write() as connection:
                projects.change(connection, project.id, problem=str(error) or type(error).__name__)
            return False


def work(home: Home) -> None:
    with home.lock("worker"):
        worker = Worker(home)
        while True:
            if not worker.step():
                time.sleep(_IDLE_SECONDS)
