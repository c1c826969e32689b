"""Training, prediction and the model as a download."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import Field

from core.errors import RelmarkError
from core.formats.native import from_row
from core.formats.report import Report
from db.runs import Run
from webapp.http.bodies import Body, PathId
from webapp.http.data import download
from webapp.http.identity import Admin, Reviewer
from webapp.services import asking, downloads, profiles, training

router = APIRouter(prefix="/api/projects/{project}", tags=["Models"])

# The worker that predicts also ranks the annotators' cards.
_MAX_ROWS = 200
_MAX_CHARACTERS = 100_000


class PredictBody(Body):
    rows: list[dict[str, Any]] = Field(max_length=_MAX_ROWS, description="Rows in the native format.")


@router.post("/predict")
def predict(member: Reviewer, body: PredictBody) -> dict[str, Any]:
    """The rows with the relations that the project's models assert. Rows without entities get them found."""
    passages = [from_row(row, Report(), f"row {number}") for number, row in enumerate(body.rows, 1)]
    if sum(len(passage.text) for passage in passages) > _MAX_CHARACTERS:
        raise RelmarkError(f"A request can hold {_MAX_CHARACTERS:,} characters. Send fewer rows.")
    return {"rows": asking.ask(member.home, member.project.id, "predict", rows=body.rows)}


class ProfileBody(Body):
    profile: str = Field(description="fast, accurate, multilingual, or a base that `relmark profile` has installed.")


@router.put("/profile")
def set_profile(member: Admin, body: ProfileBody) -> dict[str, bool]:
    """Change the project's models. Its pairs are encoded anew in the background, and its labels stay."""
    profiles.change(member.home, member.project.id, body.profile)
    return {"saved": True}


@router.post("/runs", status_code=202)
def start_run(member: Admin) -> Run:
    """Start retraining the few-shot model."""
    return training.request_run(member.home, member.project.id, member.user.name)


@router.get("/runs")
def list_runs(member: Admin) -> dict[str, list[Run]]:
    """The latest fifty runs, newest first."""
    return {"runs": training.latest_runs(member.home, member.project.id)}


@router.get("/runs/{run}")
def show_run(member: Admin, run: PathId) -> Run:
    """A run's state, progress, losses, log and result."""
    return training.find_run(member.home, member.project.id, run)


@router.post("/runs/cancel")
def cancel_run(member: Admin) -> dict[str, bool]:
    """Stop the run that is going on."""
    training.cancel(member.home, member.project.id)
    return {"cancelled": True}


@router.get("/model", response_class=FileResponse)
def download_model(member: Admin) -> FileResponse:
    """The models in use, as a zipped folder for `relmark predict --model`."""
    return download(member, "-model.zip", lambda path: downloads.write_model(member.home, member.project, path))
