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
@home_option
def predict(file: Path, relations: Path | None, project: str | None, model: Path | None, format: str | None) -> None:
    """Write FILE's rows with the relations that the models assert. Its labels are ignored."""
    if [relations, project, model].count(None) != 2:
        raise click.UsageError("Give one of --relations, --project and --model.")
    from core.formats.reading import read
    from core.formats.report import Report
    from webapp.jobs import predict
    from webapp.services import projects

    # A first reading finds a fault before any row is written.
    types = predict.entity_types(read([file], Report(), format), tell)
    if relations:
        chosen = predict.from_descriptions(relations, types)
    elif model:
        chosen = predict.from_folder(model)
    else:
        home = open_home()
        chosen = predict.from_project(home, projects.find(home, project or ""))
    predictor, finding = chosen
    passages = predict.with_entities(read([file], Report(), format), finding)
    predict.write_predictions(predictor.predict(passages), sys.stdout.buffer)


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
) -> None:
    """Answer cards from POOL's labels, and print the learning curve as JSON lines."""
    from core.active import simulation
    from core.active.strategies import STRATEGIES
    from core.formats.reading import read
    from core.formats.report import Report
    from webapp.jobs import predict
    from webapp.jobs.train import few_shot_settings

    pool_rows, test_rows = (list(read([path], Report())) for path in (pool, test))
    predictor, _ = predict.from_descriptions(relations, predict.entity_types(pool_rows, tell))
    if predictions:
        predictions.touch()
    tell("Encoding")
    cards, judge = (
        simulation.Gold.of(rows, predictor.base, predictor.suggester.classes) for rows in (pool_rows, test_rows)
    )
    settings = few_shot_settings() if retrain else None
    for point in simulation.Simulation(predictor, cards, STRATEGIES[strategy], seed).run(
        judge, budget, settings, ProgressPrinter()
    ):
        click.echo(json.dumps({"labels": len(point.answered), **{k: round(v, 4) for k, v in point.measures.items()}}))
    if predictions:
        with predictions.open("wb") as out:
            predict.write_predictions(predictor.annotated(test_rows, point.probabilities), out)


@click.command("train-base")
@click.argument("corpora", nargs=-1, required=True, type=EXISTING_PATH, metavar="CORPUS...")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write.")
@click.option("--written", type=EXISTING_PATH, help="A folder of model-written wordings and sentences.")
@click.option("--leave-out", multiple=True, metavar="CORPUS/RELATION", help="Rows not to train on.")
@click.option("--steps", type=click.IntRange(1))
@click.option("--seed", default=1, show_default=True)
def train_base(
    corpora: tuple[Path, ...],
    out: Path,
    written: Path | None,
    leave_out: tuple[str, ...],
    steps: int | None,
    seed: int,
) -> None:
    """Train a zero-shot base. Each CORPUS is a folder with native files and a relations.json."""
    from core.zeroshot import train
    from core.zeroshot.settings import Settings
    from core.zeroshot.sources import load_topics

    topics = load_topics(corpora, sorted(written.rglob("*.txt")) if written else (), leave_out)
    settings = Settings(steps=steps or Settings.steps)
    train.train_base(topics, settings, seed, ProgressPrinter(), lambda model: model.save(out)).save(out)
    click.echo(out)
