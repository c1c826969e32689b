"""Putting the web application together."""

import json
from collections.abc import Collection
from pathlib import Path
from urllib.parse import urlsplit

import gradio as gr
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from core.errors import ForbiddenError, NotFoundError, RelmarkError, UnavailableError
from core.formats.limits import MAX_UPLOAD_BYTES
from webapp.home import Home
from webapp.http import data, labelling, login, models, projects, screen
from webapp.http.gate import Gate
from webapp.http.throttle import Throttle
from webapp.pages.shell import build_pages
from webapp.pages.theme import THEME
from webapp.rendering import render

ROUTERS = (login.router, projects.router, labelling.router, screen.router, data.router, models.router)
STATIC = Path(__file__).parents[1] / "static"
# Linked, because Gradio rewrites style sheets that are passed to it and loses some of their rules.
_HEAD = """
<link rel="stylesheet" href="ui/colours.css">
<link rel="stylesheet" href="ui/pages.css">
<link rel="stylesheet" href="ui/labelling/screen.css">
<script type="module" src="ui/downloads.js"></script>
<script type="module" src="ui/labelling/screen.js"></script>
"""


def create_app(home: Home, hosts: Collection[str] | None) -> FastAPI:
    app = FastAPI(title="Relmark", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    app.state.home = home
    app.state.throttle = Throttle(attempts=8, seconds=60)
    app.add_middleware(Gate, home=home, hosts=hosts)
    app.add_exception_handler(RelmarkError, _refused)
    app.add_exception_handler(OSError, _failed)
    app.add_exception_handler(RequestValidationError, _malformed)
    app.add_api_route("/healthz", _health, include_in_schema=False)
    app.add_api_route("/api/docs", _api_page, include_in_schema=False)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/ui", StaticFiles(directory=STATIC))
    gr.mount_gradio_app(
        app,
        build_pages(home),
        "/",
        # A proxy strips the prefix, and Gradio builds its addresses from what is left.
        root_path=home.address if urlsplit(home.address).path else None,
        theme=THEME,
        head=_HEAD,
        favicon_path=str(STATIC / "icon.svg"),
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
        max_file_size=MAX_UPLOAD_BYTES,
    )
    return app


async def _health() -> dict[str, str]:
    return {"status": "ok"}


def _api_page(request: Request) -> HTMLResponse:
    """FastAPI's own page loads its script from elsewhere."""
    return HTMLResponse(render("api", spec=request.app.openapi()))


def _refused(request: Request, error: Exception) -> Response:
    statuses: dict[type, int] = {NotFoundError: 404, ForbiddenError: 403, UnavailableError: 503}
    return Response(json.dumps({"detail": str(error)}), statuses.get(type(error), 422), media_type="application/json")


def _failed(request: Request, error: Exception) -> Response:
    assert isinstance(error, OSError)
    return _refused(request, UnavailableError(f"The server's disk refused: {error.strerror}."))


def _malformed(request: Request, error: Exception) -> Response:
    """One sentence, like every other error. FastAPI's own would echo the input, which may not be valid JSON."""
    assert isinstance(error, RequestValidationError)
    faults = [f"{'.'.join(map(ascii, fault['loc']))}: {fault['msg']}".replace("'", "") for fault in error.errors()[:5]]
    return JSONResponse({"detail": "; ".join(faults)}, 422)
