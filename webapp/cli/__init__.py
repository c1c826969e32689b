"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import sys

import click

from core.errors import RelmarkError
from webapp.cli import bases, corpus, models, serving, upkeep, users
from webapp.cli.options import home_option


@click.group()
@click.version_option(package_name="relmark")
@home_option
def relmark() -> None:
    """Label relations between entities in text."""


for _command in (
    serving.demo,
    serving.serve,
    corpus.import_corpus,
    corpus.export,
    models.train,
    models.predict,
    models.simulate,
    bases.profile,
    bases.train_base,
    models.save_model,
    users.users,
    upkeep.backup,
    upkeep.restore,
    upkeep.move_database,
    upkeep.doctor,
):
    relmark.add_command(_command)


def main() -> None:
    try:
        relmark()
    except (RelmarkError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        from sqlalchemy.exc import DatabaseError

        if not isinstance(error, DatabaseError):
            raise
        sys.exit(f"Error: the database can't be used: {error.orig}")
