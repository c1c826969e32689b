"""The frame around the pages: the top bar, the tabs, and which of them a person sees."""

from typing import Any

import gradio as gr

from db.users import Role, User
from webapp.home import Home
from webapp.pages import account, data, models, people, relations
from webapp.pages.wiring import Wiring
from webapp.rendering import render
from webapp.services import access

_PROJECT_IN_ADDRESS = """() => {
    const asked = new URLSearchParams(location.search).get("project") ?? localStorage.getItem("relmark-project");
    return ["", asked ?? ""];
}"""
_REMEMBER_PROJECT = "(name) => localStorage.setItem('relmark-project', name)"


def build_pages(home: Home) -> gr.Blocks:
    blocks = gr.Blocks(title="Relmark", analytics_enabled=False, fill_width=True, delete_cache=(3600, 6 * 3600))
    with blocks:
        wiring = Wiring(home)
        asked = gr.Textbox(visible=False)
        bar = gr.HTML(elem_id="top-bar", padding=False, apply_default_css=False)
        with gr.Tabs(elem_id="pages") as tabs:
            with gr.Tab("Label", id="label"):
                screen = gr.HTML(padding=False, apply_default_css=False)
            with gr.Tab("Relations", id="relations", visible=False) as relations_tab:
                relations.build(wiring, relations_tab)
            with gr.Tab("Data", id="data", visible=False) as data_tab:
                data_parts = data.build(wiring)
            with gr.Tab("Models", id="models", visible=False) as models_tab:
                models.build(wiring, models_tab)
            with gr.Tab("People", id="people", visible=False) as people_tab:
                people.build(wiring, people_tab)
            with gr.Tab("Account", id="account") as account_tab:
                account.build(wiring, account_tab)

        def open_project(user: User, name: str) -> dict[Any, Any]:
            mine = access.projects_of(home, user)
            project = next((project for project in mine if project.name == name), next(iter(mine), None))
            role = user.role_in(project.id) if project else None
            site_admin = access.is_site_admin(user)
            needs_text = (site_admin or role == Role.ADMIN) and not (project and project.pair_count)
            return {
                wiring.project: project.name if project else "",
                bar: render("top_bar", user=user, role=role, project=project, projects=mine),
                screen: render("label", project=project, site_admin=site_admin),
                tabs: gr.Tabs(selected="data" if needs_text else "label"),
                relations_tab: gr.Tab(visible=project is not None),
                data_tab: gr.Tab(visible=site_admin or role == Role.ADMIN),
                models_tab: gr.Tab(visible=role == Role.ADMIN),
                people_tab: gr.Tab(visible=site_admin),
                **data_parts.opened(home, project if role == Role.ADMIN else None, site_admin),
            }

        outputs = [wiring.project, bar, screen, tabs, relations_tab, data_tab, models_tab, people_tab]
        wiring.for_anyone_logged_in(
            blocks.load, open_project, [asked], [*outputs, *data_parts.components], js=_PROJECT_IN_ADDRESS
        ).then(None, wiring.project, js=_REMEMBER_PROJECT)
    return blocks
