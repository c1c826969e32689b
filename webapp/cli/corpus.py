import sys
from pathlib import Path

import click

from core.errors import RelmarkError
from webapp.cli.options import EXISTING_FILE, EXISTING_PATH, ProgressPrinter, home_option, open_home, tell


@click.command("import")
@click.argument("project")
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH, metavar="PATH...")
@click.option("--format", help="The files' format. Default: detected from their content.")
@click.option("--relations", type=EXISTING_FILE, help="A file of relation names and descriptions.")
@click.option("--without-labels", is_flag=True, help="Import the text and entities alone.")
@click.option("--column", "columns", multiple=True, metavar="ROLE=HEADER", help="What a table's column holds.")
@click.option("--annotator", help="Whose labels these are, where the files don't say.")
@click.option("--as-test", is_flag=True, help="Measure the models on these rows, and never train on them.")
@click.option("--entity-model", help='A token-classification model for raw text, or "none".')
@click.option("--terms", type=EXISTING_FILE, help="A list of terms to mark as entities in raw text.")
@home_option
def import_corpus(
    project: str,
    paths: tuple[Path, ...],
    format: str | None,
    relations: Path | None,
    without_labels: bool,
    columns: tuple[str, ...],
    annotator: str | None,
    as_test: bool,
    entity_model: str | None,
    terms: Path | None,
) -> None:
    """Store files in a project, creating it if need be. The server encodes them afterwards."""
    from core.formats.reading import UnclearColumnsError, read
    from core.formats.relations import read_relations
    from webapp.services import importing, projects

    home = open_home()
    roles = {role: header for role, _, header in (column.partition("=") for column in columns)}
    finding = projects.changed_entity_finding(home, project, entity_model, terms)
    options = importing.Options(
        read_relations(relations) if relations else (), not without_labels, annotator, as_test, finding
    )
    try:
        result = importing.import_corpus(
            home, project, lambda report: read(paths, report, format, roles), options, ProgressPrinter()
        )
    except UnclearColumnsError as error:
        raise RelmarkError(f"{error} Give each as --column ROLE=HEADER.") from error
    click.echo("\n".join(result.lines()))


@click.command()
@click.argument("project")
@click.option("--format", default="native", show_default=True)
@click.option("--labels", type=click.Choice(["final", "all"]), default="final", help="all: every annotator's.")
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Add the models' predictions for unlabelled pairs, at this estimated precision.",
)
@home_option
def export(project: str, format: str, labels: str, precision: float | None) -> None:
    """Write every row of a project to standard output."""
    from webapp.services import exporting, projects

    exporting.check_options(format, labels == "all", precision)
    home = open_home()
    found = projects.find(home, project)
    if precision is None:
        report = exporting.export(home, found.id, format, sys.stdout.buffer, labels == "all")
    else:
        from webapp.jobs.deliveries import export_with_predictions

        report = export_with_predictions(home, found, format, sys.stdout.buffer, precision, ProgressPrinter())
    tell("Wrote " + "\n".join(report.lines()))
