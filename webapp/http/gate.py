"""What every request passes first: the Host and cross-site checks, login, and a fence around Gradio."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.errors import UnavailableError
from core.formats.limits import MAX_UPLOAD_BYTES
from db.users import Role
from webapp.home import Home
from webapp.http.identity import sender

MAX_BODY_BYTES = 4 << 20

_PUBLIC = re.compile(r"/(healthz|login|logout|enter|invite|ui/.*|api/docs|api/openapi\.json)")
_OURS = re.compile(r"/api/.*")
# Gradio has many more routes, some of which read files or fetch addresses. The pages need only these.
_GRADIO = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/.*"
    r"|gradio_api/(queue/(join|data)|run/predict|heartbeat/\w+|upload|upload_progress|app_id|info))"
)
_UPLOAD = "/gradio_api/upload"
_IMPORT = re.compile(r"/api/projects/[^/]+/import")
_HEADERS = {
    # Gradio needs inline scripts and eval. What this stops is any load from elsewhere, and framing.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; form-action 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp, home: Home, hosts: Collection[str] | None) -> None:
        """`hosts` are the names that the server answers to; None for any."""
        self.app, self.home, self.hosts = app, home, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(Request(scope)) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if self.hosts is not None and request.url.hostname not in self.hosts:
            return _problem(400, "This server does not answer to that host name. Start it with --public-url.")
        if request.method not in ("GET", "HEAD"):
            if _is_cross_site(request):
                return _problem(403, "Requests from other sites are refused.")
            if path != _UPLOAD and (
                refusal := _oversized(request, MAX_UPLOAD_BYTES if _IMPORT.fullmatch(path) else MAX_BODY_BYTES)
            ):
                return refusal
        if _PUBLIC.fullmatch(path):
            return None
        try:
            user = request.state.user = sender(self.home, request)
        except UnavailableError:
            return _problem(503, "The database can't be reached.")
        if _OURS.fullmatch(path):
            return None
        if not _GRADIO.fullmatch(path):
            return _problem(404, "Not found.")
        if user is None:
            return RedirectResponse("login", 303) if path == "/" else _problem(401, "Log in first.")
        if path == _UPLOAD and Role.ADMIN not in user.roles.values():
            return _problem(403, "Only admins can upload.")
        return None


def _is_cross_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")


def _oversized(request: Request, limit: int) -> Response | None:
    if "transfer-encoding" in request.headers:
        return _problem(411, "Send a Content-Length.")
    if int(request.headers.get("content-length", 0)) > limit:
        return _problem(413, f"This request can be at most {limit >> 20:,} MB.")
    return None


def _problem(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
