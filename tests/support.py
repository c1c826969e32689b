"""What many tests share: the demo corpus with its labels, and a project driven through the services."""

import io
import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import httpx

from core.formats.native import from_row, read_passages
from core.formats.relations import read_relations
from core.profiles import SHIPPED_BASES
from db.users import Role
from webapp.cli.serving import DEMO
from webapp.services import access, accounts, answers, cards, exporting, importing, projects, relations, teamwork

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FAST_BASE = SHIPPED_BASES / "fast"
PASSAGES = list(read_passages(DEMO / "corpus.jsonl"))
RELATIONS = read_relations(DEMO / "relations.json")
STAFF = {"ann": Role.ANNOTATOR, "bo": Role.ANNOTATOR, "rae": Role.REVIEWER, "ada": Role.ADMIN}
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
RELMARK = str(Path(sys.executable).parent / "relmark")


def gold(card, passages=PASSAGES, names=tuple(relation.name for relation in RELATIONS)):
    """A card's true relations, as (name, reversed)."""
    for passage in passages:
        for pair in passage.pairs() if passage.text == card["text"] else ():
            if [mention.start for mention in pair.mentions] == [card["head"]["start"], card["tail"]["start"]]:
                return sorted(choice for choice in passage.answers()[pair.first, pair.second] if choice.name in names)
    raise LookupError(card)


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Timed out"
        time.sleep(0.05)
    return result


class Team:
    def __init__(self, home, name="news"):
        self.home, self.name = home, name
        self.worker = None

    @property
    def project(self):
        return projects.find(self.home, self.name)

    @property
    def query(self):
        return urlencode({"project": self.name})

    def import_demo(self, count=None, with_labels=False):
        return importing.import_corpus(
            self.home, self.name, lambda report: PASSAGES[:count], importing.Options(RELATIONS, with_labels)
        )

    def import_rows(self, rows, described=(), **options):
        def read(report):
            return [from_row(row, report, "row") for row in rows]

        return importing.import_corpus(self.home, self.name, read, importing.Options(described, **options))

    def add(self, name, role):
        return accounts.grant(self.home, name, role, self.project.id)

    def staffed(self):
        for name, role in STAFF.items():
            self.add(name, role)
        return self

    def member(self, name):
        return access.enter(self.home, accounts.find(self.home, name), self.name, Role.ANNOTATOR)

    def work(self):
        """Run the worker until it has caught up."""
        from webapp.jobs.worker import Worker

        self.worker = self.worker or Worker(self.home)
        while self.worker.step():
            pass

    @contextmanager
    def working(self):
        """A worker in the background, for services that ask it something."""
        self.work()
        done = threading.Event()

        def keep_working():
            while not done.wait(0.01):
                self.worker.step()

        thread = threading.Thread(target=keep_working)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def set_rules(self, **rules):
        teamwork.set_rules(self.member("ada"), teamwork.Rules(**rules))

    def relation_id(self, name):
        return next(stored.id for stored, _ in relations.listed(self.member("ada")) if stored.name == name)

    def label_all(self, name, limit=500):
        self.work()
        hand = self.cards(name, limit)
        submissions = [answers.Submission(c["id"], relations=[answers.Chosen(*r) for r in gold(c)]) for c in hand]
        assert not any(answers.save(self.member(name), submissions))
        return hand

    def cards(self, name, limit=500):
        return cards.lease(self.member(name), limit).cards

    def answer(self, name, card, *said, **details):
        chosen = [answers.Chosen(*relation) for relation in said]
        (fault,) = answers.save(self.member(name), [answers.Submission(card["id"], relations=chosen, **details)])
        if fault:
            raise fault

    def export(self, every_annotator=False):
        out = io.BytesIO()
        exporting.export(self.home, self.project.id, "native", out, every_annotator)
        return [json.loads(line) for line in out.getvalue().splitlines()]

    def final(self, card):
        """The card's exported relations as (name, reversed), or None while it is unlabelled."""
        row = next(row for row in self.export() if row["text"] == card["text"])
        starts = [entity["start"] for entity in row["entities"]]
        head, tail = starts.index(card["head"]["start"]), starts.index(card["tail"]["start"])
        links = [link for link in row.get("relations", ()) if {link["head"], link["tail"]} == {head, tail}]
        if not links and ("relations" not in row or row.get("partial")):
            return None
        return sorted((link["label"], link["head"] != head) for link in links if link["label"])


class Server:
    """`relmark serve` in a process of its own."""

    def __init__(self, home):
        self.home = home
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        command = [RELMARK, "serve", "--home", str(self.home.path), "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.greeting = self.process.stdout.readline()
        assert httpx.get(f"{self.url}/healthz", timeout=60, trust_env=False).is_success
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
