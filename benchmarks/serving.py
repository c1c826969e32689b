"""A scratch Relmark, driven only through its commands, its API and a browser."""

import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx
import psutil
from playwright.sync_api import Page, sync_playwright

PROGRAM = Path(sys.executable).parent / "relmark"
_KEY_TO_PAINT = """() => new Promise((done) => {
    const card = () => document.querySelector("[data-card]")?.dataset.card;
    const [before, start] = [card(), performance.now()];
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
    const look = () => requestAnimationFrame(() =>
        card() && card() !== before ? setTimeout(() => done(performance.now() - start)) : look());
    look();
})"""


def relmark(home: Path, *arguments: object) -> str:
    command = [PROGRAM, "--home", home, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def wait_for(condition: Callable[[], object], seconds: float = 900) -> float:
    """Returns how long it took."""
    start = time.perf_counter()
    while not condition():
        if time.perf_counter() - start > seconds:
            raise TimeoutError
        time.sleep(0.02)
    return time.perf_counter() - start


@contextmanager
def served(home: Path, *command: str) -> Iterator[tuple[httpx.Client, str, psutil.Process]]:
    """The owner's API client, the link that a start prints, and the server's process."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [PROGRAM, *(command or ["serve"]), "--home", home, "--port", str(port)], stdout=subprocess.PIPE, text=True
    )
    try:
        link = server.stdout.readline().split()[-1]
        headers = {"Authorization": f"Bearer {relmark(home, 'users', 'token', 'owner').strip()}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600, trust_env=False) as api:
            yield api, link, psutil.Process(server.pid)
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
        # Label Studio's pages would load scripts from elsewhere.
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        page.goto(link)
        yield page


def key_to_paint_ms(page: Page, latency_ms: int = 0) -> float:
    """From a key to the frame that shows the next card, at ten keys a second."""
    tools = page.context.new_cdp_session(page)
    link = {"offline": False, "latency": latency_ms, "downloadThroughput": -1, "uploadThroughput": -1}
    tools.send("Network.enable")
    tools.send("Network.emulateNetworkConditions", link)
    found = median(time.sleep(0.1) or page.evaluate(_KEY_TO_PAINT) for _ in range(30))
    tools.detach()
    return found
