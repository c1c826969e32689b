"""Kill the server, its jobs and imports while 20 clients label, then check that nothing was lost. Linux only.

    python benchmarks/kills.py [--rounds 10] [--seed 0]

A round is five kills. The seed fixes their order, their delays and the answers, but not the system's scheduling.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import httpx
from sqlalchemy import text

from db.users import Role
from webapp.cli.serving import DEMO
from webapp.home import Home
from webapp.services import accounts, projects, training

RELMARK = str(Path(sys.executable).parent / "relmark")
ROWS = [json.loads(line) for line in (DEMO / "corpus.jsonl").read_text(encoding="utf-8").splitlines()]
PAIRS = sum(len(row["entities"]) * (len(row["entities"]) - 1) // 2 for row in ROWS)
DIRECTED = [one["name"] for one in json.loads((DEMO / "relations.json").read_bytes()) if not one.get("symmetric")]
CLIENTS = 20
COPIES_TO_LABEL = 24
COPIES_IN_AN_IMPORT = 14  # Three transactions, so that a kill can fall between two.
MAX_SECONDS = 900


def copies(name, count):
    return [row | {"text": f"{row['text']} ({name}.{copy})"} for copy in range(count) for row in ROWS]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


def has_open(pid, suffix):
    with contextlib.suppress(OSError):
        return any(str(file.readlink()).endswith(suffix) for file in Path(f"/proc/{pid}/fd").iterdir())
    return False


class Site:
    """A served home. Its project "team" is unlabelled, and everything that its processes print goes to a log."""

    def __init__(self, home_path, log, count):
        self.home, self.log, self.server = Home(home_path), log, None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        corpus = write_rows(log.with_name("team.jsonl"), copies("team", count))
        assert (
            self.spawn("import", "team", corpus, "--relations", DEMO / "relations.json", "--without-labels").wait() == 0
        )
        training.set_shots(self.home, projects.find(self.home, "team").id, 2)
        self.admin = self.client("admin", Role.ADMIN)

    def command(self, *arguments):
        return [RELMARK, "--home", str(self.home.path), *map(str, arguments)]

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            return subprocess.Popen(self.command(*arguments), stdout=log, stderr=log)

    def client(self, name, role):
        token = accounts.issue(self.home, accounts.grant(self.home, name, role, None), "token")
        url, headers = f"http://127.0.0.1:{self.port}/api/projects", {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)

    def start(self):
        def answers():
            with contextlib.suppress(httpx.TransportError):
                return self.admin.get("team").is_success

        self.server = self.spawn("serve", "--port", self.port)
        assert wait_for(answers, 120), self.log.read_text()

    def stop(self):
        """The server's children follow by themselves."""
        if self.server:
            self.server.kill()
            self.server.wait()

    def child_holding(self, lock):
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                parent = int(stat.read_text().rpartition(")")[2].split()[1])
                if parent == self.server.pid and has_open(stat.parent.name, f"/{lock}.lock"):
                    return int(stat.parent.name)
        return None

    def query(self, sql):
        with self.home.db.read() as connection:
            return connection.execute(text(sql)).all()

    def export(self, project):
        return [
            json.loads(line) for line in self.admin.get(f"{project}/export").raise_for_status().content.splitlines()
        ]

    def lost(self, acknowledged):
        """Of (card, answer) pairs, how many are missing from the export, and how many are not in the table once."""
        exported = exported_answers(self.export("team"))
        stored = Counter(pair for (pair,) in self.query("SELECT pair_id FROM labels WHERE user_id IS NOT NULL"))
        return {
            "missing_from_export": sum(
                exported.get((card["text"], card["head"]["start"], card["tail"]["start"]))
                != {(relation["name"], relation["reversed"]) for relation in answer}
                for card, answer in acknowledged
            ),
            "not_stored_exactly_once": sum(stored[card["id"]] != 1 for card, _ in acknowledged),
        }


def exported_answers(rows):
    found = {}
    for row in rows:
        starts = [entity["start"] for entity in row["entities"]]
        if "relations" in row and not row.get("partial"):
            found |= {(row["text"], first, second): set() for first in starts for second in starts if first < second}
        for link in row.get("relations", ()):
            head, tail = starts[link["head"]], starts[link["tail"]]
            answer = found.setdefault((row["text"], min(head, tail), max(head, tail)), set())
            if link["label"]:
                answer.add((link["label"], head > tail))
    return found


def some_answer(chance):
    return [{"name": chance.choice(DIRECTED), "reversed": chance.random() < 0.5}] if chance.random() < 0.7 else []


