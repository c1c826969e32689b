"""The Team page: guidelines, who labels what, and how the work is checked."""

from typing import Any

import gradio as gr

from db.users import Role
from webapp.pages.wiring import Wiring, confirm, server_filled_dropdown
from webapp.rendering import render
from webapp.services import browsing, relations, teamwork
from webapp.services.access import Member

_STRATEGIES = [("Mixed", "mixed"), ("Most uncertain", "margin"), ("Random", "random"), ("Only one relation", "only")]


def build(wiring: Wiring, tab: gr.Tab) -> None:
    with gr.Row(equal_height=False):
        with gr.Column(elem_classes="sheet"):
            gr.HTML(render("heading", title="Rules", hint=""))
            guidelines = gr.Textbox(
                label="Guidelines", info="Annotators see them with the G key.", lines=4, max_lines=20
            )
            strategy = gr.Radio(_STRATEGIES, label="Which cards come first")
            focus = server_filled_dropdown(label="That relation", visible=False)
            with gr.Row():
                overlap = gr.Number(label="Overlap, %", info="Pairs for several people.", min_width=130)
                people = gr.Number(label="People", info="How many answer those.", precision=0, min_width=130)
                blind = gr.Number(label="Blind, %", info="Without suggestions.", min_width=130)
            approval = gr.Checkbox(label="New relations need an admin's approval")
            save = gr.Button("Save rules", variant="primary")
        with gr.Column():
            with gr.Column(elem_classes="sheet"):
                assigned = gr.HTML()
                with gr.Row():
                    pattern = gr.Textbox("*", label="Documents", info="A name; * stands for anything.", max_lines=1)
                    assignees = server_filled_dropdown(
                        label="To", info="Leave empty to open them to all.", multiselect=True
                    )
                assign = gr.Button("Assign")
            with gr.Column(elem_classes="sheet"):
                withdrawn = gr.HTML()
                person = server_filled_dropdown(label="Whose labels")
                with gr.Row():
                    withdraw, bring_back = gr.Button("Withdraw"), gr.Button("Bring back")

    rules, lists = (
        [guidelines, strategy, focus, overlap, people, blind, approval],
        [assigned, assignees, withdrawn, person],
    )

    def show_rules(member: Member) -> list[Any]:
        project = member.project
        offered = [(stored.name, stored.id) for stored in relations.every(member) if stored.state == "offered"]
        relation = gr.Dropdown(offered, value=project.focus_relation_id, visible=project.strategy == "only")
        shares = round(100 * project.overlap_share, 2), project.overlap_people, round(100 * project.blind_share, 2)
        return [project.guidelines, project.strategy, relation, *shares, project.relations_need_approval]

    def show_focus(member: Member, chosen: str) -> gr.Dropdown:
        return gr.Dropdown(visible=chosen == "only")

    def show_lists(member: Member) -> list[Any]:
        members, annotators = teamwork.members(member), browsing.annotators(member)
        return [
            render("assigned", members=members),
            gr.Dropdown(list(members), value=[]),
            render("withdrawn", names=[name for name, is_withdrawn in annotators.items() if is_withdrawn]),
            gr.Dropdown(list(annotators), value=None),
        ]

    def save_rules(member: Member, text: str, order: str, relation_id: int, *numbers: Any) -> None:
        overlap_percent, count, blind_percent, needs_approval = (number or 0 for number in numbers)
        focused = relation_id if order == "only" else None
        shares = overlap_percent / 100, count, blind_percent / 100
        teamwork.set_rules(member, teamwork.Rules(text or "", order, focused, *shares, bool(needs_approval)))
        confirm("The rules are saved.")

    def assign_documents(member: Member, documents: str, names: list[str]) -> list[Any]:
        count = teamwork.assign(member, (documents or "").strip(), names or [])
        confirm(f"Documents {'assigned' if names else 'opened to all'}: {count:,}.")
        return show_lists(member)

    def withdraw_labels(member: Member, name: str) -> list[Any]:
        confirm(f"Pairs whose label was withdrawn: {teamwork.set_withdrawn(member, name or '', True):,}.")
        return show_lists(member)

    def bring_labels_back(member: Member, name: str) -> list[Any]:
        confirm(f"Pairs whose label is back: {teamwork.set_withdrawn(member, name or '', False):,}.")
        return show_lists(member)

    role = Role.ADMIN
    wiring.for_member(role, tab.select, show_rules, [], rules)
    wiring.for_member(role, tab.select, show_lists, [], lists)
    wiring.for_member(role, strategy.input, show_focus, [strategy], [focus])
    wiring.for_member(role, save.click, save_rules, rules)
    wiring.for_member(role, assign.click, assign_documents, [pattern, assignees], lists)
    wiring.for_member(role, withdraw.click, withdraw_labels, [person], lists)
    wiring.for_member(role, bring_back.click, bring_labels_back, [person], lists)
