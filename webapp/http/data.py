"""Data in and out."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool

from core.formats.reading import read
from core.formats.report import Report
from core.formats.writing import export_format
from webapp.http.identity import Admin
from webapp.services import downloads, importing
from webapp.services.access import Member

router = APIRouter(prefix="/api/projects/{project}", tags=["Data"])

_FILE_AS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@router.post("/import", openapi_extra=_FILE_AS_BODY)
async def import_file(
    member: Admin,
    request: Request,
    filename: Annotated[str, Query(pattern=r"^[^/\\\x00.][^/\\\x00]*$", max_length=60)] = "upload",
    format: str | None = None,
    without_labels: bool = False,
    as_test: bool = False,
    annotator: str | None = None,
) -> dict[str, Any]:
    """Import the file that is the request's body; a zip for several. A broken file changes nothing."""
    with TemporaryDirectory(dir=member.home.scratch) as scratch:
        path = Path(scratch, filename)
        with path.open("wb") as file:
            async for piece in request.stream():
                file.write(piece)
        options = importing.Options(with_labels=not without_labels, annotator=annotator, as_test=as_test)
        result = await run_in_threadpool(
            importing.import_corpus,
            member.home,
            member.project.name,
            lambda report: read([path], report, format),
            options,
        )
    return {"new_passages": result.new_passages, "new_labels": result.new_labels, "report": result.lines()}


@router.get("/export", response_class=FileResponse)
def export(
    member: Admin,
    format: str = "native",
    labels: Literal["final", "all"] = "final",
    precision: Annotated[float | None, Query(gt=0, lt=1, description="Add predictions for unlabelled pairs.")] = None,
) -> FileResponse:
    """Every row, with the final labels or each annotator's. The Relmark-Report header says what was left out."""
    suffix = export_format(format).suffix
    home, project = member.home, member.project
    return download(
        member, suffix, lambda path: downloads.write_export(home, project, path, format, labels == "all", precision)
    )


def download(member: Member, suffix: str, write: Callable[[Path], Report | None]) -> FileResponse:
    scratch = TemporaryDirectory(dir=member.home.scratch)
    path = Path(scratch.name, "download")
    try:
        report = write(path)
    except BaseException:
        scratch.cleanup()
        raise
    # Proxies refuse long headers.
    headers = {"Relmark-Report": json.dumps([line[:200] for line in report.lines()[:12]])} if report else {}
    media_type = "application/x-ndjson" if suffix == ".jsonl" else "application/octet-stream"
    return FileResponse(path, 200, headers, media_type, BackgroundTask(scratch.cleanup), member.project.name + suffix)
