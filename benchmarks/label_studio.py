"""A throwaway Label Studio that listens on loopback only and calls nobody."""

import os
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import quoteattr

import httpx

_SECONDS_TO_START = 600
_OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
    # No setting stops it fetching tips from GitHub. A proxy with no host fails that before it connects.
    "http_proxy": "http://",
    "https_proxy": "http://",
}
# It would use any Redis on this machine, and no variable changes that address.
_SETTINGS = """
from core.settings.base import *  # The next module reads these while it loads.
from label_studio.core.settings.label_studio import *
RQ_QUEUES = {name: {"UNIX_SOCKET_PATH": BASE_DATA_DIR + "/no-redis", "DB": 0} for name in RQ_QUEUES}
"""


@dataclass(frozen=True)
class Server:
    api: httpx.Client
    """Signed in, and raises on an error status."""
    email: str
    password: str


@contextmanager
def running(program: Path) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    email, password, token = "benchmark@example.com", secrets.token_hex(16), secrets.token_hex(20)
    command = [program.absolute(), "start", "--no-browser", "--enable-legacy-api-token"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port)]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        # Nothing else is inherited, since a LABEL_STUDIO_ variable could name a real database.
        env = _OFFLINE | {"PATH": os.environ["PATH"], "HOME": folder, "BASE_DATA_DIR": folder}
        env |= {"USERNAME": email, "PASSWORD": password, "USER_TOKEN": token}
        env |= {"PYTHONPATH": folder, "DJANGO_SETTINGS_MODULE": "offline_settings"}
        Path(folder, "offline_settings.py").write_text(_SETTINGS)
        process = subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}",
                headers={"Authorization": f"Token {token}"},
                event_hooks={"response": [_raise_on_error]},
                timeout=600,
                trust_env=False,
            ) as api:
                _wait(api, process, Path(log.name))
                yield Server(api, email, password)
        finally:
            process.kill()
            process.wait()


def labelling_config(types: Iterable[str], relations: Iterable[str]) -> str:
    def tags(tag: str, values: Iterable[str]) -> str:
        return "".join(f"<{tag} value={quoteattr(value)}/>" for value in sorted(set(values)))

    return (
        f"<View><Relations>{tags('Relation', relations)}</Relations>"
        f'<Labels name="label" toName="text">{tags("Label", types)}</Labels>'
        '<Text name="text" value="$text"/></View>'
    )


def _raise_on_error(response: httpx.Response) -> None:
    if response.is_error:
        raise RuntimeError(f"{response.url.path}: {response.status_code} {response.read().decode()[:2000]}")


def _wait(api: httpx.Client, process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        try:
            api.get("/health/")
            return
        except httpx.ConnectError:
            time.sleep(1)
    raise RuntimeError(f"Label Studio did not start:\n{log.read_text(errors='replace')[-2000:]}")
