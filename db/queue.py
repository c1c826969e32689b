"""The ranked cards, and who holds which."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, bindparam, case, delete, exists, func, insert, select

from db.settling import Authority, Waiting
from db.tables import labels, leases, now, pairs, passages, queue


class Entry(NamedTuple):
    suggestions: Any
    """A list of [relation id or None, reversed, probability, source]."""
    reopens: int | None = None


Entries = dict[int, Entry]
"""By pair id, in the queue's order."""

_IDS = bindparam("ids", type_=queue.c.pair_id.type, expanding=True)
_LIVE_LEASE = (leases.c.pair_id == pairs.c.id) & (leases.c.expires_at > bindparam("now"))
# Adding 0 makes SQLite look up the pair's few labels, not the person's many.
_OWN_LABEL = (labels.c.pair_id == pairs.c.id) & (labels.c.user_id + 0 == bindparam("user")) & labels.c.current
_STILL_OPEN = (
    pairs.c.final_label_id.is_not_distinct_from(queue.c.reopens) & pairs.c.waiting.is_(None) & ~pairs.c.removed
)
_OPEN = (
    select(queue.c.pair_id, queue.c.suggestions, queue.c.reopens)
    .select_from(queue.join(pairs).join(passages))
    .where(
        queue.c.project_id == bindparam("project"),
        _STILL_OPEN,
        func.coalesce(passages.c.assignee_id, bindparam("user")) == bindparam("user"),
        ~exists().where(_OWN_LABEL, labels.c.kind == "skip"),
    )
    .order_by(queue.c.rank)
    .limit(bindparam("limit"))
)
_FREE = _OPEN.where(~exists().where(_LIVE_LEASE))
_IDLE = leases.c.screen.is_(None) | (leases.c.expires_at < bindparam("stale"))
_HELD = _OPEN.where(exists().where(_LIVE_LEASE, leases.c.user_id == bindparam("user"), _IDLE))
_WAITING = (
    select(pairs.c.id, labels.c.suggested)
    .outerjoin(labels, labels.c.id == pairs.c.final_label_id)
    .where(pairs.c.project_id == bindparam("project"), pairs.c.waiting == bindparam("waiting"), ~pairs.c.removed)
    .where(~exists().where(_LIVE_LEASE))
    .order_by(pairs.c.id)
    .limit(bindparam("limit"))
)
_RELEASE = delete(leases).where(leases.c.pair_id.in_(_IDS))
_RELEASE_OWN = delete(leases).where(leases.c.pair_id == bindparam("pair"), leases.c.user_id == bindparam("user"))
_own = labels.alias()
_SPOKEN = exists().where(
    _own.c.pair_id == pairs.c.id,
    _own.c.user_id + 0 == bindparam("user"),
    _own.c.round == func.coalesce(labels.c.round, 0),
    _own.c.current,
    _own.c.kind != "undo",
    ~_own.c.withdrawn,
)
_FOR_OVERLAP = _WAITING.where(~_SPOKEN)
_FOR_REVIEW = _WAITING.where(~_SPOKEN.where(_own.c.kind == "skip", _own.c.authority == Authority.REVIEWER))
_SUGGESTIONS = select(queue.c.pair_id, queue.c.suggestions, queue.c.reopens).where(queue.c.pair_id.in_(_IDS))


def replace(connection: Connection, project_id: int, entries: Entries) -> None:
    connection.execute(delete(queue).where(queue.c.project_id == project_id))
    connection.execute(delete(leases).where(leases.c.project_id == project_id, leases.c.expires_at <= now()))
    rows = [
        {"pair_id": pair_id, "project_id": project_id, "rank": rank, "confidence": entry.suggestions[0][2]}
        | entry._asdict()
        for rank, (pair_id, entry) in enumerate(entries.items())
    ]
    if rows:
        connection.execute(insert(queue), rows)


