import json
import sys
from pathlib import Path

import click

from core.errors import RelmarkError
from webapp.cli.options import (
    EXISTING_FILE,
    EXISTING_PATH,
    NEW_FILE,
    ProgressPrinter,
    home_option,
    open_home,
    tell,
)

_profile_option = click.option(
    "--profile", help="fast, accurate, multilingual or a base's folder. Default: by the text and the hardware."
)


@click.command()
@click.argument("project")
@home_option
def train(project: str) -> None:
    """Encode what is pending, train the few-shot model, and wait for the result."""
    from webapp.jobs import train as job
    from webapp.jobs.supervisor import fail_interrupted_runs
    from webapp.services import projects

    home = open_home()
    project_id = projects.find(home, project).id
    fail_interrupted_runs(home)
    run = job.train_here(home, project_id, ProgressPrinter())
    if run.state != "done":
        raise RelmarkError(f"Run {run.id} {run.state}: {run.message}")
    click.echo(json.dumps({"run": run.id, **run.result}))


@click.command()
@click.argument("file", type=EXISTING_PATH)
@click.option("--relations", type=EXISTING_FILE, help="Predict these relations from their descriptions alone.")
@click.option("--project", help="Predict with all that this project's models have learned.")
@click.option("--model", type=EXISTING_PATH, help="Predict with a downloaded model folder.")
@click.option("--format", help="FILE's format. Default: detected from its content.")
@_profile_option
@click.option("--adapt/--no-adapt", default=True, help="Whether --relations adapts the descriptions to FILE's text.")
@home_option
def predict(
    file: Path,
    relations: Path | None,
    project: str | None,
    model: Path | None,
    format: str | None,
    profile: str | None,
    adapt: bool,
) -> None:
    """Write FILE's rows with the relations that the models assert. Its labels are ignored."""
    if [relations, project, model].count(None) != 2:
        raise click.UsageError("Give one of --relations, --project and --model.")
    if profile and not relations:
        raise click.UsageError("--profile goes with --relations. A project or a model has its own.")
    from core.formats.reading import read
    from core.formats.report import Report
    from core.profiles import UNREADABLE
    from db.projects import EntityFinding
    from webapp.jobs import predict
    from webapp.services import projects

    # A first reading finds a fault before any row is written.
    found = predict.survey(read([file], Report(), format))
    if relations:
        base = predict.base_for(found, profile)
        predictor, finding = predict.from_descriptions(relations, base, found.types), EntityFinding()
    elif model:
        base, (predictor, finding) = model / "base", predict.from_folder(model)
    else:
        home = open_home()
        chosen = projects.find(home, project or "")
        base, (predictor, finding) = home.base_folder(chosen), predict.from_project(home, chosen)
    if unreadable := found.languages.unreadable(base):
        tell(f"{UNREADABLE}: {unreadable:,}")
    passages = predict.with_entities(read([file], Report(), format), finding)
    predict.write_predictions(predictor.predict(passages, adapt and bool(relations)), sys.stdout.buffer)


@click.command("save-model")
@click.argument("project")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@home_option
def save_model(project: str, folder: Path) -> None:
    """Write a project's models to a new folder, for `predict --model` anywhere."""
    if folder.exists() and any(folder.iterdir()):
        raise RelmarkError(f"{folder} is not empty.")
    from webapp.jobs import deliveries
    from webapp.services import projects

    home = open_home()
    deliveries.save_model(home, projects.find(home, project), folder)
    click.echo(folder)


@click.command()
@click.argument("pool", type=EXISTING_PATH)
@click.option("--test", required=True, type=EXISTING_PATH, help="Labelled rows to measure on.")
@click.option("--relations", required=True, type=EXISTING_FILE)
@click.option("--budget", required=True, type=click.IntRange(0), help="Cards to answer.")
@click.option("--strategy", type=click.Choice(["mixed", "margin", "random"]), default="mixed", show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
@click.option("--retrain/--no-retrain", default=True, help="Whether to train the few-shot model too.")
@click.option("--predictions", type=NEW_FILE, help="Where to write the final predictions for --test.")
@_profile_option
@home_option
def simulate(
    pool: Path,
    test: Path,
    relations: Path,
    budget: int,
    strategy: str,
    seed: int,
    retrain: bool,
    predictions: Path | None,
    profile: str | None,
) -> None:
    """Answer cards from POOL's labels, and print the learning curve as JSON lines."""
    from core.active import simulation
    from core.active.strategies import STRATEGIES
    from core.formats.reading import read
    from core.formats.report import Report
    from core.profiles import UNREADABLE
    from webapp.jobs import predict
    from webapp.jobs.train import few_shot_settings

    pool_rows, test_rows = (list(read([path], Report())) for path in (pool, test))
    found = predict.survey(pool_rows)
    base = predict.base_for(found, profile)
    predictor = predict.from_descriptions(relations, base, found.types)
    if unreadable := found.languages.unreadable(base):
        tell(f"{UNREADABLE}: {unreadable:,}")
    if predictions:
        predictions.touch()
    tell("Encoding")
    cards, judge = (
        simulation.Gold.of(rows, predictor.base, predictor.suggester.classes) for rows in (pool_rows, test_rows)
    )
    settings = few_shot_settings(base) if retrain else None
    for point in simulation.Simulation(predictor, cards, STRATEGIES[strategy], seed).run(
        judge, simulation.checkpoints(budget), settings, ProgressPrinter()
    ):
        click.echo(json.dumps({"labels": len(point.answered), **{k: round(v, 4) for k, v in point.measures.items()}}))
    if predictions:
        with predictions.open("wb") as out:
            predict.write_predictions(predictor.annotated(test_rows, point.probabilities), out)
