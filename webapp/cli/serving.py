from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from webapp.cli.options import home_option, open_home

DEMO = Path(__file__).parents[1] / "demo"


def _server_options(command: Callable[..., None]) -> Any:
    for option in (
        home_option,
        click.option(
            "--backup-hours", default=24, type=click.IntRange(0, 10_000), show_default=True, help="0 for none."
        ),
        click.option("--public-url", envvar="RELMARK_PUBLIC_URL", help="The address that people use, if it differs."),
        click.option("--port", default=7860, type=click.IntRange(0, 65535), show_default=True),
        click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves other machines too."),
    ):
        command = option(command)
    return command


@click.command()
@_server_options
def serve(host: str, port: int, public_url: str | None, backup_hours: int) -> None:
    """Run the web app, its scheduler and its jobs."""
    from webapp import server

    server.serve(open_home(), host, port, public_url, backup_hours)


@click.command()
@_server_options
@click.option("--browser/--no-browser", default=True, help="Open the app in your browser.")
def demo(host: str, port: int, public_url: str | None, backup_hours: int, browser: bool) -> None:
    """Serve, with a project named demo that is ready to label."""
    from core.formats.reading import read
    from core.formats.relations import read_relations
    from db import projects
    from webapp import server
    from webapp.services import importing

    home = open_home()
    with home.db.read() as connection:
        # Also if it was deleted: that was a choice.
        exists = projects.named(connection, "demo")
    if not exists:
        options = importing.Options(read_relations(DEMO / "relations.json"), with_labels=False)
        importing.import_corpus(home, "demo", lambda report: read([DEMO / "corpus.jsonl"], report), options)
    server.serve(home, host, port, public_url, backup_hours, browser)