class Trial:
    def __init__(self, site, seed):
        self.site, self.seed, self.over = site, seed, Event()
        self.deadline = time.monotonic() + MAX_SECONDS
        self.acknowledged, self.acknowledged_at, self.errors = [], 0, []
        self.files, self.wanted = Counter(), {"api": Event(), "command": Event()}
        self.importer, self.counts, self.kills = None, Counter(), Counter()

    def send(self, client, method, path, **options):
        """Repeats the request until the server answers."""
        while time.monotonic() < self.deadline:
            try:
                reply = client.request(method, path, **options)
            except httpx.TransportError:
                time.sleep(1)
                continue
            if not reply.is_success and "already training" not in reply.text:
                self.errors.append(f"{method} {path}: {reply.status_code} {reply.text[:200]}")
            return reply
        raise TimeoutError(path)

    def label(self, number, client):
        chance = random.Random(f"{self.seed}/{number}")
        while not self.over.wait(chance.random()):
            for card in self.send(client, "POST", "team/cards?limit=10").json().get("cards", ()):
                answer = some_answer(chance)
                if self.send(client, "PUT", f"team/cards/{card['id']}/label", json={"relations": answer}).is_success:
                    self.acknowledged.append((card, answer))
                    self.acknowledged_at = time.monotonic()
                if self.over.wait(chance.uniform(0, 2)):
                    return

    def train(self):
        while not self.over.wait(2):
            if self.acknowledged:
                self.send(self.site.admin, "POST", "team/runs")

    def keep_importing(self, way):
        """One new file after another into the project named `way`, each repeated until it gets through."""
        while not self.over.is_set():
            self.wanted[way].clear()
            rows = copies(f"{way}{self.files[way]}", COPIES_IN_AN_IMPORT)
            path = write_rows(self.site.log.with_name(f"{way}.jsonl"), rows)
            if way == "api":
                self.send(self.site.admin, "POST", "api/import", content=path.read_bytes())
            while way == "command":
                self.importer = self.site.spawn("import", way, path)
                if self.importer.wait(300) != -signal.SIGKILL:
                    break
                self.counts["import_commands_cut_half_way"] += self.half_imported(way)
            self.files[way] += 1
            self.wanted[way].wait(60)

    def half_imported(self, way):
        return bool(projects.find(self.site.home, way).pair_count % (PAIRS * COPIES_IN_AN_IMPORT))

    def busy(self, victim):
        """The victim's process id, once it is past its start-up and at work."""
        if victim in ("worker", "training"):
            return self.site.child_holding(victim)
        way, process = ("api", self.site.server) if victim == "server" else ("command", self.importer)
        if not self.half_imported(way):
            self.wanted[way].set()
            return None
        return process.pid if way == "api" or has_open(process.pid, ".jsonl") else None

    def kill(self, victim, chance):
        while time.monotonic() < self.deadline:
            if not (pid := wait_for(lambda: self.busy(victim), 1)):
                continue
            self.wanted["api"].clear()
            self.wanted["command"].clear()
            time.sleep(chance.uniform(0, 4 if victim in ("worker", "training") else 0.5))
            if victim == "server" or self.busy(victim) == pid:
                self.counts["kills_within_1s_of_a_label"] += time.monotonic() - self.acknowledged_at < 1
                os.kill(pid, signal.SIGKILL)
                self.kills[victim] += 1
                print(f"Killed {victim} after {len(self.acknowledged)} labels", file=sys.stderr)
                time.sleep(0.3)
                return
        raise TimeoutError(f"No {victim} to kill")

    def run(self, rounds):
        site, chance = self.site, random.Random(self.seed)
        clients = [site.client(f"annotator{number}", Role.ANNOTATOR) for number in range(CLIENTS)]
        for way in self.wanted:
            projects.create(site.home, way)
        site.start()
        assert wait_for(lambda: projects.find(site.home, "team").encoded_count > 300 * rounds, 180), "Too slow"
        with ThreadPoolExecutor(CLIENTS + 3) as threads:
            tasks = [threads.submit(self.label, *client) for client in enumerate(clients)]
            tasks += [threads.submit(self.train), *(threads.submit(self.keep_importing, way) for way in self.wanted)]
            try:
                for number in range(rounds):
                    # A training job is slow to start, so every other round leaves it to die with the server.
                    jobs = chance.sample(["worker", "worker" if number % 2 else "training"], 2)
                    for victim in ["import", "import", *jobs, "server"]:
                        self.kill(victim, chance)
                    site.server.wait()
                    self.counts["api_imports_cut_half_way"] += self.half_imported("api")
                    site.start()
            finally:
                self.over.set()
                for event in self.wanted.values():
                    event.set()
        for task in tasks:
            task.result()

    def imported_whole(self, way):
        def names(rows):
            """Without directions, which a symmetric relation does not keep."""
            return {pair: {name for name, _ in answer} for pair, answer in exported_answers(rows).items()}

        site, project = self.site, projects.find(self.site.home, way)
        given = [row for number in range(self.files[way]) for row in copies(f"{way}{number}", COPIES_IN_AN_IMPORT)]
        found, labels = site.export(way), site.query(f"SELECT id FROM labels WHERE project_id = {project.id}")
        # Encoding these rows would starve the last training run.
        projects.delete(site.home, project, way)
        return len(found) == len(given) and names(found) == names(given) and len(labels) == len(names(given))

    def faults(self):
        site, active = self.site, "SELECT id FROM runs WHERE state IN ('queued', 'running')"
        wrong_imports = [way for way in self.wanted if not self.imported_whole(way)]
        wait_for(lambda: not site.query(active), 300)
        log = site.log.read_text()
        return site.lost(self.acknowledged) | {
            "error_replies": self.errors[:10],
            "logged_errors": [line for line in log.splitlines() if "locked" in line or "Error" in line][:10],
            "runs_left_active": len(site.query(active)),
            "runs_failed_by_themselves": [
                message
                for (message,) in site.query("SELECT message FROM runs WHERE state = 'failed'")
                if "was stopped" not in message
            ],
            "wrong_imports": wrong_imports,
            "database": site.home.db.faults(),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options, started = parser.parse_args(), time.monotonic()
    with TemporaryDirectory() as scratch:
        site = Site(Path(scratch, "home"), Path(scratch, "log"), COPIES_TO_LABEL)
        trial = Trial(site, options.seed)
        try:
            trial.run(options.rounds)
            faults = trial.faults()
        finally:
            site.stop()
        figures = {
            "kills": trial.kills,
            "labels_acknowledged": len(trial.acknowledged),
            **trial.counts,
            "rows_imported": {way: count * COPIES_IN_AN_IMPORT * len(ROWS) for way, count in trial.files.items()},
            "runs": dict(site.query("SELECT state, count(*) FROM runs GROUP BY state")),
            "seconds": round(time.monotonic() - started),
        }
    print(json.dumps(figures | {"faults": faults}, indent=2))
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
