"""Running the web app with its jobs."""

import contextlib
import gc
import logging
import os
import shutil
import socket
import sys
import time
import webbrowser
from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from core.errors import RelmarkError
from webapp.home import Home
from webapp.jobs import cluster
from webapp.jobs.supervisor import Supervisor
from webapp.services import accounts

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_LEFTOVER_SECONDS = 24 * 3600


def serve(
    home: Home, host: str, port: int, public_url: str | None, backup_hours: int, open_browser: bool = False
) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    if cluster.is_used():
        print(f"Jobs run on the Ray cluster at {os.environ[cluster.ADDRESS_VARIABLE]}", file=sys.stderr)
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    shown = "127.0.0.1" if ip_address(address).is_unspecified else f"[{host}]" if ":" in host else host
    home.address = (public_url or f"http://{shown}:{port}").rstrip("/")
    # On loopback, any other name in a request means that a web page has pointed its own name at us.
    hosts = {*_LOOPBACK_NAMES, host, urlsplit(home.address).hostname or ""} if ip_address(address).is_loopback else None

    for leftover in home.scratch.iterdir():
        if time.time() - leftover.stat().st_mtime > _LEFTOVER_SECONDS:
            shutil.rmtree(leftover, ignore_errors=True)
    os.environ["GRADIO_TEMP_DIR"] = str(home.scratch / f"uploads-{socket.gethostname()}-{port}")
    supervisor = Supervisor(home, timedelta(hours=backup_hours))
    # The worker loads its models while this process imports Gradio.
    supervisor.start()
    try:
        import uvicorn

        from webapp.http.app import create_app

        config = uvicorn.Config(create_app(home, hosts), log_level="warning", timeout_graceful_shutdown=2)
        # Gradio's many objects live for ever, and looking them over at each collection stalls requests.
        gc.freeze()
        link = accounts.owner_link(home)
        print(f"Relmark keeps its data in {home.path}", file=sys.stderr)
        print(
            f"Open this link to get in (it works once): {link}" if link else f"Open {home.address}",
            flush=True,
        )
        # Without a desktop, Python would start a text browser in this terminal, and use the link up.
        if open_browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
            webbrowser.open(link or home.address)
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        supervisor.stop()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise RelmarkError(f"Can't listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
    # asyncio sets this only on sockets that it made. Without it, every reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
