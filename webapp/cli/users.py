import sys

import click

from webapp.cli.options import home_option, open_home, tell


@click.group()
@home_option
def users() -> None:
    """Add people and make API tokens."""


@users.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(["annotator", "reviewer", "admin"]))
@click.option("--project", help="The one project in which the role holds. Default: all.")
@click.option("--password-stdin", is_flag=True, help="Read a password. Without this, a link to choose one is printed.")
@home_option
def add(name: str, role: str, project: str | None, password_stdin: bool) -> None:
    """Add someone, or change their role or password."""
    from db.users import Role
    from webapp.services import accounts, projects

    home = open_home()
    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
    if password is not None:
        accounts.check_new_password(password)
    user = accounts.grant(home, name, Role[role.upper()], projects.find(home, project).id if project else None)
    tell(f"{user.name} is {role} in {project or 'all projects'}.")
    if password is not None:
        accounts.set_password(home, user, password)
    elif not user.password_hash:
        tell("They can choose a password with this link, once, within a week:")
        click.echo(accounts.invite_link(home, user))


@users.command()
@click.argument("name")
@home_option
def token(name: str) -> None:
    """Print a new API token, which acts with the person's roles."""
    from webapp.services import accounts

    home = open_home()
    click.echo(accounts.issue(home, accounts.find(home, name), "token"))
