"""Passages and their pairs."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from core.corpus import Entity, Pair, Passage
from core.lots import is_audit
from db import projects
from db.tables import pairs, passages

PairKey = tuple[int, int, int]
"""A passage's id, and its first and second entity."""


@dataclass(frozen=True, slots=True)
class StoredPassage:
    id: int
    whole: Passage
    """With its deleted entities, as the pairs number them."""
    deleted: frozenset[int]
    version: int


@dataclass(frozen=True, slots=True)
class StoredPair:
    id: int
    passage: StoredPassage
    first: int
    second: int

    @property
    def removed(self) -> bool:
        return self.first in self.passage.deleted or self.second in self.passage.deleted

    @property
    def pair(self) -> Pair:
        dropped = self.passage.deleted - {self.first, self.second}
        first, second = (index - sum(other < index for other in dropped) for index in (self.first, self.second))
        return Pair(self.passage.whole.without(dropped), first, second)


class PairFacts(NamedTuple):
    id: int
    passage_id: int
    removed: bool


def entity_rows(entities: Sequence[Entity] | None) -> list[list[Any]] | None:
    return None if entities is None else [[e.start, e.end, e.type, e.id, e.meta] for e in entities]


def from_row(row: Row[Any]) -> StoredPassage:
    entities = None if row.entities is None else tuple(Entity(*entity) for entity in row.entities)
    whole = Passage(row.text, entities, (), row.imported_complete, row.source_id, row.meta, row.document, row.offset)
    return StoredPassage(row.id, whole, frozenset(row.deleted_entities or ()), row.version)


def digest(passage: Passage) -> bytes:
    """What an import recognises a row by."""
    entities = passage.entities and [(entity.start, entity.end, entity.type) for entity in passage.entities]
    identity = [passage.text, entities, passage.id, passage.meta, passage.document, passage.offset]
    return hashlib.blake2b(json.dumps(identity, sort_keys=True).encode(), digest_size=16).digest()


def ids_by_fingerprint(connection: Connection, project_id: int, wanted: Collection[bytes]) -> dict[bytes, int]:
    query = select(passages.c.fingerprint, passages.c.id).where(
        passages.c.project_id == project_id, passages.c.fingerprint.in_(wanted)
    )
    return dict(connection.execute(query).all())


