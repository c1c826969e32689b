"""Times the features through the commands, the API and the browser, in projects of growing size. Prints JSON lines.

python benchmarks/scale.py DATA_FOLDER [--pairs 1000 100000 1000000]
"""

import argparse
import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import httpx
import large_project
import psutil
from playwright.sync_api import Page
from serving import browser_page, key_to_paint_ms, relmark, seconds, served, wait_for

ROOT = "/api/projects/large"
# What each page shows last.
PAGES = {
    "Relations": "table.list >> visible=true",
    "Batch": "#batch .empty",
    "Browse": "table.list >> visible=true",
    "Dashboard": "h2:has-text('Labels per relation')",
    "Data": ".figures >> visible=true",
    "Models": "h2:has-text('In use')",
    "Team": "h2:has-text('Assign documents')",
    "People": "table.list >> visible=true",
}


def labelling(api: httpx.Client, count: int = 150) -> dict[str, float]:
    """At a brisk pace, so that the worker is ranking as it would be."""
    fetches, saves, cards = [], [], []
    for _ in range(count):
        fetches.append(seconds(lambda: cards.extend(api.post(f"{ROOT}/cards?limit=1").json()["cards"])))
        saves.append(seconds(lambda: save(api, cards.pop()["id"])))
        time.sleep(0.02)
    return {
        "fetch_ms": 1000 * median(fetches),
        "save_ms": 1000 * median(saves),
        "save_p95_ms": 1000 * quantiles(saves, n=20)[-1],
    }


def save(api: httpx.Client, card: int) -> None:
    api.put(f"{ROOT}/cards/{card}/label", json={"relations": []}).raise_for_status()


def stored(home: Path, query: str) -> object:
    with closing(sqlite3.connect(home / "relmark.db")) as connection:
        return connection.execute(query).fetchone()[0]


def wait_until_idle(server: psutil.Process) -> None:
    jobs = server.children()
    wait_for(lambda: sum(job.cpu_percent(0.3) for job in jobs) < 20)


def through_the_api(home: Path, api: httpx.Client, server: psutil.Process) -> dict[str, float]:
    result = labelling(api)

    def label_to_queue() -> float:
        wait_until_idle(server)
        card = api.post(f"{ROOT}/cards?limit=1").json()["cards"][0]["id"]
        save(api, card)
        # The card leaves the stored queue with the first ranking that has learned its label.
        return wait_for(lambda: not stored(home, f"SELECT count(*) FROM queue WHERE pair_id = {card}"))

    result["label_to_queue_s"] = median(label_to_queue() for _ in range(3))
    api.post(
        f"{ROOT}/relations", json={"name": "flows into", "description": "the river ends in the sea"}
    ).raise_for_status()
    result["new_relation_s"] = wait_for(lambda: stored(home, "SELECT queue_revision = revision FROM projects"))
    row = {"text": "Ada founded Acme.", "entities": [{"start": 0, "end": 3}, {"start": 12, "end": 16}]}
    result["predict_s"] = seconds(lambda: api.post(f"{ROOT}/predict", json={"rows": [row]}).raise_for_status())
    return result


def while_training(api: httpx.Client, server: psutil.Process) -> dict[str, float]:
    run = f"{ROOT}/runs/{api.post(f'{ROOT}/runs').json()['id']}"
    wait_for(lambda: time.sleep(0.5) or api.get(run).json()["losses"])
    result = {
        "save_p95_while_training_ms": labelling(api)["save_p95_ms"],
        "training_job_gb": peak_gb(server.children()[-1]),
    }
    api.post(f"{ROOT}/runs/cancel").raise_for_status()
    return result


def in_the_browser(page: Page, server: psutil.Process) -> dict[str, float]:
    page.wait_for_selector(".option")
    result = {"page_Label_s": seconds(lambda: (page.reload(), page.wait_for_selector(".option")))}
    result |= {"key_to_paint_ms": key_to_paint_ms(page), "key_to_paint_80_ms_away_ms": key_to_paint_ms(page, 80)}
    wait_until_idle(server)

    def timed(name: str, tab: str | None, action, shown: str) -> None:
        if tab:
            page.get_by_role("tab", name=tab).click()
            wait_until_idle(server)
        result[name] = seconds(lambda: (action(), page.wait_for_selector(shown)))

    for tab, shown in PAGES.items():
        timed(f"page_{tab}_s", None, page.get_by_role("tab", name=tab).click, shown)
        if tab == "Dashboard":
            result["quality_estimates_s"] = result["page_Dashboard_s"] + seconds(
                lambda: page.wait_for_selector("text=Learning curve")
            )
    timed(
        "first_matches_s",
        "Relations",
        lambda: page.get_by_label("Description").fill("the band recorded the album"),
        "#matches",
    )
    search = page.get_by_placeholder("Search, then Enter")
    timed(
        "search_without_a_match_s",
        "Browse",
        lambda: (search.fill("no such wörds"), search.press("Enter")),
        "text=No pair matches",
    )
    return result


def peak_gb(process: psutil.Process) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9


def measure(data: Path, folder: Path, pairs: int) -> dict[str, float]:
    home, period = folder / "home", large_project.write_files(data, folder, pairs)
    files = folder / "rows.jsonl", "--relations", folder / "relations.json"
    result = {"import_command_s": seconds(lambda: relmark(home, "import", "large", *files))}
    large_project.finish(home, "large", period)
    result["vector_bytes_a_pair"] = next(home.glob("vectors/*/*.bin")).stat().st_size / stored(
        home, "SELECT count(*) FROM pairs"
    )
    result["database_bytes_a_pair"] = (home / "relmark.db").stat().st_size / pairs
    result["index_recall"] = large_project.index_recall(home, "large")
    result["export_command_s"] = seconds(lambda: relmark(home, "export", "large"))
    result["backup_command_s"] = seconds(lambda: relmark(home, "backup", folder / "backup.zip"))
    start = time.perf_counter()
    with served(home) as (api, link, server):
        wait_for(lambda: time.sleep(0.2) or api.post(f"{ROOT}/cards?limit=1").json()["cards"])
        result["start_to_first_card_s"] = time.perf_counter() - start
        wait_until_idle(server)
        result["start_to_indexed_s"] = time.perf_counter() - start
        result |= through_the_api(home, api, server)
        with browser_page(link) as page:
            result |= in_the_browser(page, server)
        result["worker_gb"] = max(map(peak_gb, server.children()))
        return result | while_training(api, server) | {"web_gb": peak_gb(server)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", nargs="+", type=int, default=[1000, 100_000, 1_000_000])
    options = parser.parse_args()
    for count in options.pairs:
        with TemporaryDirectory() as scratch:
            found = measure(options.data, Path(scratch), count)
        print(json.dumps({"pairs": count} | {name: round(value, 2) for name, value in found.items()}), flush=True)
