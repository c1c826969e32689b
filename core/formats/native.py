"""The native format: one JSON object a line."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from core.corpus import Entity, Link, Passage, Relation


def read_passages(path: Path) -> Iterator[Passage]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            row = json.loads(line)
            entities = tuple(Entity(e["start"], e["end"], e.get("type")) for e in row["entities"])
            links = tuple(Link(r["head"], r["tail"], r["label"]) for r in row.get("relations", ()))
            yield Passage(row["text"], entities, links, "relations" in row and not row.get("partial"))


def read_relations(path: Path) -> list[Relation]:
    rows: list[Any] = json.loads(path.read_text(encoding="utf-8"))
    return [Relation(r["name"], r["description"], r.get("symmetric", False)) for r in rows]
