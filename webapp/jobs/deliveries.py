"""Downloads that need the models. The web process runs each in a process of its own."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np

from core.active import deliverable
from core.active.quality import threshold_for_precision
from core.formats.report import Report
from core.progress import Progress, silent
from db.projects import Project
from db.settling import StoredChoice
from webapp.home import Home
from webapp.jobs import models, predict
from webapp.jobs.pool import Pool, with_profile
from webapp.services import exporting

_PAIRS_AT_ONCE = 2000


def save_model(home: Home, project: Project, folder: Path) -> None:
    project = with_profile(home, project)
    predictor, finding = predict.from_project(home, project)
    few_shot = home.model_folder(project.live_run_id) if project.live_run_id else None
    with home.lock("models"):
        deliverable.save(folder, predictor, home.base_folder(project), few_shot, finding.model, list(finding.terms))


def zip_model(home: Home, project: Project, target: Path) -> None:
    with TemporaryDirectory(dir=target.parent) as scratch:
        save_model(home, project, Path(scratch, "model"))
        shutil.move(shutil.make_archive(str(Path(scratch, "model")), "zip", scratch, "model"), target)


def export_with_predictions(
    home: Home, project: Project, format: str, out: BinaryIO, precision: float, progress: Progress = silent
) -> Report:
    """The labels and, on unlabelled pairs, as many of the models' relations as the estimated precision allows."""
    pool = Pool(home, project)
    pool.encode_all(progress)
    offered, predictor = models.project_predictor(home, project, pool)
    rows = np.flatnonzero(pool.ready & (pool.table["final"] == 0))
    found = []
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        progress(start / len(rows), "Predicting")
        some = rows[start : start + _PAIRS_AT_ONCE]
        probabilities = predictor.probabilities(pool.pairs(some), pool.vectors(some))
        for place, index in np.argwhere(predictor.suggester.asserted(probabilities)[:, 1:]).tolist():
            choice = StoredChoice(offered[index // 2].id, bool(index % 2))
            found.append((int(pool.table["id"][some[place]]), choice, round(float(probabilities[place, index + 1]), 4)))
    threshold = threshold_for_precision(np.array([probability for _, _, probability in found]), precision)
    predictions: exporting.Predictions = {}
    for pair_id, choice, probability in found:
        if probability >= threshold:
            predictions.setdefault(pair_id, []).append((choice, probability))
    return exporting.export(home, project.id, format, out, predictions=predictions)
