"""When to retrain. A schedule and its next due time live in the database, so a restart loses neither."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection
from tzlocal import get_localzone_name

from core.errors import RelmarkError
from db import labels, projects, runs
from db.runs import Schedule, ScheduleKind
from db.tables import now
from webapp.home import Home
from webapp.services import training

_LIMITS: dict[ScheduleKind, tuple[range, str]] = {
    "interval": (range(1, 525_601), "The interval must be between a minute and a year."),
    "daily": (range(24 * 60), "The time of day must be between 00:00 and 23:59."),
    "labels": (range(1, 10_000_001), "The number of new labels must be between 1 and 10,000,000."),
}


def next_due(schedule: Schedule, after: datetime) -> datetime | None:
    if schedule.kind == "interval":
        return after + timedelta(minutes=schedule.amount)
    if schedule.kind == "labels":
        return None
    # Each date gives one moment, also where the clocks change and an hour is repeated or left out.
    zone, clock = ZoneInfo(schedule.timezone), time(*divmod(schedule.amount, 60))
    dates = (after.astimezone(zone).date() + timedelta(days=days) for days in range(3))
    return next(due for date in dates if (due := datetime.combine(date, clock, zone).astimezone(UTC)) > after)


def schedule_of(home: Home, project_id: int) -> Schedule | None:
    with home.db.read() as connection:
        return runs.schedule_of(connection, project_id)


def set_schedule(home: Home, project_id: int, kind: ScheduleKind | None, amount: int = 0) -> None:
    """`amount` is minutes between runs, minutes after the server's midnight, or new labels."""
    schedule = None
    if kind is not None:
        allowed, complaint = _LIMITS[kind]
        if amount not in allowed:
            raise RelmarkError(complaint)
        schedule = Schedule(project_id, kind, amount, get_localzone_name() or "UTC")
        schedule = replace(schedule, due_at=next_due(schedule, now()))
    with home.db.write() as connection:
        runs.set_schedule(connection, project_id, schedule)


def fire_due(home: Home, moment: datetime) -> None:
    """Queue the runs that are due, once each however long the server was down. Old labels alone start none."""
    with home.db.read() as connection:
        if not any(_is_due(connection, schedule, moment) for schedule in runs.all_schedules(connection)):
            return
    with home.db.write() as connection:
        for schedule in runs.all_schedules(connection):
            if _is_due(connection, schedule, moment):
                if _new_labels(connection, schedule):
                    training.enqueue(connection, schedule.project_id, "schedule")
                runs.set_schedule(connection, schedule.project_id, replace(schedule, due_at=next_due(schedule, moment)))


def _is_due(connection: Connection, schedule: Schedule, moment: datetime) -> bool:
    busy = runs.active_in(connection, schedule.project_id)
    if busy or projects.get(connection, schedule.project_id).deleted_at:
        return False
    return schedule.due_at <= moment if schedule.due_at else _new_labels(connection, schedule) >= schedule.amount


def _new_labels(connection: Connection, schedule: Schedule) -> int:
    """Since the last run, even if it failed: a run that fails is not tried again and again."""
    last = runs.latest(connection, schedule.project_id, 1)
    return labels.answers_after(connection, schedule.project_id, last[0].last_label_id if last else 0)
