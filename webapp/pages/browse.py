"""The Browse page: find pairs, and correct them in place."""

from typing import Any
from uuid import uuid4

import gradio as gr

from core.errors import RelmarkError
from db.browsing import Filters
from db.users import Role
from webapp.pages.wiring import Wiring, clickable_rows, confirm, server_filled_dropdown
from webapp.rendering import render
from webapp.services import answers, browsing, relations
from webapp.services.access import Member

_STATES = [
    ("Any", "any"),
    ("Labelled", "labelled"),
    ("Labelled “no relation”", "unrelated"),
    ("Unlabelled", "unlabelled"),
    ("Waiting for a second answer", "overlap"),
    ("Waiting for review", "review"),
    ("Probably wrong", "suspect"),
]
_CONFIDENCES = {"Any": (0, 1), "Under 20%": (0, 0.2), "Under 50%": (0, 0.5), "Over 50%": (0.5, 1), "Over 90%": (0.9, 1)}


def build(wiring: Wiring, tab: gr.Tab) -> None:
    page, chosen = gr.Number(0, precision=0, visible=False), gr.Number(0, precision=0, visible=False)
    with gr.Column(elem_classes="sheet"), gr.Row():
        text = gr.Textbox(label="Text", placeholder="Search, then Enter", max_lines=1, scale=2)
        relation = server_filled_dropdown(label="Has relation")
        person = server_filled_dropdown(label="Person")
        state = gr.Dropdown(_STATES, value="any", label="State")
        confidence = gr.Dropdown(list(_CONFIDENCES), value="Any", label="Model's confidence")
    with gr.Row(equal_height=False):
        with gr.Column(scale=5, min_width=420):
            results = clickable_rows()
            with gr.Row():
                earlier, later = gr.Button("Previous", visible=False), gr.Button("Next", visible=False)
        with gr.Column(scale=2, min_width=300, visible=False, elem_classes=["sheet", "sticky"]) as editor:
            shown = gr.HTML()
            answer = server_filled_dropdown(label="Relations", info="None chosen is “no relation”.", multiselect=True)
            save = gr.Button("Save as reviewed", variant="primary")

    filters, listing = [text, relation, person, state, confidence], [page, results, earlier, later, editor]

    def show(member: Member, number: int, words: str, relation_id: int, name: str, kind: Any, sure: str) -> list[Any]:
        wanted = Filters(
            words or "", relation_id or None, name or "", "any" if kind == "suspect" else kind, _CONFIDENCES[sure]
        )
        rows, more = browsing.page(member, wanted, max(number, 0), probably_wrong=kind == "suspect")
        buttons = gr.Button(visible=number > 0), gr.Button(visible=more)
        return [number, render("browse", rows=rows), *buttons, gr.Column(visible=False)]

    def first_page(member: Member, *values: Any) -> list[Any]:
        return show(member, 0, *values)

    def next_page(member: Member, number: int, *values: Any) -> list[Any]:
        return show(member, number + 1, *values)

    def previous_page(member: Member, number: int, *values: Any) -> list[Any]:
        return show(member, number - 1, *values)

    def choices(member: Member, relation_id: int, name: str) -> list[Any]:
        named = [("Any", 0), *((stored.name, stored.id) for stored in relations.every(member))]
        people = [("Anyone", ""), *((known, known) for known in browsing.annotators(member))]
        return [gr.Dropdown(named, value=relation_id or 0), gr.Dropdown(people, value=name or "")]

    def open_editor(member: Member, row: list[int]) -> list[Any]:
        card = browsing.page(member, Filters(among=row[:1]))[0][0]
        head, tail = card["head"]["text"], card["tail"]["text"]
        given = [f"{one['id']} {int(one['reversed'] and not one['symmetric'])}" for one in card["final"] or ()]
        options = [
            (
                f"{tail} — {stored.name} → {head}" if reverse else f"{head} — {stored.name} → {tail}",
                f"{stored.id} {reverse}",
            )
            for stored in relations.every(member)
            for reverse in range(1 if stored.relation.symmetric else 2)
            if stored.state == "offered" or f"{stored.id} {reverse}" in given
        ]
        return [card["id"], gr.Column(visible=True), render("correction", card=card), gr.Dropdown(options, value=given)]

    def correct(member: Member, pair_id: int, picked: list[str], number: int, *values: Any) -> list[Any]:
        try:
            said = [answers.Chosen(int(relation_id), way == "1") for relation_id, way in map(str.split, picked or ())]
        except ValueError:
            raise RelmarkError("Choose relations from the list.") from None
        # With a key it is stored even if it repeats an earlier review, which settles any flag raised since.
        review = answers.Submission(pair_id, relations=said, key=uuid4().hex, review=True)
        for fault in filter(None, answers.save(member, [review])):
            raise fault
        confirm("The correction is saved.")
        return show(member, number, *values)

    role, changes = (
        Role.REVIEWER,
        [text.submit, *(dropdown.select for dropdown in (relation, person, state, confidence))],
    )
    wiring.for_member(role, tab.select, choices, [relation, person], [relation, person])
    wiring.for_member(role, [tab.select, *changes], first_page, filters, listing, trigger_mode="always_last")
    wiring.for_member(role, later.click, next_page, [page, *filters], listing)
    wiring.for_member(role, earlier.click, previous_page, [page, *filters], listing)
    wiring.for_member(role, results.click, open_editor, [], [chosen, editor, shown, answer], with_row=True)
    wiring.for_member(role, save.click, correct, [chosen, answer, page, *filters], listing)
