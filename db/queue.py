"""The ranked cards, and who holds which."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select

from db.tables import labels, leases, now, pairs, queue

Entries = dict[int, Any]
"""Suggestions by pair id, in the queue's order."""

_IDS = bindparam("ids", type_=queue.c.pair_id.type, expanding=True)
_LIVE_LEASE = (leases.c.pair_id == queue.c.pair_id) & (leases.c.expires_at > bindparam("now"))
_OPEN = (
    select(queue.c.pair_id, queue.c.suggestions)
    .join(pairs)
    .where(
        queue.c.project_id == bindparam("project"),
        pairs.c.final_label_id.is_(None),
        ~exists().where(
            labels.c.pair_id == queue.c.pair_id,
            # Adding 0 makes SQLite look up the pair's few labels, not the person's many.
            labels.c.user_id + 0 == bindparam("user"),
            labels.c.current,
            labels.c.kind == "skip",
        ),
    )
    .order_by(queue.c.rank)
    .limit(bindparam("limit"))
)
_FREE = _OPEN.where(~exists().where(_LIVE_LEASE))
_IDLE = leases.c.screen.is_(None) | (leases.c.expires_at < bindparam("stale"))
_HELD = _OPEN.where(exists().where(_LIVE_LEASE, leases.c.user_id == bindparam("user"), _IDLE))
_RELEASE = delete(leases).where(leases.c.pair_id.in_(_IDS))
_RELEASE_OWN = delete(leases).where(leases.c.pair_id == bindparam("pair"), leases.c.user_id == bindparam("user"))
_SUGGESTIONS = select(queue.c.pair_id, queue.c.suggestions).where(queue.c.pair_id.in_(_IDS))


def replace(connection: Connection, project_id: int, entries: Entries) -> None:
    connection.execute(delete(queue).where(queue.c.project_id == project_id))
    connection.execute(delete(leases).where(leases.c.project_id == project_id, leases.c.expires_at <= now()))
    rows = [
        {"pair_id": pair_id, "project_id": project_id, "rank": rank, "suggestions": suggestions}
        for rank, (pair_id, suggestions) in enumerate(entries.items())
    ]
    if rows:
        connection.execute(insert(queue), rows)


def free(connection: Connection, project_id: int, user_id: int, limit: int) -> Entries:
    """The best unanswered cards that nobody holds and this person has not skipped."""
    rows = connection.execute(_FREE, {"project": project_id, "user": user_id, "limit": limit, "now": now()})
    return dict(rows.all())


def held_by(connection: Connection, project_id: int, user_id: int, limit: int, stale: datetime) -> Entries:
    """A person's cards that are on no screen, or on one whose lease ends before `stale`."""
    parameters = {"project": project_id, "user": user_id, "limit": limit, "now": now(), "stale": stale}
    return dict(connection.execute(_HELD, parameters).all())


def unanswered_count(connection: Connection, project_id: int) -> int:
    query = select(func.count()).select_from(queue.join(pairs)).where(queue.c.project_id == project_id)
    return connection.execute(query.where(pairs.c.final_label_id.is_(None))).scalar_one()


def suggestions_of(connection: Connection, pair_ids: Collection[int]) -> Entries:
    rows = connection.execute(_SUGGESTIONS, {"ids": list(pair_ids)})
    return dict(rows.all())


def available(connection: Connection, project_id: int, pair_ids: Collection[int]) -> set[int]:
    """Those of the pairs that are unanswered and that nobody holds."""
    held = exists().where(leases.c.pair_id == pairs.c.id, leases.c.expires_at > now())
    query = select(pairs.c.id, pairs.c.project_id).where(
        pairs.c.id.in_(pair_ids), pairs.c.final_label_id.is_(None), ~held
    )
    return {pair_id for pair_id, owner in connection.execute(query) if owner == project_id}


def lease(
    connection: Connection,
    project_id: int,
    pair_ids: Sequence[int],
    user_id: int,
    screen: str | None,
    until: datetime,
) -> None:
    if pair_ids:
        connection.execute(_RELEASE, {"ids": pair_ids})
        holder = {"project_id": project_id, "user_id": user_id, "screen": screen, "expires_at": until}
        connection.execute(insert(leases), [holder | {"pair_id": pair_id} for pair_id in pair_ids])


def release_own(connection: Connection, pair_id: int, user_id: int) -> None:
    connection.execute(_RELEASE_OWN, {"pair": pair_id, "user": user_id})


def release_screen(connection: Connection, project_id: int, user_id: int, screen: str) -> None:
    connection.execute(
        delete(leases).where(leases.c.project_id == project_id, leases.c.user_id == user_id, leases.c.screen == screen)
    )


def leased(connection: Connection, project_id: int) -> list[int]:
    query = select(leases.c.pair_id).where(leases.c.project_id == project_id, leases.c.expires_at > now())
    return list(connection.scalars(query))


def lease_count(connection: Connection, project_id: int) -> int:
    query = select(func.count()).where(leases.c.project_id == project_id, leases.c.expires_at > now())
    return connection.execute(query).scalar_one()
