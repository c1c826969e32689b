"""The few numbers of each pair that a job keeps in memory, read straight into an array."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, exists, func, select

from db.settling import Authority
from db.tables import choices, edits, labels, pairs, passages

States = NDArray[np.void]

_final = labels.alias()
_NUMBERS = {
    "id": pairs.c.id,
    "passage": pairs.c.passage_id,
    # An edited passage's vectors go under new keys, so the old ones are never read again.
    "key": pairs.c.id + passages.c.version * (1 << 40),
    "assignee": passages.c.assignee_id,
    "final": pairs.c.final_label_id,
    "relation": select(func.min(choices.c.relation_id)).where(choices.c.label_id == _final.c.id).scalar_subquery(),
    "round": _final.c.round,
}
_FLAGS = {
    "audit": passages.c.split == "audit",
    "test": passages.c.split == "test",
    "removed": pairs.c.removed,
    "waiting": pairs.c.waiting.is_not(None),
    "served": func.coalesce(_final.c.authority, 0) > Authority.IMPORTED,
    "skipped": exists().where(labels.c.pair_id == pairs.c.id, labels.c.current, labels.c.kind == "skip"),
}
STATE = np.dtype([*((name, "i8") for name in _NUMBERS), *((name, "?") for name in _FLAGS)])
_STATES = select(*(func.coalesce(number, 0) for number in _NUMBERS.values()), *_FLAGS.values()).select_from(
    pairs.join(passages).outerjoin(_final, _final.c.id == pairs.c.final_label_id)
)


def _read(connection: Connection, *conditions: ColumnElement[bool]) -> States:
    query = _STATES.where(*conditions).order_by(pairs.c.id).execution_options(yield_per=10_000)
    return np.fromiter((tuple(row) for rows in connection.execute(query).partitions() for row in rows), STATE)


def after(connection: Connection, project_id: int, pair_id: int) -> States:
    return _read(connection, pairs.c.project_id == project_id, pairs.c.id > pair_id)


def labelled_after(connection: Connection, project_id: int, label_id: int) -> States:
    newer = labels.alias()
    changed = select(newer.c.pair_id).where(newer.c.project_id == project_id, newer.c.id > label_id)
    return _read(connection, pairs.c.id.in_(changed))


def edited_after(connection: Connection, project_id: int, edit_id: int) -> States:
    changed = select(edits.c.passage_id).where(edits.c.project_id == project_id, edits.c.id > edit_id)
    return _read(connection, pairs.c.passage_id.in_(changed))


def last_edit_id(connection: Connection, project_id: int) -> int:
    return connection.scalar(select(func.max(edits.c.id)).where(edits.c.project_id == project_id)) or 0
