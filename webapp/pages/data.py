"""The Data page: projects, uploads and downloads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr

from core.errors import RelmarkError
from core.formats.reading import read
from core.formats.relations import read_relations
from core.formats.writing import EXPORT_FORMATS
from db.projects import Project
from db.users import Role, User
from webapp.home import Home
from webapp.pages.uploads import uploaded_files
from webapp.pages.wiring import Wiring, ticker
from webapp.rendering import render
from webapp.services import importing, projects
from webapp.services.access import Member

_OPEN_PROJECT = "(name) => { location.search = new URLSearchParams({project: name}); }"


@dataclass(frozen=True)
class DataPage:
    """The parts that depend on who has opened which project."""

    of_project: gr.Column
    new_project: gr.Column
    status: gr.HTML
    download: gr.HTML

    @property
    def components(self) -> list[Any]:
        return [self.of_project, self.new_project, self.status, self.download]

    def opened(self, home: Home, project: Project | None, may_create: bool) -> dict[Any, Any]:
        return {
            self.of_project: gr.Column(visible=project is not None),
            self.new_project: gr.Column(visible=may_create),
            self.status: _status(home, project) if project else "",
            self.download: render("download", project=project, formats=EXPORT_FORMATS) if project else "",
        }


def _status(home: Home, project: Project) -> str:
    return render("data_status", overview=projects.overview(home, project.id))


def build(wiring: Wiring) -> DataPage:
    with gr.Column(visible=False) as of_project:
        status = gr.HTML(padding=False)
        tick = ticker()
        with gr.Row(equal_height=False):
            with gr.Column(scale=3, elem_classes="sheet"):
                gr.HTML(render("upload"), padding=False)
                with gr.Row():
                    corpus = uploaded_files("Text or labelled data", elem_id="corpus-files")
                    described = uploaded_files("Relations file (optional)", elem_id="relations-file")
                without_labels = gr.Checkbox(label="Leave out the labels in these files")
                start = gr.Button("Import", variant="primary")
                report = gr.HTML(padding=False, min_height=8)
            with gr.Column(scale=2, elem_classes="sheet"):
                download = gr.HTML(padding=False)
    with gr.Column(visible=False, elem_classes=["sheet", "narrow"]) as new_project:
        gr.HTML(render("new_project"), padding=False)
        name = gr.Textbox(label="Project name", max_lines=1)
        create = gr.Button("Create project")

    def show_status(member: Member) -> str:
        return _status(member.home, member.project)

    def create_project(user: User, name: str) -> str:
        return projects.create(wiring.home, name or "").name

    def import_files(
        member: Member, files: list[str] | None, relation_files: list[str] | None, bare: bool
    ) -> list[Any]:
        if not files and not relation_files:
            raise RelmarkError("Choose a file to import first.")
        bar, paths = gr.Progress(), [Path(file) for file in files or ()]
        try:
            result = importing.import_corpus(
                member.home,
                member.project.name,
                lambda report: read(paths, report) if paths else (),
                [relation for file in relation_files or () for relation in read_relations(Path(file))],
                not bare,
                lambda done, message, loss=None: bar(done, message),
            )
        except RelmarkError as error:
            return [render("import_report", problem=str(error), lines=()), gr.skip(), gr.skip(), gr.skip()]
        return [render("import_report", problem=None, lines=result.lines()), None, None, show_status(member)]

    wiring.for_member(Role.ADMIN, tick.change, show_status, [], [status])
    wiring.for_site_admin([create.click, name.submit], create_project, [name], [name]).success(
        None, name, js=_OPEN_PROJECT
    )
    wiring.for_member(
        Role.ADMIN,
        start.click,
        import_files,
        [corpus, described, without_labels],
        [report, corpus, described, status],
        show_progress="full",
        show_progress_on=[corpus],
    )
    return DataPage(of_project, new_project, status, download)
