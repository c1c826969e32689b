"""The training job. The live model changes only in its last transaction, so a job that dies changes nothing."""

import os
import shutil
import traceback
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

from core.active.predictor import FewShot
from core.active.quality import ENOUGH_TO_JUDGE, f1_on, goes_live
from core.active.retrain import retrain
from core.device import has_gpu, is_out_of_memory
from core.encoder import EncoderSource
from core.errors import RelmarkError
from core.fewshot.settings import BY_PROFILE, STEPS_ON_GPU, Settings
from core.profiles import SHIPPED_BASES
from core.progress import Progress, share_of, silent
from core.zeroshot.loading import load_base
from db import projects, runs
from db.runs import Run
from db.tables import now
from webapp.home import Home
from webapp.jobs import cluster, lessons, models
from webapp.jobs.pool import Pool
from webapp.services.training import end_run, find_run, latest_runs, log_line, request_run

_KEPT_MODELS = 3
_MAX_SNAPSHOT = 50_000


def few_shot_settings(base_folder: Path) -> Settings:
    """A team's own base was chosen for their domain or language, so its encoder serves the few-shot model too."""
    shipped = base_folder.parent == SHIPPED_BASES
    settings = BY_PROFILE[base_folder.name] if shipped else Settings(load_base(base_folder).settings.encoder)
    if encoder := os.environ.get("RELMARK_FEW_SHOT_ENCODER"):
        settings = replace(settings, encoder=EncoderSource(encoder))
    return replace(settings, max_steps=STEPS_ON_GPU) if has_gpu() else settings


class _RunEndedError(Exception):
    pass


class _Recorder:
    """Writes progress to the run's row about once a second, and stops the job when the run was cancelled."""

    def __init__(self, home: Home, run_id: int, also: Progress) -> None:
        self.home, self.run_id, self.also = home, run_id, also
        self.losses: list[float] = []
        self.message, self.written_at = "", 0.0

    def __call__(self, done: float, message: str, loss: float | None = None) -> None:
        self.also(done, message, loss)
        if loss is not None:
            self.losses.append(round(loss, 3))
        if message == self.message and monotonic() - self.written_at < 1:
            return
        log = log_line(message) if message != self.message else ""
        self.message, self.written_at = message, monotonic()
        with self.home.db.write() as connection:
            if not runs.change(connection, self.run_id, log, progress=done, message=message, losses=self.losses):
                raise _RunEndedError


def train(home: Home, run: Run) -> None:
    """Carry out a queued run, unless another process has. How it ended is in its row."""
    with home.lock("training"):
        _start(home, run, silent, encode_pending=False)


def train_here(home: Home, project_id: int, progress: Progress) -> Run:
    """A new run in this process, which first does the encoding that a server's worker would."""
    with home.lock("training"):
        # A run that a stopped server left waiting is taken over.
        waiting = [run for run in latest_runs(home, project_id) if run.state == "queued"]
        run = waiting[0] if waiting else request_run(home, project_id, "command")
        _start(home, run, progress, encode_pending=True)
    return find_run(home, project_id, run.id)


def _start(home: Home, run: Run, progress: Progress, encode_pending: bool) -> None:
    if not cluster.is_used():
        return _carry_out(home, run, progress, encode_pending)
    try:
        if encode_pending:
            with home.db.read() as connection:
                project = projects.get(connection, run.project_id)
            Pool(home, project).encode_all(progress)
        progress(0, "Training on the Ray cluster")
        cluster.run(_carry_out_in, home.path, run)
    except (RelmarkError, KeyboardInterrupt) as error:
        with home.db.write() as connection:
            end_run(connection, run.id, "failed", _explained(error))


def _carry_out_in(home_path: Path, run: Run) -> None:
    _carry_out(Home(home_path), run, silent, encode_pending=False)


def _carry_out(home: Home, run: Run, progress: Progress, encode_pending: bool) -> None:
    with home.db.write() as connection:
        if not runs.change(connection, run.id, state="running", started_at=now()):
            return
    recorder = _Recorder(home, run.id, progress)
    try:
        result = _train(home, run, recorder, encode_pending)
        with home.db.write() as connection:
            ended = end_run(connection, run.id, "done", "Done", progress=1.0, losses=recorder.losses, result=result)
            if ended and result["went_live"]:
                projects.revise(connection, run.project_id, live_run_id=run.id)
    except _RunEndedError:
        pass
    except (Exception, KeyboardInterrupt) as error:
        with home.db.write() as connection:
            if not isinstance(error, RelmarkError | KeyboardInterrupt):
                runs.change(connection, run.id, traceback.format_exc())
            end_run(connection, run.id, "failed", _explained(error))
    with home.lock("models"):
        _prune_models(home, run.project_id)


def _explained(error: BaseException) -> str:
    if is_out_of_memory(error):
        return "The job ran out of memory. Lower the labels per relation, or free some memory."
    return str(error) or type(error).__name__


def _train(home: Home, run: Run, progress: Progress, encode_pending: bool) -> dict[str, Any]:
    progress(0, "Reading the labels")
    with home.db.read() as connection:
        project = projects.get(connection, run.project_id)
    pool = Pool(home, project)
    if encode_pending:
        pool.encode_all(share_of(progress, 0, 0.05))
    try:
        offered, current = models.project_predictor(home, project, pool)
    except RelmarkError:
        # A damaged model must not stand in the way of its successor.
        offered, current = models.project_predictor(home, replace(project, live_run_id=None), pool)
    snapshot = lessons.snapshot(pool, *lessons.lessons(pool, offered, pool.learnable, _MAX_SNAPSHOT))
    settings = few_shot_settings(home.base_folder(pool.project))
    trained = retrain(current.suggester, snapshot, settings, project.shots, run.id, share_of(progress, 0.05, 0.95))

    progress(0.95, "Comparing with the models in use")
    audit = lessons.judged(pool, offered)
    candidate = replace(current, few_shot=FewShot(trained.model, trained.relations, trained.weight))
    before, after = f1_on(audit, current), f1_on(audit, candidate)
    progress(0.98, "Saving")
    try:
        trained.model.save(home.model_folder(run.id))
    except OSError:
        # If it has filled the disk, even the failure can't be recorded until it is gone.
        shutil.rmtree(home.model_folder(run.id), ignore_errors=True)
        raise
    return {
        "relation_ids": [offered[number].id for number in trained.relations],
        "weight": trained.weight,
        "training_labels": trained.training_labels,
        "validation_labels": trained.validation_labels,
        "audit_pairs": len(audit.pairs),
        "judged": audit.related >= ENOUGH_TO_JUDGE,
        "f1_before": before,
        "f1": after,
        "went_live": goes_live(audit, before, after),
    }


def _prune_models(home: Home, project_id: int) -> None:
    with home.db.read() as connection:
        ended = [run for run in runs.latest(connection, project_id) if run.state not in runs.ACTIVE]
        kept = {projects.get(connection, project_id).live_run_id}
    kept.update([run.id for run in ended if run.state == "done"][:_KEPT_MODELS])
    for run in ended:
        if run.id not in kept:
            shutil.rmtree(home.model_folder(run.id), ignore_errors=True)
