"""The Relations page, whose studio shows a description's best matches while it is typed."""

from typing import Any

import gradio as gr

from core.corpus import Relation
from core.errors import RelmarkError
from db.relations import StoredRelation
from db.users import Role
from webapp.pages.wiring import Wiring, clickable_rows, confirm, server_filled_dropdown
from webapp.rendering import render
from webapp.services import relations, studio
from webapp.services.access import Member
from webapp.services.relations import Mark

_CHANGE_OF_STATE = {"offered": "Archive", "proposed": "Approve", "archived": "Restore"}


def build(wiring: Wiring, tab: gr.Tab) -> None:
    editing, marks = gr.Number(0, precision=0, visible=False), gr.State([])
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=320, elem_classes="sheet"):
            heading = gr.HTML(render("relation_form", stored=None))
            name = gr.Textbox(label="Name", placeholder="studied at", max_lines=1)
            description = gr.Textbox(
                label="Description",
                placeholder="the person was a student at the school or university",
                info="One sentence that names the head first and the tail last.",
                lines=2,
            )
            symmetric = gr.Checkbox(label="Reads the same both ways, like “married to”")
            new_meaning = gr.Checkbox(
                label="The meaning has changed: reopen the answers that this affects", visible=False
            )
            with gr.Accordion("Entity types and other names", open=False):
                head_types = gr.Textbox(label="Head types", placeholder="PER", info="Separated by commas.")
                tail_types = gr.Textbox(label="Tail types", placeholder="ORG")
                aliases = gr.Textbox(label="Other names", placeholder="graduated from, alumnus of")
            with gr.Row():
                save = gr.Button("Add relation", variant="primary", min_width=120)
                change_state = gr.Button("Archive", visible=False, min_width=90)
                reject = gr.Button("Reject", visible=False, min_width=90)
                cancel = gr.Button("Clear", min_width=90)
            with gr.Accordion("Merge into another relation", open=False, visible=False) as merging:
                target = server_filled_dropdown(label="Give its labels to")
                swap = gr.Checkbox(label="Swap head and tail")
                merge = gr.Button("Merge")
        with gr.Column(scale=3, min_width=420):
            matches, table = clickable_rows(), clickable_rows()

    fields: list[Any] = [name, description, symmetric, head_types, tail_types, aliases]
    form = [editing, marks, heading, *fields, new_meaning, save, change_state, reject, merging, target, matches]

    def listing(member: Member) -> str:
        return render("relations", relations=relations.listed(member))

    def show_matches(member: Member, relation_id: int, marked: list[Mark], *values: Any) -> str:
        draft = _relation(*values)
        if len(draft.name.strip() + draft.description.strip()) < 3:
            return ""
        try:
            draft = _relation(draft.name.strip() or "relation", *values[1:])
            cards, close = studio.matches(member, draft, relation_id or None, marked)
        except RelmarkError as error:
            return render("problem", problem=error)
        return render("matches", draft=draft, cards=cards, close=close, marks=marked)

    def add_mark(member: Member, row: list[int], relation_id: int, marked: list[Mark], *values: Any) -> list[Any]:
        marked = [*marked, Mark(row[0], bool(row[1]), bool(row[2]))]
        return [marked, show_matches(member, relation_id, marked, *values)]

    def fill_form(member: Member, row: list[int]) -> list[Any]:
        every = relations.every(member)
        stored = next((stored for stored in every if stored.id == row[0]), None)
        may_merge = member.role >= Role.REVIEWER
        return _form(stored, [other for other in every if may_merge and other != stored and other.state == "offered"])

    def clear_form(member: Member) -> list[Any]:
        return [listing(member), *_form(None, [])]

    def store(member: Member, relation_id: int, marked: list[Mark], redefined: bool, *values: Any) -> list[Any]:
        relation, proposed = _relation(*values), False
        if relation_id:
            relations.edit(member, relation_id, relation, redefined, marked)
        else:
            proposed = relations.add(member, relation, marked).state == "proposed"
        confirm(f"“{relation.name.strip()}” " + ("waits for an admin's approval." if proposed else "is saved."))
        return clear_form(member)

    def toggle_state(member: Member, relation_id: int) -> list[Any]:
        offered = any(s.state == "offered" for s in relations.every(member) if s.id == relation_id)
        relations.set_state(member, relation_id, "archived" if offered else "offered")
        return clear_form(member)

    def reject_proposal(member: Member, relation_id: int) -> list[Any]:
        relations.set_state(member, relation_id, "archived")
        return clear_form(member)

    def merge_into(member: Member, relation_id: int, target_id: int, swapped: bool) -> list[Any]:
        relations.merge(member, relation_id, target_id, swapped)
        return clear_form(member)

    role, typed = Role.ANNOTATOR, [field.change for field in fields]
    wiring.for_member(role, tab.select, listing, [], [table])
    wiring.for_member(role, typed, show_matches, [editing, marks, *fields], [matches], trigger_mode="always_last")
    wiring.for_member(role, matches.click, add_mark, [editing, marks, *fields], [marks, matches], with_row=True)
    wiring.for_member(role, table.click, fill_form, [], form, with_row=True)
    wiring.for_member(role, cancel.click, clear_form, [], [table, *form])
    wiring.for_member(
        role, [save.click, description.submit], store, [editing, marks, new_meaning, *fields], [table, *form]
    )
    wiring.for_member(role, change_state.click, toggle_state, [editing], [table, *form])
    wiring.for_member(role, reject.click, reject_proposal, [editing], [table, *form])
    wiring.for_member(Role.REVIEWER, merge.click, merge_into, [editing, target, swap], [table, *form])


def _relation(name: str | None, description: str | None, symmetric: bool, *lists: str | None) -> Relation:
    return Relation(name or "", description or "", symmetric, *(tuple((text or "").split(",")) for text in lists))


def _form(stored: StoredRelation | None, others: list[StoredRelation]) -> list[Any]:
    relation, editing = stored.relation if stored else Relation(""), stored is not None
    return [
        stored.id if stored else 0,
        [],
        render("relation_form", stored=stored),
        relation.name,
        relation.description,
        relation.symmetric,
        *(", ".join(names) for names in (relation.head_types, relation.tail_types, relation.aliases)),
        gr.Checkbox(False, visible=editing),
        gr.Button("Save changes" if editing else "Add relation"),
        gr.Button(_CHANGE_OF_STATE[stored.state if stored else "offered"], visible=editing),
        gr.Button(visible=stored is not None and stored.state == "proposed"),
        gr.Accordion(visible=bool(others)),
        gr.Dropdown([(other.name, other.id) for other in others], value=None),
        "",
    ]
