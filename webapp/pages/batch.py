"""The Batch page: twenty confident suggestions of one relation, accepted at once."""

import json
from typing import Any

import gradio as gr

from core.errors import RelmarkError
from db.users import Role
from webapp.pages.wiring import Wiring, confirm, server_filled_dropdown
from webapp.rendering import render
from webapp.services import relations, studio
from webapp.services.access import Member
from webapp.services.card_json import Json

_READ_TICKS = """(project, listed, _) => [
    project, listed, JSON.stringify([...document.querySelectorAll("#batch input:checked")].map((box) => +box.value))
]"""


def build(wiring: Wiring, tab: gr.Tab) -> None:
    listed, ticks = gr.State(None), gr.Textbox(visible=False)
    with gr.Row(equal_height=False):
        with gr.Column(scale=1, min_width=280, elem_classes=["sheet", "sticky"]):
            gr.HTML(render("heading", title="Accept many at once", hint="Untick the wrong ones, and accept the rest."))
            relation = server_filled_dropdown(label="Relation")
            accept = gr.Button("Accept the ticked", variant="primary", interactive=False)
        with gr.Column(scale=3, min_width=420):
            cards = gr.HTML(elem_id="batch")

    def choices(member: Member) -> list[Any]:
        offered = [(stored.name, stored.id) for stored in relations.every(member) if stored.state == "offered"]
        return [gr.Dropdown(offered, value=None), None, render("batch", relation=None), gr.Button(interactive=False)]

    def show(member: Member, relation_id: int) -> list[Any]:
        stored = next((stored for stored in relations.every(member) if stored.id == relation_id), None)
        found = studio.confident(member, relation_id) if stored else []
        page = render("batch", relation=stored and stored.relation, cards=found)
        return [(relation_id, found), page, gr.Button(interactive=bool(found))]

    def accept_ticked(member: Member, shown: tuple[int, list[Json]] | None, ticked: str) -> list[Any]:
        if shown is None:
            raise RelmarkError("This list has expired. Choose the relation again.")
        confirm(f"Pairs labelled: {studio.accept(member, *shown, json.loads(ticked))}.")
        return show(member, shown[0])

    role, outputs = Role.ANNOTATOR, [listed, cards, accept]
    wiring.for_member(role, tab.select, choices, [], [relation, *outputs])
    wiring.for_member(role, relation.select, show, [relation], outputs)
    wiring.for_member(role, accept.click, accept_ticked, [listed, ticks], outputs, js=_READ_TICKS)
