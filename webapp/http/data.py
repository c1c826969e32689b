"""Getting a project's data out."""

from tempfile import TemporaryFile
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from core.formats.writing import EXPORT_FORMATS
from webapp.http.identity import Admin
from webapp.services import exporting

router = APIRouter(prefix="/api/projects/{project}", tags=["Data"])


@router.get("/export")
def export(member: Admin, format: str = "native", labels: Literal["final", "all"] = "final") -> StreamingResponse:
    """Every row, with the final labels or with each annotator's."""
    # Written out first, so that a failure is an error and never a download that looks whole.
    file = TemporaryFile(dir=member.home.path)  # noqa: SIM115 (closed after the response)
    exporting.export(member.home, member.project.id, format, file, every_annotator=labels == "all")
    suffix = EXPORT_FORMATS[format].suffix
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(member.project.name + suffix, safe='')}",
    }
    file.seek(0)
    media_type = "application/x-ndjson" if suffix == ".jsonl" else "application/octet-stream"
    return StreamingResponse(
        iter(lambda: file.read(1 << 20), b""), 200, headers, media_type, BackgroundTask(file.close)
    )
