"""The frame around the pages: the top bar, the tabs, and which of them a person sees."""

from typing import Any

import gradio as gr

from db.users import Role, User
from webapp.home import Home
from webapp.pages import account, batch, browse, dashboard, data, models, people, relations, team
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
    needs: dict[gr.Tab, Role] = {}

    def tab_for(role: Role, title: str) -> gr.Tab:
        tab = gr.Tab(title, id=title, visible=False)
        needs[tab] = role
        return tab

    with blocks:
        wiring, asked = Wiring(home), gr.Textbox(visible=False)
        bar = gr.HTML(elem_id="top-bar", apply_default_css=False)
        with gr.Tabs(elem_id="pages") as tabs:
            with gr.Tab("Label", id="Label"):
                labelling = gr.HTML(apply_default_css=False)
            with tab_for(Role.ANNOTATOR, "Batch") as tab:
                batch.build(wiring, tab)
            with tab_for(Role.ANNOTATOR, "Relations") as tab:
                relations.build(wiring, tab)
            with tab_for(Role.REVIEWER, "Review"):
                reviewing = gr.HTML(apply_default_css=False)
            with tab_for(Role.REVIEWER, "Browse") as tab:
                browse.build(wiring, tab)
            with tab_for(Role.REVIEWER, "Dashboard") as tab:
                dashboard.build(wiring, tab)
            with tab_for(Role.ADMIN, "Data") as data_tab:
                data_page = data.build(wiring)
            with tab_for(Role.ADMIN, "Models") as tab:
                models.build(wiring, tab)
            with tab_for(Role.ADMIN, "Team") as tab:
                team.build(wiring, tab)
            with tab_for(Role.ADMIN, "People") as people_tab:
                people.build(wiring, people_tab)
            with gr.Tab("Account", id="Account") as tab:
                account.build(wiring, tab)

        def open_project(user: User, name: str) -> dict[Any, Any]:
            mine = access.projects_of(home, user)
            project = next((project for project in mine if project.name == name), next(iter(mine), None))
            role = (user.role_in(project.id) if project else None) or 0
            site_admin = access.is_site_admin(user)
            visible = {tab: role >= needed for tab, needed in needs.items()}
            visible |= {data_tab: site_admin or visible[data_tab], people_tab: site_admin}
            return {
                wiring.project: project.name if project else "",
                bar: render("top_bar", user=user, role=role, project=project, projects=mine),
                labelling: render("screen", project=project, site_admin=site_admin, review=False),
                reviewing: render("screen", project=project, review=True) if role >= Role.REVIEWER else "",
                tabs: gr.Tabs(
                    selected="Data" if visible[data_tab] and not (project and project.pair_count) else "Label"
                ),
                **{tab: gr.Tab(visible=shown) for tab, shown in visible.items()},
                **data_page.opened(home, project if role == Role.ADMIN else None, site_admin),
            }

        outputs = [wiring.project, bar, labelling, reviewing, tabs, *needs, *vars(data_page).values()]
        opened = wiring.for_anyone_logged_in(blocks.load, open_project, [asked], outputs, js=_PROJECT_IN_ADDRESS)
        opened.then(None, wiring.project, js=_REMEMBER_PROJECT)
    return blocks
