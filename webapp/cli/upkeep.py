from pathlib import Path

import click

from core.errors import RelmarkError
from webapp.cli.options import EXISTING_FILE, NEW_FILE, home_option, home_path, open_home, tell


@click.command()
@click.argument("file", type=NEW_FILE)
@home_option
def backup(file: Path) -> None:
    """Write all projects, people and trained models to FILE. The server can go on running."""
    from webapp.home import DATABASE_NAME, DATABASE_URL_NAME
    from webapp.services import backups

    if not any((home_path() / name).exists() for name in (DATABASE_NAME, DATABASE_URL_NAME)):
        raise RelmarkError(f"There is nothing to back up in {home_path()}. Give the right --home.")
    if file.resolve().parent == home_path().resolve() and file.name.startswith((DATABASE_NAME, DATABASE_URL_NAME)):
        raise RelmarkError("That is the database itself. Choose another file.")
    backups.back_up(open_home(), file)
    click.echo(file)


@click.command()
@click.argument("file", type=EXISTING_FILE)
@home_option
def restore(file: Path) -> None:
    """Replace the home's contents with a backup. What it held is moved aside, not deleted."""
    from webapp.services import backups

    if aside := backups.restore(home_path(), file):
        tell(f"What the home held before is in {aside}")
    click.echo(f"Restored into {home_path()}")


@click.command("move-database")
@click.argument("url", envvar="RELMARK_DATABASE_URL")
@home_option
def move_database(url: str) -> None:
    """Copy the home's SQLite database into an empty PostgreSQL one, and use that from now on."""
    from webapp.services.moving import move_to_postgresql

    rows, aside = move_to_postgresql(home_path(), url.strip())
    tell(f"The SQLite database is kept as {aside}")
    click.echo(f"Moved {rows:,} rows.")


@click.command()
@home_option
def doctor() -> None:
    """Check the device, FAISS, the models, the disk and the database."""
    from webapp.jobs.doctor import checks

    failed = []
    for name, check in checks(home_path(), open_home).items():
        try:
            click.echo(f"ok      {name}: {check()}")
        except Exception as error:
            click.echo(f"FAILED  {name}: {getattr(error, 'orig', error)}")
            failed.append(name)
    if failed:
        raise RelmarkError(f"Checks that failed: {', '.join(failed)}.")
