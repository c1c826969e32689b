import sys
from pathlib import Path

import click

from webapp.cli.options import EXISTING_FILE, EXISTING_PATH, ProgressPrinter, home_option, open_home, tell


@click.command("import")
@click.argument("project")
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH, metavar="PATH...")
@click.option("--format", help="The files' format. Default: detected from their content.")
@click.option("--relations", type=EXISTING_FILE, help="A file of relation names and descriptions.")
@click.option("--without-labels", is_flag=True, help="Import the text and entities alone.")
@home_option
def import_corpus(
    project: str, paths: tuple[Path, ...], format: str | None, relations: Path | None, without_labels: bool
) -> None:
    """Store files in a project, creating it if need be. The server encodes them afterwards."""
    from core.formats.reading import read
    from core.formats.relations import read_relations
    from webapp.services import importing

    described = read_relations(relations) if relations else []
    result = importing.import_corpus(
        open_home(),
        project,
        lambda report: read(paths, report, format),
        described,
        not without_labels,
        ProgressPrinter(),
    )
    click.echo("\n".join(result.lines()))


@click.command()
@click.argument("project")
@click.option("--format", default="native", show_default=True)
@click.option("--labels", type=click.Choice(["final", "all"]), default="final", help="all: every annotator's.")
@home_option
def export(project: str, format: str, labels: str) -> None:
    """Write every row of a project to standard output."""
    from webapp.services import exporting, projects

    home = open_home()
    report = exporting.export(home, projects.find(home, project).id, format, sys.stdout.buffer, labels == "all")
    tell("Wrote " + "\n".join(report.lines()))
