"""A scratch Relmark, driven only through its commands, its API and a browser."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page, sync_playwright

PROGRAM = Path(sys.executable).parent / "relmark"


def relmark(home: Path, *arguments: object) -> str:
    command = [PROGRAM, "--home", home, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


def wait_for(condition: Callable[[], object], seconds: float = 900) -> float:
    """Returns how long it took."""
    start = time.perf_counter()
    while not condition():
        if time.perf_counter() - start > seconds:
            raise TimeoutError
        time.sleep(0.02)
    return time.perf_counter() - start


@contextmanager
def served(home: Path) -> Iterator[tuple[httpx.Client, str]]:
    """The owner's API client, and the link that the first start prints."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [PROGRAM, "serve", "--home", home, "--port", str(port)], stdout=subprocess.PIPE, text=True
    )
    try:
        link = server.stdout.readline().split()[-1]
        headers = {"Authorization": f"Bearer {relmark(home, 'users', 'token', 'owner').strip()}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600, trust_env=False) as api:
            yield api, link
    finally:
        server.terminate()
        server.wait()


@contextmanager
def browser_page(link: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(60_000)
        page.goto(link)
        yield page
