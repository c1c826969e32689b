"""Times the commands, the API and the browser on Wiki-ZSL's sentences, and Label Studio's API beside them. Prints JSON.

python benchmarks/speed.py DATA_FOLDER [--rows N] [--label-studio PROGRAM]
"""

import argparse
import gzip
import json
import random
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import httpx
import label_studio
from serving import PROGRAM, browser_page, key_to_paint_ms, relmark, seconds, served, wait_for

ROOT = "/api/projects/wiki"
_SUBMIT_TO_PAINT = """() => new Promise((done, fail) => {
    const text = () => document.querySelector(".lsf-htx-richtext")?.textContent;
    const [before, start] = [text(), performance.now()];
    document.querySelector("button[name=submit]").click();
    const look = () => requestAnimationFrame(() =>
        text() && text() !== before ? setTimeout(() => done(performance.now() - start)) : look());
    look();
    setTimeout(fail, 20000);
})"""
Step = Callable[[httpx.Client], object]
"""Fetches the next card, saves an answer, and returns which card it was."""


def labelling(api: httpx.Client, step: Step) -> dict[str, float]:
    alone = [seconds(lambda: step(api)) for _ in range(60)]
    clients = [
        httpx.Client(base_url=api.base_url, headers=api.headers, timeout=600, trust_env=False) for _ in range(20)
    ]
    cards, times, start = [], [], time.perf_counter()

    def label_for_ten_seconds(client: httpx.Client) -> None:
        while time.perf_counter() - start < 10:
            times.append(seconds(lambda: cards.append(step(client))))

    with ThreadPoolExecutor(len(clients)) as threads:
        list(threads.map(label_for_ten_seconds, clients))
    saved = [card for card in cards if card is not None]
    return {
        "save_and_fetch_ms": 1000 * median(alone),
        "labels_per_second_20_clients": len(saved) / (time.perf_counter() - start),
        "p95_ms_20_clients": 1000 * quantiles(times, n=20)[-1],
        "failures_20_clients": len(cards) - len(saved),
        "duplicates_20_clients": len(saved) - len(set(saved)),
    }


def ours(api: httpx.Client) -> object:
    for card in api.post(f"{ROOT}/cards?limit=1").raise_for_status().json()["cards"]:
        api.put(f"{ROOT}/cards/{card['id']}/label", json={"relations": []}).raise_for_status()
        return card["id"]
    return None


def time_relmark(home: Path, rows: Path, relations: Path, count: int) -> dict[str, float]:
    result = {"help_seconds": seconds(lambda: subprocess.run([PROGRAM, "--help"], capture_output=True, check=True))}
    start = time.perf_counter()
    with served(home.with_name("demo"), "demo", "--no-browser") as (_, link, _), browser_page(link) as page:
        page.wait_for_selector(".option")
        result["demo_to_first_suggestion_seconds"] = time.perf_counter() - start
    relmark(home, "import", "wiki", rows, "--relations", relations, "--without-labels")
    start = time.perf_counter()
    with served(home) as (api, link, _):
        wait_for(lambda: time.sleep(0.2) or api.post(f"{ROOT}/cards?limit=1").json()["cards"])
        result["start_to_first_card_seconds"] = time.perf_counter() - start
        wait_for(lambda: time.sleep(1) or api.get(ROOT).json()["encoded"] == count, 7200)
        result["start_to_all_encoded_seconds"] = time.perf_counter() - start
        with browser_page(link) as page:
            page.wait_for_selector(".option")
            result["answer_to_paint_ms"] = key_to_paint_ms(page)
        result |= labelling(api, ours)
        api.post("/api/projects", json={"name": "labelled"})
        imported = seconds(
            lambda: api.post("/api/projects/labelled/import", content=rows.read_bytes()).raise_for_status()
        )
    result["export_command_seconds"] = seconds(lambda: relmark(home, "export", "labelled"))
    with served(home) as (api, *_):
        api.get("/healthz")
        exported = seconds(lambda: api.get("/api/projects/labelled/export").raise_for_status())
    return result | {"import_rows_per_second": count / imported, "export_rows_per_second": count / exported}


def label_studio_answer_to_paint_ms(server: label_studio.Server, project: int) -> float:
    address = str(server.api.base_url)
    with browser_page(f"{address}/user/login/") as page:
        page.fill("#email", server.email)
        page.fill("#password", server.password)
        page.click("button[type=submit]")
        page.goto(f"{address}/projects/{project}/data?labeling=1")
        page.wait_for_selector(".lsf-htx-richtext")
        return median(time.sleep(0.7) or page.evaluate(_SUBMIT_TO_PAINT) for _ in range(10))


def time_label_studio(program: Path, home: Path, count: int) -> dict[str, float]:
    with label_studio.running(program) as server:
        api = server.api
        config = label_studio.labelling_config(["entity"], ["related"])
        bare, labelled = (
            api.post("/api/projects", json={"title": title, "label_config": config}).json()["id"]
            for title in ("bare", "labelled")
        )
        tasks = json.loads(relmark(home, "export", "labelled", "--format", "label-studio"))
        imported = seconds(lambda: api.post(f"/api/projects/{labelled}/import", json=tasks))
        exported = seconds(lambda: api.get(f"/api/projects/{labelled}/export?exportType=JSON"))
        api.post(f"/api/projects/{bare}/import", json=[{"data": task["data"]} for task in tasks])

        def theirs(client: httpx.Client) -> object:
            reply = client.get(f"/api/projects/{bare}/next")
            task = reply.json()["id"] if reply.is_success else None
            return (
                task if task and client.post(f"/api/tasks/{task}/annotations", json={"result": []}).is_success else None
            )

        rates = {"import_rows_per_second": count / imported, "export_rows_per_second": count / exported}
        painted = label_studio_answer_to_paint_ms(server, bare)
        return labelling(api, theirs) | rates | {"answer_to_paint_ms": painted}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--label-studio", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, gzip.open(options.data / "wikizsl" / "all.jsonl.gz") as corpus:
        home, rows = Path(scratch, "home"), Path(scratch, "rows.jsonl")
        rows.write_bytes(b"".join(random.Random(0).sample(list(corpus), options.rows)))
        results = {"relmark": time_relmark(home, rows, options.data / "wikizsl" / "relations.json", options.rows)}
        if options.label_studio:
            results["label studio"] = time_label_studio(options.label_studio, home, options.rows)
    print(json.dumps({name: {k: round(v, 2) for k, v in result.items()} for name, result in results.items()}, indent=2))
