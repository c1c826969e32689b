"""Training runs and their schedules."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, delete, insert, select, update

from db.records import fetch, fetch_one
from db.tables import runs, schedules

State = Literal["queued", "running", "done", "failed", "cancelled"]
ACTIVE: tuple[State, ...] = ("queued", "running")
ScheduleKind = Literal["interval", "daily", "labels"]


@dataclass(frozen=True)
class Run:
    id: int
    project_id: int
    trigger: str
    state: State
    progress: float
    message: str
    losses: list[float]
    log: str
    result: Any
    last_label_id: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


@dataclass(frozen=True)
class Schedule:
    project_id: int
    kind: ScheduleKind
    amount: int
    timezone: str
    due_at: datetime | None = None


def create(connection: Connection, project_id: int, **values: Any) -> Run:
    return fetch(connection, Run, insert(runs).values(project_id=project_id, **values).returning(runs))[0]


def get(connection: Connection, run_id: int) -> Run | None:
    return fetch_one(connection, Run, select(runs).where(runs.c.id == run_id))


def latest(connection: Connection, project_id: int, limit: int = 50) -> list[Run]:
    query = select(runs).where(runs.c.project_id == project_id).order_by(runs.c.id.desc()).limit(limit)
    return fetch(connection, Run, query)


def active(connection: Connection) -> list[Run]:
    return fetch(connection, Run, select(runs).where(runs.c.state.in_(ACTIVE)).order_by(runs.c.id))


def active_in(connection: Connection, project_id: int) -> Run | None:
    return next((run for run in active(connection) if run.project_id == project_id), None)


def change(connection: Connection, run_id: int, log: str = "", **values: Any) -> bool:
    """Change a run that has not ended, adding to its log. Returns whether there was one."""
    statement = update(runs).where(runs.c.id == run_id, runs.c.state.in_(ACTIVE))
    return connection.execute(statement.values(log=runs.c.log + log, **values)).rowcount > 0


def all_schedules(connection: Connection) -> list[Schedule]:
    return fetch(connection, Schedule, select(schedules))


def schedule_of(connection: Connection, project_id: int) -> Schedule | None:
    return fetch_one(connection, Schedule, select(schedules).where(schedules.c.project_id == project_id))


def set_schedule(connection: Connection, project_id: int, schedule: Schedule | None) -> None:
    connection.execute(delete(schedules).where(schedules.c.project_id == project_id))
    if schedule:
        connection.execute(insert(schedules).values(asdict(schedule)))