def add(connection: Connection, project_id: int, new: Mapping[bytes, Passage], as_test: bool) -> dict[bytes, int]:
    """Store passages, by their fingerprints, with all their pairs."""
    if not new:
        return {}
    rows = [
        {
            "project_id": project_id,
            "text": passage.text,
            "entities": entity_rows(passage.entities),
            "split": "test" if as_test else "audit" if is_audit(passage.text) else "pool",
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
    keys = [(ids[key], pair.first, pair.second) for key, passage in new.items() for pair in passage.pairs()]
    add_pairs(connection, project_id, keys)
    return ids


def add_pairs(connection: Connection, project_id: int, keys: Sequence[PairKey]) -> None:
    if keys:
        rows = [{"project_id": project_id, "passage_id": p, "first": one, "second": other} for p, one, other in keys]
        connection.execute(insert(pairs), rows)
        projects.add_to_count(connection, project_id, "pair_count", len(rows))


def mark_as_test(connection: Connection, project_id: int, passage_ids: Collection[int]) -> None:
    statement = update(passages).where(passages.c.id.in_(passage_ids), passages.c.split != "test")
    if connection.execute(statement.values(split="test")).rowcount:
        projects.start_epoch(connection, project_id)


def without_entities(connection: Connection, project_id: int, limit: int) -> dict[int, str]:
    query = select(passages.c.id, passages.c.text).where(
        passages.c.project_id == project_id, passages.c.entities.is_(None)
    )
    return dict(connection.execute(query.limit(limit)).all())


def any_in(connection: Connection, project_id: int) -> bool:
    return connection.scalar(select(passages.c.id).where(passages.c.project_id == project_id).limit(1)) is not None


def entity_types(connection: Connection, project_id: int) -> set[str]:
    """Those of the first few thousand passages, which stand for the corpus."""
    query = select(passages.c.entities).where(passages.c.project_id == project_id).order_by(passages.c.id)
    return {e[2] for entities in connection.scalars(query.limit(5000)) for e in entities or () if e[2]}


def count(connection: Connection, project_id: int) -> int:
    return connection.execute(select(func.count()).where(passages.c.project_id == project_id)).scalar_one()


def get(connection: Connection, project_id: int, passage_id: int) -> StoredPassage | None:
    row = connection.execute(_PASSAGES, {"ids": [passage_id]}).first()
    return from_row(row) if row and row.project_id == project_id else None


def around(connection: Connection, project_id: int, stored: StoredPassage, reach: int) -> tuple[list[str], list[str]]:
    """The texts before and after a passage in its document."""
    near = select(passages.c.id, passages.c.project_id, passages.c.text).where(
        passages.c.id.between(stored.id - reach, stored.id + reach), passages.c.document == stored.whole.document
    )
    rows = connection.execute(near.order_by(passages.c.id)).all() if stored.whole.document is not None else []
    texts = {passage_id: text for passage_id, owner, text in rows if owner == project_id}
    return [texts[i] for i in texts if i < stored.id], [texts[i] for i in texts if i > stored.id]


def documents(connection: Connection, project_id: int) -> list[tuple[int, str | None]]:
    query = select(passages.c.id, passages.c.document).where(passages.c.project_id == project_id)
    return [(passage_id, document) for passage_id, document in connection.execute(query.order_by(passages.c.id))]


def assign(connection: Connection, assignees: Sequence[tuple[int, int | None]]) -> None:
    statement = update(passages).where(passages.c.id == bindparam("passage"))
    connection.execute(
        statement, [{"passage": passage_id, "assignee_id": user_id} for passage_id, user_id in assignees]
    )


def assigned_counts(connection: Connection, project_id: int) -> dict[int | None, int]:
    query = select(passages.c.assignee_id, func.count()).where(passages.c.project_id == project_id)
    return dict(connection.execute(query.group_by(passages.c.assignee_id)).all())


def in_chunks(connection: Connection, project_id: int, size: int = 1000) -> Iterator[list[StoredPassage]]:
    """All passages in the order of import, without their labels."""
    query = select(passages).where(passages.c.project_id == project_id).order_by(passages.c.id)
    for rows in connection.execute(query.execution_options(yield_per=size)).partitions():
        yield [from_row(row) for row in rows]


def pair_ids(connection: Connection, passage_ids: Collection[int]) -> dict[PairKey, int]:
    query = select(pairs.c.passage_id, pairs.c.first, pairs.c.second, pairs.c.id)
    rows = connection.execute(query.where(pairs.c.passage_id.in_(passage_ids)).order_by(*query.selected_columns))
    return {(passage_id, first, second): pair_id for passage_id, first, second, pair_id in rows}


_FACTS = select(*pairs.c[PairFacts._fields])


def pairs_of(connection: Connection, passage_ids: Collection[int]) -> list[PairFacts]:
    return list(map(PairFacts._make, connection.execute(_FACTS.where(pairs.c.passage_id.in_(passage_ids)))))


_PAIRS = select(pairs).where(pairs.c.id.in_(bindparam("ids", expanding=True)))
_OWNED = _FACTS.add_columns(pairs.c.project_id).where(pairs.c.id.in_(bindparam("ids", expanding=True)))
_PASSAGES = select(passages).where(passages.c.id.in_(bindparam("ids", expanding=True)))


def load_pairs(connection: Connection, project_id: int, ids: Sequence[int]) -> list[StoredPair]:
    """Those of the pairs that belong to the project, in the order given."""
    found: dict[int, StoredPair] = {}
    for start in range(0, len(ids), 5000):
        rows = [
            row
            for row in connection.execute(_PAIRS, {"ids": ids[start : start + 5000]})
            if row.project_id == project_id
        ]
        wanted = list({row.passage_id for row in rows})
        texts = {row.id: from_row(row) for row in connection.execute(_PASSAGES, {"ids": wanted})}
        found |= {row.id: StoredPair(row.id, texts[row.passage_id], row.first, row.second) for row in rows}
    return [found[pair_id] for pair_id in ids if pair_id in found]


def owned(connection: Connection, project_id: int, ids: Collection[int]) -> dict[int, PairFacts]:
    """Those of the pairs that belong to the project, by id."""
    rows = connection.execute(_OWNED, {"ids": list(ids)})
    return {row.id: PairFacts._make(row[:-1]) for row in rows if row.project_id == project_id}
