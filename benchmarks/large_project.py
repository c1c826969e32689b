"""A project of any size, made quickly: Re-DocRED's sentences repeated, with perturbed copies of their real vectors."""

import gzip
import json
from itertools import cycle
from math import comb
from pathlib import Path

import numpy as np
from sqlalchemy import update

from core.zeroshot.index import DescriptionIndex
from core.zeroshot.search import PairIndex
from db import relations, tables
from db.settling import Authority
from webapp.home import Home
from webapp.jobs.consultant import RETRIEVED
from webapp.jobs.pool import Pool
from webapp.services import accounts, projects

RELATIONS = 200
REAL_PAIRS = 10_000
_NOISE = 24
"""The most that is added to a stored number, of ±127."""
_PAIRS_AT_ONCE = 20_000


def write_files(data: Path, folder: Path, pairs: int) -> int:
    """`rows.jsonl`, a tenth labelled, and `relations.json`. Returns the pairs before the text repeats."""
    described = {one["name"]: one for one in json.loads((data / "redocred/relations.json").read_text())}
    for one in json.loads((data / "wikidata-properties.json").read_text()):
        described.setdefault(one["name"], {"name": one["name"], "description": one["description"]})
    (folder / "relations.json").write_text(json.dumps(list(described.values())[:RELATIONS]))
    real, period = [], 0
    with gzip.open(data / "redocred/all.jsonl.gz") as file:
        while period < min(pairs, REAL_PAIRS):
            real.append(json.loads(file.readline()))
            period += comb(len(real[-1]["entities"]), 2)
    with (folder / "rows.jsonl").open("w") as out:
        for number, row in enumerate(cycle(real)):
            kept = ("text", "entities", "relations") if number % 10 == 0 else ("text", "entities")
            print(json.dumps({key: row[key] for key in kept} | {"id": number}), file=out)
            if (pairs := pairs - comb(len(row["entities"]), 2)) <= 0:
                return period


def finish(home_path: Path, name: str, period: int) -> None:
    """Store the vectors, and turn the imported labels into ones that the owner gave in the app."""
    home = Home(home_path)
    pool, generator = Pool(home, projects.find(home, name)), np.random.default_rng(0)
    real = pool.vectors(np.arange(period))
    for start in range(period, len(pool.table), _PAIRS_AT_ONCE):
        rows = np.arange(start, min(start + _PAIRS_AT_ONCE, len(pool.table)))
        copies = real[rows % period]
        noise = generator.integers(-_NOISE, _NOISE + 1, copies["parts"].shape, dtype=np.int16)
        copies["parts"] = (copies["parts"] + noise).clip(-127, 127)
        pool.store.add(pool.table["key"][rows].tolist(), copies)
    accounts.owner_link(home)
    owner = accounts.find(home, "owner")
    given = {"user_id": owner.id, "annotator": owner.name, "authority": Authority.ANNOTATOR, "duration_ms": 1500}
    with home.db.write() as connection:
        connection.execute(update(tables.labels).values(suggested=[[None, False, 0.9, "zero-shot"]], **given))


def index_recall(home_path: Path, name: str) -> float:
    """The share of the ten best pairs by eq. 10 that the index retrieves, over twenty descriptions."""
    home = Home(home_path)
    pool = Pool(home, projects.find(home, name))
    with home.db.read() as connection:
        exact = DescriptionIndex(
            pool.base, [one.relation for one in relations.offered(connection, pool.project_id)[:20]]
        )
    index, scores = PairIndex(pool.base.size), []
    for rows in np.array_split(np.arange(len(pool.table)), len(pool.table) // _PAIRS_AT_ONCE + 1):
        vectors = pool.vectors(rows)
        index.add(rows, vectors)
        scores.append(exact.scores(vectors).max(axis=2))
    best = np.argsort(-np.concatenate(scores), axis=0)[:10].T
    found = [index.nearest(vector, pool.base.settings.entity_weight, RETRIEVED) for vector in exact.vectors]
    return float(np.mean([np.isin(*both) for both in zip(best, found, strict=True)]))
