from datetime import UTC, datetime, timedelta

import pytest

from core.errors import RelmarkError
from db.runs import Schedule
from db.tables import now
from webapp.home import Home
from webapp.services import schedules, training


def runs_after_firing(team, moment):
    # A home opened anew stands for a restarted server.
    schedules.fire_due(Home(team.home.path), moment)
    return training.latest_runs(team.home, team.project.id)


def test_an_interval_that_passed_while_the_server_was_down_fires_once(team):
    team.import_demo(5, with_labels=True)
    schedules.set_schedule(team.home, team.project.id, "interval", 10)
    assert runs_after_firing(team, now() + timedelta(minutes=9)) == []
    assert [run.trigger for run in runs_after_firing(team, now() + timedelta(days=3))] == ["schedule"]
    assert len(runs_after_firing(team, now() + timedelta(days=4))) == 1


def test_no_run_starts_without_new_labels(team):
    schedules.set_schedule(team.home, team.project.id, "interval", 10)
    assert runs_after_firing(team, now() + timedelta(hours=1)) == []


def test_a_run_starts_after_every_n_labels(team):
    team.work()
    schedules.set_schedule(team.home, team.project.id, "labels", 3)
    counts = []
    for card in team.cards("ann", 6):
        team.answer("ann", card)
        started = runs_after_firing(team, now())
        counts.append(len(started))
        if started and started[0].state == "queued":
            training.cancel(team.home, team.project.id)
    assert counts == [0, 0, 1, 1, 1, 2]


@pytest.mark.parametrize("start", [datetime(2027, 3, 26, 12, tzinfo=UTC), datetime(2027, 10, 29, 12, tzinfo=UTC)])
def test_a_daily_run_is_due_once_a_day_when_the_clocks_change(start):
    due, days = start, []
    for _ in range(4):
        due = schedules.next_due(Schedule(1, "daily", 150, "Europe/Berlin"), due)
        days.append((due.date() - start.date()).days)
    assert days == [1, 2, 3, 4]


def test_a_senseless_schedule_is_refused(team):
    with pytest.raises(RelmarkError, match="interval"):
        schedules.set_schedule(team.home, team.project.id, "interval", 0)
