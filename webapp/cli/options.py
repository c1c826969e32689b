"""What the commands share."""

import os
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from webapp.home import Home

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def _remember_home(context: click.Context, parameter: click.Parameter, path: Path | None) -> None:
    if path:
        context.meta["home"] = path


# Accepted before the command and after it.
home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember_home,
    expose_value=False,
    help="The folder that holds all state. Default: RELMARK_HOME, or your user data folder.",
)


def home_path() -> Path:
    from platformdirs import user_data_dir

    chosen = click.get_current_context().meta.get("home") or os.environ.get("RELMARK_HOME")
    return Path(chosen or user_data_dir("relmark")).expanduser()


def open_home() -> Home:
    from webapp.home import Home

    if url := os.environ.get("RELMARK_DATABASE_URL"):
        from webapp.services.moving import use_postgresql

        use_postgresql(home_path(), url.strip())
    return Home(home_path())


def tell(message: str) -> None:
    click.echo(message, err=True)


class ProgressPrinter:
    """A line on standard error when the step changes, and every few seconds within one."""

    def __init__(self) -> None:
        self.message, self.printed_at = "", 0.0

    def __call__(self, done: float, message: str, loss: float | None = None) -> None:
        if message != self.message or monotonic() - self.printed_at > 5:
            self.message, self.printed_at = message, monotonic()
            tell(f"{done:4.0%}  {message}" + ("" if loss is None else f", loss {loss:.2f}"))
