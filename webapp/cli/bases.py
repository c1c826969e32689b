"""Profiles, and training a base for one."""

from dataclasses import replace
from pathlib import Path

import click

from webapp.cli.options import EXISTING_PATH, ProgressPrinter, home_option, open_home, tell


@click.command()
@click.argument("project")
@click.argument("profile", required=False)
@home_option
def profile(project: str, profile: str | None) -> None:
    """Print a project's profile, or change it to fast, accurate, multilingual or a folder from train-base."""
    from webapp.services import profiles, projects

    home = open_home()
    found = projects.find(home, project)
    if profile:
        if profile not in profiles.available(home) and Path(profile).is_dir():
            profile = profiles.install(home, Path(profile))
        profiles.change(home, found.id, profile)
        tell("The server, or `relmark train`, encodes the pairs for it.")
    click.echo(profile or found.profile or "not chosen yet")


@click.command("train-base")
@click.argument("corpora", nargs=-1, type=EXISTING_PATH, metavar="[CORPUS]...")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
@click.option("--written", type=EXISTING_PATH, help="A folder of model-written wordings and sentences.")
@click.option("--leave-out", multiple=True, metavar="CORPUS/RELATION", help="Rows not to train on.")
@click.option(
    "--like",
    type=click.Choice(["fast", "accurate", "multilingual"]),
    help="The profile whose settings to use. Default: fast or, with --encoder, accurate.",
)
@click.option("--encoder", help="A Hugging Face encoder or a local folder, in place of that profile's.")
@click.option("--steps", type=click.IntRange(1))
@click.option("--seed", default=1, show_default=True)
def train_base(
    corpora: tuple[Path, ...],
    out: Path,
    written: Path | None,
    leave_out: tuple[str, ...],
    like: str | None,
    encoder: str | None,
    steps: int | None,
    seed: int,
) -> None:
    """Train a zero-shot base. Each CORPUS is a folder with native files and a relations.json."""
    from core.encoder import EncoderSource
    from core.zeroshot import train
    from core.zeroshot.settings import BY_PROFILE
    from core.zeroshot.sources import load_topics

    topics = load_topics(corpora, sorted(written.rglob("*.txt")) if written else (), leave_out)
    if len(topics) < 2:
        raise click.UsageError("A base needs labelled rows of two relations or more. Give a CORPUS or --written.")
    settings = BY_PROFILE[like or ("accurate" if encoder else "fast")]
    source = EncoderSource(encoder).pinned() if encoder else settings.encoder
    settings = replace(settings, encoder=source, steps=steps or settings.steps)
    train.train_base(topics, settings, seed, ProgressPrinter(), lambda model: model.save(out)).save(out)
    click.echo(out)
