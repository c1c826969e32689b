"""The Models page: training runs, their schedule, and the profile."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import gradio as gr
import numpy as np

from core.errors import RelmarkError
from db.runs import ACTIVE, ScheduleKind
from db.users import Role
from webapp.pages import charts
from webapp.pages.wiring import Wiring, clickable_rows, confirm, server_filled_dropdown, ticker
from webapp.rendering import render
from webapp.services import profiles, projects, schedules, training
from webapp.services.access import Member

_KINDS = [
    ("Never", "never"),
    ("At an interval", "interval"),
    ("Daily", "daily"),
    ("After new labels", "labels"),
]
_CURVE_POINTS = 80


def build(wiring: Wiring, tab: gr.Tab) -> None:
    shown_run = gr.Number(0, precision=0, visible=False)
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=320):
            with gr.Column(elem_classes="sheet"):
                in_use = gr.HTML()
                with gr.Row():
                    retrain = gr.Button("Retrain now", variant="primary")
                    cancel = gr.Button("Cancel run", visible=False)
            with gr.Column(elem_classes="sheet"):
                planned = gr.HTML()
                kind = gr.Radio(_KINDS, value="never", label="Retrain")
                amounts = {
                    "interval": gr.Number(60, label="Minutes between runs", precision=0, visible=False),
                    "daily": gr.Textbox("02:00", label="Time of day", info="On the server's clock.", visible=False),
                    "labels": gr.Number(100, label="New labels", precision=0, visible=False),
                }
                shots = gr.Textbox(
                    label="Labels per relation (k)",
                    placeholder="automatic",
                    info="The most that a run reads. The default keeps a run short on this hardware.",
                    max_lines=1,
                )
                save = gr.Button("Save schedule")
        with gr.Column(scale=3, min_width=420):
            with gr.Column(elem_classes="sheet"):
                encoding = gr.HTML()
                with gr.Row(equal_height=True):
                    profile = server_filled_dropdown(label="Profile", container=False, scale=3)
                    change_profile = gr.Button("Change profile", scale=1)
            run_list = clickable_rows()

    status = [encoding, in_use, planned, run_list, retrain, cancel]

    def show_status(member: Member, run_id: int) -> list[Any]:
        latest = training.latest_runs(member.home, member.project.id)
        shown = next((run for run in latest if run.id == run_id), next(iter(latest), None))
        live_id = member.project.live_run_id
        live = training.find_run(member.home, member.project.id, live_id) if live_id else None
        usable = shown is not None and training.has_model(member.home, shown)
        busy = any(run.state in ACTIVE for run in latest)
        return [
            render("profile", project=member.project),
            render("model_in_use", project=member.project, live=live),
            render("schedule", schedule=schedules.schedule_of(member.home, member.project.id)),
            render(
                "runs",
                runs=latest,
                shown=shown,
                live_id=live_id,
                usable=usable,
                curve=_curve(shown.losses if shown else []),
            ),
            gr.Button(interactive=not busy),
            gr.Button(visible=busy),
        ]

    def show_run(member: Member, run_id: int) -> list[Any]:
        return [run_id, *show_status(member, run_id)]

    def click_run(member: Member, row: list[int]) -> list[Any]:
        run_id, *use = row
        if use:
            training.use_run(member.home, member.project.id, run_id if use[0] else None)
        return show_run(replace(member, project=projects.find(member.home, member.project.name)), run_id)

    def start_run(member: Member) -> list[Any]:
        training.request_run(member.home, member.project.id, member.user.name)
        return show_run(member, 0)

    def cancel_run(member: Member) -> list[Any]:
        training.cancel(member.home, member.project.id)
        return show_run(member, 0)

    def show_amount(member: Member, chosen: str) -> list[Any]:
        return [gr.update(visible=name == chosen) for name in amounts]

    def show_schedule(member: Member) -> list[Any]:
        schedule = schedules.schedule_of(member.home, member.project.id)
        updates = dict(zip(amounts, show_amount(member, schedule.kind if schedule else ""), strict=True))
        if schedule:
            clock = "{:02}:{:02}".format(*divmod(schedule.amount, 60))
            updates[schedule.kind]["value"] = clock if schedule.kind == "daily" else schedule.amount
        return [schedule.kind if schedule else "never", str(member.project.shots or ""), *updates.values()]

    def save_schedule(member: Member, chosen: ScheduleKind, k: str, minutes: int, clock: str, count: int) -> list[Any]:
        k = (k or "").strip()
        if k and not k.isdecimal():
            raise RelmarkError("Labels per relation must be a whole number, or empty for the default.")
        amount = _minutes_after_midnight(clock) if chosen == "daily" else minutes if chosen == "interval" else count
        schedules.set_schedule(member.home, member.project.id, chosen if chosen in amounts else None, amount or 0)
        training.set_shots(member.home, member.project.id, int(k) if k else None)
        confirm("The schedule is saved.")
        return show_status(member, 0)

    def show_profile(member: Member) -> gr.Dropdown:
        options = [(f"{name}: {purpose}", name) for name, purpose in profiles.available(member.home).items()]
        return gr.Dropdown(options, value=member.project.profile)

    def save_profile(member: Member, chosen: str) -> list[Any]:
        profiles.change(member.home, member.project.id, chosen)
        confirm(f"The profile is {chosen}.")
        return show_status(replace(member, project=projects.find(member.home, member.project.name)), 0)

    role = Role.ADMIN
    wiring.for_member(role, tab.select, show_profile, [], [profile])
    wiring.for_member(role, change_profile.click, save_profile, [profile], status)
    wiring.for_member(role, [tab.select, ticker().change], show_status, [shown_run], status)
    wiring.for_member(role, tab.select, show_schedule, [], [kind, shots, *amounts.values()])
    wiring.for_member(role, run_list.click, click_run, [], [shown_run, *status], with_row=True)
    wiring.for_member(role, retrain.click, start_run, [], [shown_run, *status])
    wiring.for_member(role, cancel.click, cancel_run, [], [shown_run, *status])
    wiring.for_member(role, kind.input, show_amount, [kind], list(amounts.values()))
    wiring.for_member(role, save.click, save_schedule, [kind, shots, *amounts.values()], status)


def _minutes_after_midnight(clock: str) -> int:
    try:
        parsed = datetime.strptime((clock or "").strip(), "%H:%M")
    except ValueError:
        raise RelmarkError("Give the time of day as hours and minutes, such as 02:00 or 18:30.") from None
    return 60 * parsed.hour + parsed.minute


def _curve(losses: list[float]) -> charts.Line | None:
    """Means of a few steps each: single steps are too noisy to read."""
    parts = np.array_split(losses, min(len(losses) // 3, _CURVE_POINTS)) if len(losses) > 5 else []
    return charts.line([(number, float(part.mean())) for number, part in enumerate(parts)], "step 1", len(losses))
