"""The Relations page."""

from typing import Any

import gradio as gr

from core.corpus import Relation
from db.relations import StoredRelation
from db.users import Role
from webapp.pages.wiring import Wiring, clickable_rows, confirm
from webapp.rendering import render
from webapp.services import relations
from webapp.services.access import Member


def build(wiring: Wiring, tab: gr.Tab) -> None:
    editing = gr.Number(0, precision=0, visible=False)
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=320, elem_classes="sheet"):
            heading = gr.HTML(render("relation_form", stored=None), padding=False)
            name = gr.Textbox(label="Name", placeholder="studied at", max_lines=1)
            description = gr.Textbox(
                label="Description",
                placeholder="the person was a student at the school or university",
                info="One sentence that names the head first and the tail last.",
                lines=2,
            )
            symmetric = gr.Checkbox(label="Reads the same both ways, like “married to”")
            with gr.Accordion("Entity types and other names", open=False):
                head_types = gr.Textbox(label="Head types", placeholder="PER", info="Separated by commas.")
                tail_types = gr.Textbox(label="Tail types", placeholder="ORG")
                aliases = gr.Textbox(label="Other names", placeholder="graduated from, alumnus of")
            with gr.Row():
                save = gr.Button("Add relation", variant="primary", min_width=120)
                archive = gr.Button("Archive", visible=False, min_width=90)
                cancel = gr.Button("Cancel", visible=False, min_width=90)
        with gr.Column(scale=3, min_width=420):
            table = clickable_rows()

    fields = [name, description, symmetric, head_types, tail_types, aliases]
    form = [editing, heading, *fields, save, archive, cancel]

    def listing(member: Member) -> str:
        return render("relations", relations=relations.listed(member))

    def fill_form(member: Member, relation_id: int) -> list[Any]:
        return _form(next((stored for stored, _ in relations.listed(member) if stored.id == relation_id), None))

    def clear_form(member: Member) -> list[Any]:
        return _form(None)

    def store(member: Member, relation_id: int, name: str, description: str, symmetric: bool, *lists: str) -> list[Any]:
        relation = Relation(
            name or "", description or "", symmetric, *(tuple((text or "").split(",")) for text in lists)
        )
        if relation_id:
            relations.edit(member, relation_id, relation)
        else:
            relations.add(member, relation)
        confirm(f"“{name.strip()}” is saved, and is being suggested on the next cards.")
        return [listing(member), *_form(None)]

    def toggle_archived(member: Member, relation_id: int) -> list[Any]:
        archived = any(stored.archived for stored, _ in relations.listed(member) if stored.id == relation_id)
        relations.set_archived(member, relation_id, not archived)
        return [listing(member), *_form(None)]

    role = Role.ANNOTATOR
    wiring.for_member(role, tab.select, listing, [], [table])
    wiring.for_member(role, table.click, fill_form, [], form, with_row=True)
    wiring.for_member(role, cancel.click, clear_form, [], form)
    wiring.for_member(role, [save.click, description.submit], store, [editing, *fields], [table, *form])
    wiring.for_member(role, archive.click, toggle_archived, [editing], [table, *form])


def _form(stored: StoredRelation | None) -> list[Any]:
    relation = stored.relation if stored else Relation("")
    return [
        stored.id if stored else 0,
        render("relation_form", stored=stored),
        relation.name,
        relation.description,
        relation.symmetric,
        *(", ".join(names) for names in (relation.head_types, relation.tail_types, relation.aliases)),
        gr.Button("Save changes" if stored else "Add relation"),
        gr.Button("Restore" if stored and stored.archived else "Archive", visible=stored is not None),
        gr.Button(visible=stored is not None),
    ]
