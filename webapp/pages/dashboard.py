"""The Dashboard page."""

from bisect import bisect_left
from collections import Counter
from datetime import datetime

import gradio as gr

from core.errors import RelmarkError
from db.users import Role
from webapp.pages import charts
from webapp.pages.wiring import Wiring
from webapp.rendering import moment, render
from webapp.services import asking, relations, statistics, training
from webapp.services.access import Member

_MOST_CONFUSED = 10
_DAYS_SHOWN = 14


def build(wiring: Wiring, tab: gr.Tab) -> None:
    quality, work = gr.HTML(), gr.HTML()
    # A trigger's handlers run in turn, and the estimates take seconds in a large project.
    wiring.for_member(Role.REVIEWER, tab.select, _work, [], [quality, work])
    wiring.for_member(Role.REVIEWER, tab.select, _quality, [], [quality])


def _quality(member: Member) -> str:
    try:
        quality = asking.ask(member.home, member.project.id, "quality")
    except RelmarkError as error:
        return render("problem", problem=error)
    curve = [(labels, 100 * f1) for labels, f1 in quality["curve"]]
    runs = [run for run in reversed(training.latest_runs(member.home, member.project.id)) if run.state == "done"]
    by_run = [(f"Run {run.id}, {moment(run.created_at)}", round(100 * run.result["f1"])) for run in runs[-8:]]
    return render("quality", **quality, chart=charts.line(curve, 0, curve[-1][0] if curve else 0, 100), by_run=by_run)


def _by_day(times: list[datetime]) -> list[tuple[str, int]]:
    """The last days with answers. The times are sorted, so a search finds where each day starts."""
    days: list[tuple[str, int]] = []
    end = len(times)
    while end and len(days) < _DAYS_SHOWN:
        day = times[end - 1].astimezone().date()
        start = bisect_left(times, day, hi=end, key=lambda time: time.astimezone().date())
        days.insert(0, (f"{day:%d %b %Y}", end - start))
        end = start
    return days


def _work(member: Member) -> tuple[str, str]:
    found = statistics.of_project(member)
    times: list[datetime] = sorted(found.times)
    answers = [(time.timestamp(), count) for count, time in enumerate(times, 1)]
    involved: Counter[str] = Counter()
    for names, count in found.confusion.items():
        involved.update(dict.fromkeys(names, count))
    return render("heading", title="Quality of the suggestions", hint="Measuring…"), render(
        "dashboard",
        project=member.project,
        statistics=found,
        progress=charts.line(answers, moment(times[0]), moment(times[-1])) if times else None,
        by_day=_by_day(times),
        by_relation=[(stored.name, count) for stored, count in relations.listed(member) if stored.state == "offered"],
        confused=[name for name, _ in involved.most_common(_MOST_CONFUSED)],
    )
