"""The Data page: projects, uploads and downloads."""

from dataclasses import dataclass
from typing import Any

import gradio as gr

from core.formats.writing import EXPORT_FORMATS
from db.projects import Project
from db.users import Role, User
from webapp.home import Home
from webapp.pages import upload
from webapp.pages.wiring import Wiring, clickable_rows, ticker
from webapp.rendering import render
from webapp.services import projects
from webapp.services.access import Member

_OPEN_PROJECT = "(name) => { location.href = `?${new URLSearchParams({project: name})}`; }"


@dataclass(frozen=True)
class DataPage:
    """The parts that depend on who has opened which project."""

    status: gr.HTML
    uploading: gr.Column
    downloading: gr.Column
    download: gr.HTML
    deleting: gr.Accordion
    creating: gr.Column
    deleted: gr.HTML

    def opened(self, home: Home, project: Project | None, site_admin: bool) -> dict[Any, Any]:
        return {
            self.status: _status(home, project) if project else "",
            self.uploading: gr.Column(visible=project is not None),
            self.downloading: gr.Column(visible=project is not None),
            self.download: render("download", project=project, formats=EXPORT_FORMATS) if project else "",
            self.deleting: gr.Accordion(visible=site_admin and project is not None),
            self.creating: gr.Column(visible=site_admin),
            self.deleted: render("deleted", projects=projects.deleted(home) if site_admin else ()),
        }


def _status(home: Home, project: Project) -> str:
    return render("data_status", overview=projects.overview(home, project.id))


def build(wiring: Wiring) -> DataPage:
    status, tick = gr.HTML(), ticker()
    with gr.Row(equal_height=False):
        with gr.Column(scale=3, visible=False, elem_classes="sheet") as uploading:
            upload.build(wiring)
        with gr.Column(scale=2):
            with gr.Column(visible=False, elem_classes="sheet") as downloading:
                download = gr.HTML()
            with gr.Column(visible=False, elem_classes=["sheet", "narrow"]) as creating:
                gr.HTML(render("heading", title="New project", hint="A corpus with its relations, people and models."))
                name = gr.Textbox(label="Project name", max_lines=1)
                create = gr.Button("Create project")
                deleted = clickable_rows()
            with gr.Accordion("Delete this project", open=False, visible=False) as deleting:
                confirmation = gr.Textbox(label="Its name, to confirm", info="It can be restored here.", max_lines=1)
                delete = gr.Button("Delete project", variant="stop")
    opening = gr.Textbox(visible=False)

    def show_status(member: Member) -> str:
        return _status(member.home, member.project)

    def create_project(admin: User, name: str) -> str:
        return projects.create(wiring.home, name or "").name

    def delete_project(admin: User, name: str, typed: str) -> str:
        projects.delete(wiring.home, projects.find(wiring.home, name), typed or "")
        return ""

    def restore_project(admin: User, row: list[int]) -> str:
        return projects.restore(wiring.home, row[0]).name

    wiring.for_member(Role.ADMIN, tick.change, show_status, [], [status])
    for change in (
        wiring.for_site_admin([create.click, name.submit], create_project, [name], [opening]),
        wiring.for_site_admin(delete.click, delete_project, [wiring.project, confirmation], [opening]),
        wiring.for_site_admin(deleted.click, restore_project, [], [opening], with_row=True),
    ):
        change.success(None, opening, js=_OPEN_PROJECT)
    return DataPage(status, uploading, downloading, download, deleting, creating, deleted)
