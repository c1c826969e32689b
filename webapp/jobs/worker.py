"""The resident worker: it encodes, ranks the queues and answers the web process's questions. It never trains."""

import contextlib
import logging
import time
from typing import Any

from core.errors import RelmarkError, UnavailableError
from db import projects, questions, queue
from db.projects import Project
from db.questions import Question
from webapp.home import Home
from webapp.jobs.consultant import Consultant
from webapp.jobs.curator import Curator
from webapp.jobs.pool import with_profile

_IDLE_SECONDS = 0.05
_RETRY_SECONDS = 10
_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._consultants: dict[int, Consultant] = {}
        self._retry_at: dict[int, float] = {}

    def step(self) -> bool:
        """A step for each project. Returns whether any had work."""
        with self.home.db.read() as connection:
            every, asked = projects.every(connection), questions.unanswered(connection)
            wanted = queue.projects_in_use(connection) | {question.project_id for question in asked}
        due = [project for project in every if time.monotonic() >= self._retry_at.get(project.id, 0)]
        # A large project takes seconds to load, so they are loaded one a step, starting where people are at work.
        unloaded = sorted(
            (p for p in due if p.id not in self._consultants), key=lambda p: (p.id not in wanted, p.pair_count)
        )
        worked = [
            self._serve(project, [question for question in asked if question.project_id == project.id])
            for project in [*(p for p in due if p.id in self._consultants), *unloaded[:1]]
        ]
        return any(worked) or len(unloaded) > 1

    def _serve(self, project: Project, asked: list[Question]) -> bool:
        try:
            project, consultant = with_profile(self.home, project), self._consultants.get(project.id)
            if consultant is None or consultant.curator.project.profile != project.profile:
                consultant = self._consultants[project.id] = Consultant(Curator(self.home, project))
            consultant.curator.catch_up(project)
            for question in asked:
                reply = _reply(consultant, question)
                with self.home.db.write() as connection:
                    questions.answer(connection, question.id, reply)
            return consultant.curator.step() | consultant.index_some()
        except Exception as error:
            # One project's trouble must not stop the others. Its state is built anew on the next try.
            _log.error("%s: %s", project.name, error, exc_info=not isinstance(error, RelmarkError | OSError))
            self._consultants.pop(project.id, None)
            self._retry_at[project.id] = time.monotonic() + _RETRY_SECONDS
            problem = str(error) or type(error).__name__
            with contextlib.suppress(UnavailableError), self.home.db.write() as connection:
                projects.change(connection, project.id, problem=problem)
                for question in asked:
                    questions.answer(connection, question.id, {"problem": problem})
            return False


def _reply(consultant: Consultant, question: Question) -> dict[str, Any]:
    try:
        return {"result": getattr(consultant, question.kind)(**question.body)}
    except RelmarkError as error:
        return {"problem": str(error)}


def work(home: Home) -> None:
    def activity() -> object:
        with home.db.read() as connection:
            return questions.activity(connection)

    with home.lock("worker"):
        worker = Worker(home)
        while True:
            before, look_again_at = activity(), time.monotonic() + 2
            if not worker.step():
                while activity() == before and time.monotonic() < look_again_at:
                    time.sleep(_IDLE_SECONDS)
