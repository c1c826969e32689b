from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from webapp.cli.options import home_option, open_home

DEMO = Path(__file__).parents[1] / "demo"


def _server_options(command: Callable[..., None]) -> Any:
    for option in (
        home_option,
        click.option("--public-url", envvar="RELMARK_PUBLIC_URL", help="The address that people use, if it differs."),
        click.option("--port", default=7860, type=click.IntRange(0, 65535), show_default=True),
        click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves other machines too."),
    ):
        command = option(command)
    return command


@click.command()
@_server_options
def serve(host: str, port: int, public_url: str | None) -> None:
    """Run the web app, its scheduler and its jobs."""
    from webapp import server

    server.serve(open_home(), host, port, public_url)


@click.command()
@_server_options
@click.option("--browser/--no-browser", default=True, help="Open the app in your browser.")
def demo(host: str, port: int, public_url: str | None, browser: bool) -> None:
    """Serve, with a project named demo that is ready to label."""
    from core.errors import NotFoundError
    from core.formats.reading import read
    from core.formats.relations import read_relations
    from webapp import server
    from webapp.services import importing, projects

    home = open_home()
    try:
        projects.find(home, "demo")
    except NotFoundError:
        described = read_relations(DEMO / "relations.json")
        importing.import_corpus(home, "demo", lambda report: read([DEMO / "corpus.jsonl"], report), described, False)
    server.serve(home, host, port, public_url, browser)
