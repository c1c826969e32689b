"""The upload form of the Data page: a preview first, then the import."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from core.errors import RelmarkError
from core.formats.reading import COLUMN_ROLES, UnclearColumnsError, read, sort_out
from core.formats.relations import read_relations
from core.rawtext.entities import DEFAULT_MODEL
from db.users import Role
from webapp.pages.file_inputs import folder_button, uploaded_files
from webapp.pages.wiring import Wiring, server_filled_dropdown
from webapp.rendering import render
from webapp.services import importing, projects
from webapp.services.access import Member

_PICKED_ROLES = [
    role for role in COLUMN_ROLES if role == "text" or role == "label" or role.startswith(("head", "tail"))
]


@contextmanager
def _reader(
    member: Member, files: list[str] | None, pasted: str | None, headers: tuple[str | None, ...]
) -> Iterator[importing.Reader]:
    paths = [Path(file) for file in files or ()]
    columns = {role: header for role, header in zip(_PICKED_ROLES, headers, strict=True) if header is not None}
    with TemporaryDirectory(dir=member.home.scratch) as scratch:
        if content := (pasted or "").strip().encode(errors="replace"):
            paths.append(Path(scratch, f"pasted-{blake2b(content, digest_size=4).hexdigest()}.txt"))
            paths[-1].write_bytes(content)
        yield lambda report: read(paths, report, None, columns) if paths else ()


def build(wiring: Wiring) -> None:
    hint = "Plain text, spreadsheets, or other tools' exports, zipped or not. You see a preview first."
    gr.HTML(render("heading", title="Upload", hint=hint))
    with gr.Row():
        corpus = uploaded_files("Text or labelled data", elem_id="corpus-files")
        described = uploaded_files("Relations file (optional)", elem_id="relations-file")
    folder = folder_button("Or choose a folder", size="sm")
    pasted = gr.Textbox(label="Or paste text", lines=1, max_lines=8)
    without_labels = gr.Checkbox(label="Leave out the labels in these files")
    with gr.Accordion("Entities in raw text, test sets and annotators", open=False):
        model = gr.Textbox(
            label="Entity model", info=f"On Hugging Face, or “none”. At first {DEFAULT_MODEL}.", max_lines=1
        )
        terms = uploaded_files("Term list: a term a line, its type after a tab", elem_id="terms-file")
        annotator = gr.Textbox(
            label="Annotator", info="Whose labels these are, where the files don't say.", max_lines=1
        )
        as_test = gr.Checkbox(label="This is a test set: measure the models on it, and never train on it")
    with gr.Row(visible=False) as picker:
        columns = [
            server_filled_dropdown(label=role.replace("_", " ").capitalize(), min_width=140) for role in _PICKED_ROLES
        ]
    outcome = gr.HTML()
    start = gr.Button("Import", variant="primary")
    report = gr.HTML()

    def preview(member: Member, files: list[str], text: str, *headers: str | None) -> dict[Any, Any]:
        try:
            with _reader(member, files, text, headers) as reader:
                survey = importing.survey(reader)
        except UnclearColumnsError as error:
            options = [("(none)", ""), *((header, header) for header in error.headers)]
            picks = zip(columns, _PICKED_ROLES, headers, strict=True)
            filled = {box: gr.Dropdown(options, value=pick or error.guessed.get(role)) for box, role, pick in picks}
            return {outcome: render("problem", problem=error), picker: gr.Row(visible=True), **filled}
        except RelmarkError as error:
            return {outcome: render("problem", problem=error)}
        return {outcome: render("preview", survey=survey) if survey.passages else ""}

    def preview_anew(member: Member, files: list[str], text: str) -> dict[Any, Any]:
        unpicked = {picker: gr.Row(visible=False), **dict.fromkeys(columns)}
        return unpicked | preview(member, files, text, *[None] * len(columns))

    def take_folder(member: Member, files: list[str] | None) -> dict[Any, Any]:
        texts, relation_files = ([*map(str, some)] for some in sort_out([*map(Path, files or ())]))
        return {corpus: texts} | ({described: relation_files} if relation_files else {})

    def import_files(member: Member, files: list[str], text: str, *values: Any) -> dict[Any, Any]:
        relation_files, bare, model_name, term_files, whose, is_test, *headers = values
        if not (files or relation_files or (text or "").strip()):
            raise RelmarkError("Choose a file, or paste some text, first.")
        bar, home, name = gr.Progress(), member.home, member.project.name
        try:
            relations = [relation for file in relation_files or () for relation in read_relations(Path(file))]
            finding = projects.changed_entity_finding(home, name, model_name, *map(Path, term_files or ()))
            with _reader(member, files, text, tuple(headers)) as reader:
                options = importing.Options(relations, not bare, whose, is_test, finding)
                result = importing.import_corpus(
                    home, name, reader, options, lambda done, message, loss=None: bar(done, message)
                )
        except RelmarkError as error:
            return {report: render("problem", problem=error)}
        cleared = dict.fromkeys([corpus, described, terms, pasted, annotator, *columns])
        return {
            report: render("import_report", lines=result.lines()),
            picker: gr.Row(visible=False),
            as_test: False,
            **cleared,
        }

    role, previewed = Role.ADMIN, [outcome, picker, *columns]
    chosen = [corpus.change, pasted.change]
    wiring.for_member(role, chosen, preview_anew, [corpus, pasted], previewed, trigger_mode="always_last")
    wiring.for_member(role, folder.upload, take_folder, [folder], [corpus, described])
    picked = [column.select for column in columns]
    wiring.for_member(role, picked, preview, [corpus, pasted, *columns], previewed, trigger_mode="always_last")
    inputs = [corpus, pasted, described, without_labels, model, terms, annotator, as_test, *columns]
    outputs = [report, picker, *columns, corpus, described, terms, pasted, annotator, as_test]
    wiring.for_member(role, start.click, import_files, inputs, outputs, show_progress="full", show_progress_on=[corpus])
