"""Passages and their pairs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from core.corpus import Entity, Pair, Passage
from db import projects
from db.tables import pairs, passages

PairKey = tuple[int, int, int]
"""A passage's id, and its first and second entity."""


@dataclass(frozen=True, slots=True)
class StoredPair:
    id: int
    passage_id: int
    pair: Pair


def _entities(passage: Passage) -> list[list[Any]] | None:
    if passage.entities is None:
        return None
    return [[e.start, e.end, e.type, e.id, e.meta] for e in passage.entities]


def _passage(row: Row[Any]) -> Passage:
    entities = None if row.entities is None else tuple(Entity(*entity) for entity in row.entities)
    return Passage(row.text, entities, (), row.imported_complete, row.source_id, row.meta, row.document, row.offset)


def ids_by_fingerprint(connection: Connection, project_id: int, wanted: Collection[bytes]) -> dict[bytes, int]:
    query = select(passages.c.fingerprint, passages.c.id).where(
        passages.c.project_id == project_id, passages.c.fingerprint.in_(wanted)
    )
    return dict(connection.execute(query).all())


def add(connection: Connection, project_id: int, new: Mapping[bytes, Passage]) -> dict[bytes, int]:
    """Store passages, by their fingerprints, with all their pairs."""
    if not new:
        return {}
    rows = [
        {
            "project_id": project_id,
            "text": passage.text,
            "entities": _entities(passage),
            "source_id": passage.id,
            "meta": passage.meta,
            "document": passage.document,
            "offset": passage.offset,
            "imported_complete": passage.complete,
            "fingerprint": fingerprint,
        }
        for fingerprint, passage in new.items()
    ]
    connection.execute(insert(passages), rows)
    ids = ids_by_fingerprint(connection, project_id, new.keys())
    _add_pairs(connection, project_id, {ids[fingerprint]: passage for fingerprint, passage in new.items()})
    return ids


def _add_pairs(connection: Connection, project_id: int, by_id: Mapping[int, Passage]) -> None:
    rows = [
        {"project_id": project_id, "passage_id": passage_id, "first": pair.first, "second": pair.second}
        for passage_id, passage in by_id.items()
        for pair in passage.pairs()
    ]
    if rows:
        connection.execute(insert(pairs), rows)
        projects.add_to_count(connection, project_id, "pair_count", len(rows))


def without_entities(connection: Connection, project_id: int, limit: int) -> dict[int, Passage]:
    query = select(passages).where(passages.c.project_id == project_id, passages.c.entities.is_(None))
    return {row.id: _passage(row) for row in connection.execute(query.limit(limit))}


def set_entities(connection: Connection, project_id: int, found: Mapping[int, tuple[Entity, ...]]) -> None:
    """For passages that have none. Another process may have been quicker with some."""
    filled = {}
    for passage_id, entities in found.items():
        passage = Passage("", entities)
        statement = update(passages).where(passages.c.id == passage_id, passages.c.entities.is_(None))
        if connection.execute(statement.values(entities=_entities(passage))).rowcount:
            filled[passage_id] = passage
    _add_pairs(connection, project_id, filled)


def entity_types(connection: Connection, project_id: int) -> set[str]:
    """Those of the first few thousand passages, which stand for the corpus."""
    query = select(passages.c.entities).where(passages.c.project_id == project_id).order_by(passages.c.id)
    return {entity[2] for entities in connection.scalars(query.limit(5000)) for entity in entities or () if entity[2]}


def count(connection: Connection, project_id: int) -> int:
    return connection.execute(select(func.count()).where(passages.c.project_id == project_id)).scalar_one()


def in_chunks(connection: Connection, project_id: int, size: int = 1000) -> Iterator[dict[int, Passage]]:
    """All passages by id, in the order of import, without their labels."""
    query = select(passages).where(passages.c.project_id == project_id).order_by(passages.c.id)
    for rows in connection.execute(query.execution_options(yield_per=size)).partitions():
        yield {row.id: _passage(row) for row in rows}


def pair_ids(connection: Connection, passage_ids: Collection[int]) -> dict[PairKey, int]:
    query = select(pairs.c.passage_id, pairs.c.first, pairs.c.second, pairs.c.id)
    rows = connection.execute(query.where(pairs.c.passage_id.in_(passage_ids)))
    return {(passage_id, first, second): pair_id for passage_id, first, second, pair_id in rows}


def pairs_after(connection: Connection, project_id: int, pair_id: int) -> list[tuple[int, int]]:
    """The id and the passage of each newer pair, in order."""
    query = select(pairs.c.id, pairs.c.passage_id).where(pairs.c.project_id == project_id, pairs.c.id > pair_id)
    return [(found, passage_id) for found, passage_id in connection.execute(query.order_by(pairs.c.id))]


_PAIRS = select(pairs).where(pairs.c.id.in_(bindparam("ids", expanding=True)))
_PASSAGES = select(passages).where(passages.c.id.in_(bindparam("ids", expanding=True)))


def load_pairs(connection: Connection, project_id: int, ids: Sequence[int]) -> list[StoredPair]:
    """Those of the pairs that belong to the project, in the order given."""
    found: dict[int, StoredPair] = {}
    for start in range(0, len(ids), 5000):
        rows = connection.execute(_PAIRS, {"ids": ids[start : start + 5000]}).all()
        wanted = list({row.passage_id for row in rows if row.project_id == project_id})
        texts = {row.id: _passage(row) for row in connection.execute(_PASSAGES, {"ids": wanted})}
        for row in rows:
            if row.passage_id in texts:
                found[row.id] = StoredPair(row.id, row.passage_id, Pair(texts[row.passage_id], row.first, row.second))
    return [found[pair_id] for pair_id in ids if pair_id in found]


def owned(connection: Connection, project_id: int, ids: Collection[int]) -> set[int]:
    return {row.id for row in connection.execute(_PAIRS, {"ids": list(ids)}) if row.project_id == project_id}
