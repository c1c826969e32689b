"""Runs in the web process: fires schedules, and starts and watches the worker and the training jobs.

Of several web processes on one home, one does this at a time. Another takes over when it stops.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from datetime import timedelta
from multiprocessing.process import BaseProcess
from pathlib import Path

from apscheduler.schedulers.background import BackgroundScheduler
from filelock import Timeout

from core.errors import UnavailableError
from db import runs
from db.runs import Run
from db.tables import now
from webapp.home import Home, lock_in
from webapp.services import schedules
from webapp.services.backups import back_up_if_due
from webapp.services.training import end_run

_TICK_SECONDS = 1
_STOPPED = (
    "The job was stopped before it finished, by a restart or for lack of memory or disk space. "
    "The model in use is unchanged."
)
_log = logging.getLogger(__name__)


def fail_interrupted_runs(home: Home) -> None:
    """A job holds the training lock while its run is running. If the lock is free, the job has died."""
    try:
        with home.lock("training").acquire(timeout=0), home.db.write() as connection:
            for run in runs.active(connection):
                if run.state == "running":
                    end_run(connection, run.id, "failed", _STOPPED)
    except Timeout:
        pass


class Supervisor:
    def __init__(self, home: Home, backup_every: timedelta | None = None) -> None:
        self.home, self.backup_every = home, backup_every
        self._worker: BaseProcess | None = None
        self._job: tuple[int, BaseProcess] | None = None
        self._timer = BackgroundScheduler()
        self._trouble = ""
        self._lead = lock_in(home.path, "supervisor", thread_local=False)

    def start(self) -> None:
        # A tick that comes while the last one waits for the database is dropped, which is no news.
        logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)
        self.tick()
        self._timer.add_job(self.tick, "interval", seconds=_TICK_SECONDS, misfire_grace_time=None, coalesce=True)
        if self.backup_every:
            # Whether one is due is read off the last backup, so restarts neither skip nor repeat one.
            self._timer.add_job(back_up_if_due, "interval", [self.home, self.backup_every], minutes=5)
        self._timer.start()

    def stop(self) -> None:
        self._timer.shutdown()
        for process in (self._worker, self._job and self._job[1]):
            if process:
                process.kill()
                process.join()
        self._job = None
        if self._lead.is_locked:
            fail_interrupted_runs(self.home)
            self._lead.release()

    def tick(self) -> None:
        try:
            if not self._lead.is_locked:
                self._lead.acquire(timeout=0)
            self._tick()
            self._trouble = ""
        except Timeout:
            pass
        except UnavailableError as error:
            # A full disk fails every tick until it is freed.
            if str(error) != self._trouble:
                _log.error("%s", error)
            self._trouble = str(error)

    def _tick(self) -> None:
        if self._worker is None or not self._worker.is_alive():
            self._worker = self._spawn(None)
        schedules.fire_due(self.home, now())
        with self.home.db.read() as connection:
            active = runs.active(connection)
        if self._job:
            self._watch(*self._job)
        elif any(run.state == "running" for run in active):
            fail_interrupted_runs(self.home)
        elif active:
            self._job = active[0].id, self._spawn(active[0])

    def _watch(self, run_id: int, process: BaseProcess) -> None:
        if process.is_alive():
            with self.home.db.read() as connection:
                run = runs.get(connection, run_id)
            if run and run.state == "cancelled":
                process.kill()
            return
        self._job = None
        if process.exitcode:
            with self.home.db.write() as connection:
                end_run(connection, run_id, "failed", _STOPPED)

    def _spawn(self, run: Run | None) -> BaseProcess:
        context = multiprocessing.get_context("spawn")
        process = context.Process(target=_child, args=(self.home.path, run), daemon=True)
        process.start()
        return process


def _child(home_path: Path, run: Run | None) -> None:
    """The worker or, given a run, a training job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(15 if run else 5)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Imported here, so that torch stays out of the web process.
    from webapp.jobs import train, worker

    if run:
        try:
            train.train(Home(home_path), run)
        except UnavailableError as error:
            sys.exit(f"Run {run.id} stopped. {error}")
    else:
        worker.work(Home(home_path))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
