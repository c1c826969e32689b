"""Sends our export through a real Label Studio and compares what comes back.

Usage: python benchmarks/label_studio_import.py PATH_TO_LABEL_STUDIO_PROGRAM
"""

import argparse
import io
import json
import sys
import tempfile
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import httpx
from label_studio import labelling_config, running

from core.corpus import Entity, Link, Passage
from core.formats.checks import NO_RELATION
from core.formats.draft import UNTYPED
from core.formats.reading import read
from core.formats.report import Report
from core.formats.writing import write

CORPUS = Path(__file__).parents[1] / "webapp/demo/corpus.jsonl"


def row(id: str, text: str, types: dict[str, str | None], *links: Link, complete: bool = True) -> Passage:
    entities = tuple(Entity(text.index(name), text.index(name) + len(name), kind) for name, kind in types.items())
    return Passage(text, entities, links, complete, id)


ADA = "Ada founded Acme.", {"Ada": "PER", "Acme": "ORG"}
FOUNDED = Link(1, 0, "founded by")
HARD_ROWS = [
    row("emoji", "😀 👩‍🔬 Ada founded 🚀 Acme in Paris.", ADA[1], FOUNDED),
    row("line breaks", "News:\r\nAda\nKing founded\r\nAcme today.", {"Ada\nKing": "PER", "Acme": "ORG"}, FOUNDED),
    row("untyped", ADA[0], {"Ada": None, "Acme": None}, FOUNDED),
    row("two relations", *ADA, FOUNDED, Link(1, 0, "led by")),
    row("opposite directions", *ADA, FOUNDED, Link(0, 1, "works for")),
    row("one label both ways", "Ada wed Bob.", {"Ada": "PER", "Bob": "PER"}, Link(0, 1, "wed"), Link(1, 0, "wed")),
    row("annotators", *ADA, replace(FOUNDED, annotator="ann"), Link(0, 1, None, "bob"), Link(0, 1, "owns", "cy")),
    row("unrelated", *ADA),
    row("partial", *ADA, Link(0, 1, None), complete=False),
    row("unlabelled", *ADA, complete=False),
    row("no entities", "Nothing here.", {}, complete=False),
    Passage("Not searched yet.", id="raw", meta={"year": 1843}, document="a.txt", offset=40),
]


def imported(api: httpx.Client, passages: list[Passage]) -> int:
    """The id of a new project that holds the passages."""
    config = labelling_config(
        (entity.type or UNTYPED for passage in passages for entity in passage.entities or ()),
        (link.label or NO_RELATION for passage in passages for link in passage.links),
    )
    project = api.post("/api/projects/", json={"title": "Relmark", "label_config": config}).json()["id"]
    out = io.BytesIO()
    write(passages, "label-studio", out, Report())
    api.post(f"/api/projects/{project}/import", files={"file": ("relmark.json", out.getvalue())})
    return project


def snapshot_export(api: httpx.Client, project: int, report: Report) -> list[Passage]:
    """A snapshot, since the plain export gives only the ids of predictions."""
    url = f"/api/projects/{project}/exports/"
    snapshot = api.post(url, json={"serialization_options": {"predictions": {"only_id": False}}}).json()["id"]
    return parsed(api.get(f"{url}{snapshot}/download"), report)


def parsed(response: httpx.Response, report: Report) -> list[Passage]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.json")
        path.write_bytes(response.content)
        return list(read([path], report))


def compared(passage: Passage | None) -> Passage | None:
    """The order of links means nothing."""
    return passage and replace(passage, links=tuple(sorted(passage.links, key=repr)))


def differences(sent: list[Passage], back: list[Passage]) -> list[dict[str, str]]:
    pairs = zip_longest(*(sorted(passages, key=lambda passage: str(passage.id)) for passages in (sent, back)))
    return [{"sent": repr(one), "back": repr(other)} for one, other in pairs if compared(one) != compared(other)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program
    sent = [replace(passage, id=at) for at, passage in enumerate(read([CORPUS], Report()))] + HARD_ROWS
    with running(program) as server:
        api = server.api
        version = api.get("/api/version/").json()["release"]
        project = imported(api, sent)
        snapshot = snapshot_export(api, project, report := Report())
        plain = parsed(api.get(f"/api/projects/{project}/export?exportType=JSON&download_all_tasks=true"), Report())
    without_predictions = [one if one.links or one.complete else replace(one, entities=None) for one in sent]
    found = {"snapshot": differences(sent, snapshot), "plain": differences(without_predictions, plain)}
    summary = {"label_studio": version, "sent": len(sent), "back": report.lines(), "differences": found}
    print(json.dumps(summary, indent=2))
    return int(any(found.values()))


if __name__ == "__main__":
    sys.exit(main())
