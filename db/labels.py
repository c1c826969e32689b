"""People's answers, their history, and the rule that picks a pair's final one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum
from typing import Any, Literal

from sqlalchemy import Connection, Executable, bindparam, func, insert, select, update

from db import projects
from db.tables import choices, labels, now, pairs

Kind = Literal["answer", "skip", "undo"]


class Authority(IntEnum):
    IMPORTED = 0
    ANNOTATOR = 1
    REVIEWER = 2


@dataclass(frozen=True, slots=True)
class StoredChoice:
    relation_id: int
    reversed: bool
    source_id: Any = field(default=None, compare=False)
    meta: Any = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class StoredLabel:
    pair_id: int
    user_id: int | None
    annotator: str | None
    authority: int
    kind: Kind
    choices: tuple[StoredChoice, ...] = ()
    duration_ms: int | None = None
    suggested: Any = None
    key: str | None = None
    id: int = 0
    created_at: datetime | None = None

    @property
    def author(self) -> tuple[int | None, str | None]:
        return self.user_id, self.annotator

    def says_the_same_as(self, other: "StoredLabel") -> bool:
        return self.kind == other.kind and set(self.choices) == set(other.choices)


def final_label(current: Sequence[StoredLabel]) -> StoredLabel | None:
    """A reviewer's latest answer. Else the annotators', else the imported: the commonest, then the latest."""
    answers = [label for label in current if label.kind == "answer"]
    if len(answers) < 2:
        return next(iter(answers), None)
    votes = Counter((label.authority, frozenset(label.choices)) for label in answers)

    def standing(label: StoredLabel) -> tuple[int, int, int]:
        support = 0 if label.authority == Authority.REVIEWER else votes[label.authority, frozenset(label.choices)]
        return label.authority, support, label.id

    return max(answers, key=standing)


_COLUMNS = ("pair_id", "user_id", "annotator", "authority", "kind", "duration_ms", "suggested", "key")
_WITH_CHOICES = select(
    *labels.c[(*_COLUMNS, "id", "created_at")], *choices.c["relation_id", "reversed", "source_id", "meta"]
).select_from(labels.outerjoin(choices))
_IDS = bindparam("ids", type_=labels.c.id.type, expanding=True)
_CURRENT = _WITH_CHOICES.where(labels.c.pair_id.in_(_IDS), labels.c.current)
_KEYS = select(labels.c.key).where(labels.c.pair_id.in_(_IDS), labels.c.key.is_not(None))
_RETIRE = update(labels).where(labels.c.id == bindparam("label")).values(current=False)
_SETTLE = update(pairs).where(pairs.c.id == bindparam("pair")).values(final_label_id=bindparam("label"))
_ADD = insert(labels).returning(labels.c.id, labels.c.pair_id, labels.c.user_id, labels.c.annotator)


def _load(connection: Connection, query: Executable, **parameters: Any) -> list[StoredLabel]:
    found: dict[int, StoredLabel] = {}
    for row in connection.execute(query, parameters):
        chosen: tuple[StoredChoice, ...] = () if row[10] is None else (StoredChoice(*row[10:]),)
        if earlier := found.get(row[8]):
            chosen = earlier.choices + chosen
        found[row[8]] = StoredLabel(row[0], row[1], row[2], row[3], row[4], chosen, *row[5:10])
    return list(found.values())


def current_of(connection: Connection, pair_ids: Sequence[int]) -> dict[int, list[StoredLabel]]:
    """Each annotator's latest word on each of the pairs."""
    found = defaultdict(list)
    for start in range(0, len(pair_ids), 5000):
        for label in _load(connection, _CURRENT, ids=pair_ids[start : start + 5000]):
            found[label.pair_id].append(label)
    return found


def record(connection: Connection, project_id: int, new: Sequence[StoredLabel]) -> int:
    """Store labels, at most one an author and pair, and settle their pairs. Returns how many changed anything."""
    current = current_of(connection, list({label.pair_id for label in new}))
    changes, retired = {}, []
    for label in new:
        earlier = next((old for old in current[label.pair_id] if old.author == label.author), None)
        # A label with a key is stored even if it repeats the last, so that it is known if it is sent again.
        if earlier is None or label.key or not earlier.says_the_same_as(label):
            changes[label.pair_id, *label.author] = label
            retired += [earlier.id] if earlier else []
    if not changes:
        return 0
    if retired:
        connection.execute(_RETIRE, [{"label": label_id} for label_id in retired])

    touched = {label.pair_id for label in changes.values()}
    labelled_before = sum(final_label(current[pair_id]) is not None for pair_id in touched)
    common = {"project_id": project_id, "created_at": now(), "current": True}
    rows = [common | {name: getattr(label, name) for name in _COLUMNS} for label in changes.values()]
    chosen = []
    for label_id, pair_id, user_id, annotator in connection.execute(_ADD, rows).all():
        label = replace(changes[pair_id, user_id, annotator], id=label_id)
        current[pair_id] = [*(old for old in current[pair_id] if old.author != label.author), label]
        chosen += [
            {"label_id": label_id, "relation_id": c.relation_id, "reversed": c.reversed}
            | {"source_id": c.source_id, "meta": c.meta}
            for c in dict.fromkeys(label.choices)
        ]
    if chosen:
        connection.execute(insert(choices), chosen)

    finals = {pair_id: final_label(current[pair_id]) for pair_id in touched}
    connection.execute(_SETTLE, [{"pair": pair, "label": final and final.id} for pair, final in finals.items()])
    labelled = sum(final is not None for final in finals.values())
    projects.add_to_count(connection, project_id, "labelled_count", labelled - labelled_before)
    return len(changes)


def known_keys(connection: Connection, pair_ids: Collection[int]) -> set[str]:
    return set(connection.scalars(_KEYS, {"ids": list(pair_ids)}))


def last_id(connection: Connection, project_id: int) -> int:
    return connection.scalar(select(func.max(labels.c.id)).where(labels.c.project_id == project_id)) or 0


def pairs_changed_after(connection: Connection, project_id: int, label_id: int) -> list[int]:
    query = select(labels.c.pair_id).where(labels.c.project_id == project_id, labels.c.id > label_id)
    return list(dict.fromkeys(connection.scalars(query)))


def answers_after(connection: Connection, project_id: int, label_id: int) -> int:
    query = select(func.count()).where(
        labels.c.project_id == project_id, labels.c.id > label_id, labels.c.current, labels.c.kind == "answer"
    )
    return connection.execute(query).scalar_one()


def history(
    connection: Connection, project_id: int, user_id: int, limit: int, before: int | None = None
) -> list[StoredLabel]:
    """A person's current answers and skips, newest first."""
    query = select(labels.c.id).where(
        labels.c.user_id == user_id,
        labels.c.project_id == project_id,
        labels.c.current,
        labels.c.kind != "undo",
    )
    if before is not None:
        query = query.where(labels.c.id < before)
    newest = query.order_by(labels.c.id.desc()).limit(limit)
    return _load(connection, _WITH_CHOICES.where(labels.c.id.in_(newest)).order_by(labels.c.id.desc()))