def _entries(connection: Connection, query: Executable, **parameters: Any) -> Entries:
    return {pair_id: Entry(*rest) for pair_id, *rest in connection.execute(query, {"now": now(), **parameters})}


def free(connection: Connection, project_id: int, user_id: int, limit: int) -> Entries:
    """The best open cards that nobody holds, that are nobody else's and that this person has not skipped."""
    return _entries(connection, _FREE, project=project_id, user=user_id, limit=limit)


def held_by(connection: Connection, project_id: int, user_id: int, limit: int, stale: datetime) -> Entries:
    """A person's cards that are on no screen, or on one whose lease ends before `stale`."""
    return _entries(connection, _HELD, project=project_id, user=user_id, limit=limit, stale=stale)


def waiting(connection: Connection, project_id: int, user_id: int, limit: int, what: Waiting) -> Entries:
    """With the suggestions that the earlier annotator saw: today's have learned that answer, and would tell it."""
    query = _FOR_OVERLAP if what == "overlap" else _FOR_REVIEW
    return _entries(connection, query, project=project_id, user=user_id, limit=limit, waiting=what)


def entries_of(connection: Connection, pair_ids: Collection[int]) -> Entries:
    return _entries(connection, _SUGGESTIONS, ids=list(pair_ids))


def forget(connection: Connection, pair_ids: Collection[int]) -> None:
    connection.execute(delete(queue).where(queue.c.pair_id.in_(pair_ids)))


def available(connection: Connection, project_id: int, pair_ids: Collection[int], review: bool = False) -> set[int]:
    """Those of the pairs that still want an answer, or a review, and that nobody holds."""
    open_to_annotators = _STILL_OPEN | pairs.c.final_label_id.is_(None) & pairs.c.waiting.is_(None)
    wanted = pairs.c.waiting == "review" if review else open_to_annotators | (pairs.c.waiting == "overlap")
    query = select(pairs.c.id, pairs.c.project_id).outerjoin(queue)
    query = query.where(pairs.c.id.in_(pair_ids), wanted, ~pairs.c.removed, ~exists().where(_LIVE_LEASE))
    return {pair_id for pair_id, owner in connection.execute(query, {"now": now()}) if owner == project_id}


def held_by_others(connection: Connection, pair_ids: Collection[int], user_id: int) -> set[int]:
    query = select(leases.c.pair_id).where(leases.c.pair_id.in_(pair_ids), leases.c.expires_at > now())
    return set(connection.scalars(query.where(leases.c.user_id != user_id)))


def unserved(connection: Connection, project_id: int, user_id: int) -> Counter[str]:
    """The queue's open cards, by why this person can't have them."""
    cause = case(
        (exists().where(_OWN_LABEL, labels.c.kind == "skip"), "skipped"),
        (passages.c.assignee_id != user_id, "assigned"),
        else_="leased",
    )
    query = select(cause).select_from(queue.join(pairs).join(passages))
    return Counter(connection.scalars(query.where(queue.c.project_id == project_id, _STILL_OPEN), {"user": user_id}))


def waiting_for_overlap(connection: Connection, project_id: int) -> list[int]:
    return list(
        connection.scalars(select(pairs.c.id).where(pairs.c.project_id == project_id, pairs.c.waiting == "overlap"))
    )


def waiting_count(connection: Connection, project_id: int, what: Waiting) -> int:
    query = select(func.count()).where(pairs.c.project_id == project_id, pairs.c.waiting == what, ~pairs.c.removed)
    return connection.execute(query).scalar_one()


def unlabelled_in_review(connection: Connection, project_id: int) -> int:
    query = select(func.count()).where(pairs.c.project_id == project_id, pairs.c.waiting == "review")
    return connection.execute(query.where(pairs.c.final_label_id.is_(None), ~pairs.c.removed)).scalar_one()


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


def projects_in_use(connection: Connection) -> set[int]:
    return set(connection.scalars(select(leases.c.project_id).where(leases.c.expires_at > now()).distinct()))
