"""Asking for training runs, and following them."""

from sqlalchemy import Connection

from core.errors import NotFoundError, RelmarkError
from db import labels, projects, runs
from db.runs import Run, State
from db.tables import now
from webapp.home import Home


def enqueue(connection: Connection, project_id: int, trigger: str) -> Run | None:
    """A project has one run at a time."""
    if runs.active_in(connection, project_id):
        return None
    last_label_id = labels.last_id(connection, project_id)
    return runs.create(
        connection,
        project_id,
        trigger=trigger,
        state="queued",
        message="Waiting to start",
        last_label_id=last_label_id,
    )


def request_run(home: Home, project_id: int, trigger: str) -> Run:
    with home.db.write() as connection:
        if not projects.get(connection, project_id).labelled_count:
            raise RelmarkError("There are no labels to train on yet. Label a few examples of a relation first.")
        run = enqueue(connection, project_id, trigger)
    if run is None:
        raise RelmarkError("This project is already training. Wait for that run, or cancel it.")
    return run


def latest_runs(home: Home, project_id: int) -> list[Run]:
    with home.db.read() as connection:
        return runs.latest(connection, project_id)


def find_run(home: Home, project_id: int, run_id: int) -> Run:
    with home.db.read() as connection:
        run = runs.get(connection, run_id)
    if run is None or run.project_id != project_id:
        raise NotFoundError(f"This project has no run {run_id}.")
    return run


def end_run(connection: Connection, run_id: int, state: State, message: str, **values: object) -> bool:
    """Returns False if the run had ended already. A job stops when it finds that its run has."""
    return runs.change(connection, run_id, log_line(message), state=state, message=message, finished_at=now(), **values)


def log_line(message: str) -> str:
    return f"{now().astimezone():%H:%M:%S}  {message}\n"


def cancel(home: Home, project_id: int) -> None:
    with home.db.write() as connection:
        active = runs.active_in(connection, project_id)
        if not active:
            raise RelmarkError("No run is going on.")
        end_run(connection, active.id, "cancelled", "Cancelled")


def set_shots(home: Home, project_id: int, shots: int | None) -> None:
    if shots is not None and not 2 <= shots <= 100_000:
        raise RelmarkError("Labels per relation must be between 2 and 100,000, or empty for the default.")
    with home.db.write() as connection:
        projects.change(connection, project_id, shots=shots)


def use_run(home: Home, project_id: int, run_id: int | None) -> None:
    """Roll back or forward to a run's model or, with None, go on without a few-shot model."""
    with home.lock("models"):
        if run_id is not None and not has_model(home, find_run(home, project_id, run_id)):
            raise RelmarkError("That run has no model, or its model has been pruned.")
        with home.db.write() as connection:
            projects.revise(connection, project_id, live_run_id=run_id)


def has_model(home: Home, run: Run) -> bool:
    return run.state == "done" and home.model_folder(run.id).exists()
