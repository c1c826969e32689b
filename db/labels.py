"""People's answers and their history."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, func, insert, select, update

from db import projects
from db.projects import Project
from db.settling import Authority, StoredChoice, StoredLabel, final_label, waiting_for
from db.tables import choices, labels, now, pairs, relations

_COLUMNS = [field.name for field in fields(StoredLabel) if field.name != "choices"]
_CHOICES_AT = [field.name for field in fields(StoredLabel)].index("choices")
_WITH_CHOICES = select(
    *labels.c[tuple(_COLUMNS)],
    choices.c.relation_id,
    choices.c.reversed,
    relations.c.symmetric,
    choices.c.source_id,
    choices.c.meta,
).select_from(labels.outerjoin(choices).outerjoin(relations, relations.c.id == choices.c.relation_id))
_IDS = bindparam("ids", type_=labels.c.id.type, expanding=True)
_CURRENT = _WITH_CHOICES.where(labels.c.pair_id.in_(_IDS), labels.c.current)
_BY_ID = _WITH_CHOICES.where(labels.c.id.in_(_IDS))
_KEYS = select(labels.c.key).where(labels.c.pair_id.in_(_IDS), labels.c.key.is_not(None))
_RETIRE = update(labels).where(labels.c.id == bindparam("label")).values(current=False)
_ADD = insert(labels).returning(*labels.c["id", "pair_id", "user_id", "annotator", "authority", "round"])
_STATES = select(*pairs.c["id", "final_label_id", "removed"]).where(pairs.c.id.in_(_IDS))
_SETTLE = update(pairs).where(pairs.c.id == bindparam("pair"))
_PER_QUERY = 5000


def _load(connection: Connection, query: Executable, **parameters: Any) -> list[StoredLabel]:
    found: dict[int, StoredLabel] = {}
    for row in connection.execute(query, parameters):
        values, choice = list(row[: len(_COLUMNS)]), row[len(_COLUMNS) :]
        earlier = found[row.id].choices if row.id in found else ()
        values.insert(_CHOICES_AT, () if row.relation_id is None else (*earlier, StoredChoice(*choice)))
        found[row.id] = StoredLabel(*values)
    return list(found.values())


def current_of(connection: Connection, pair_ids: Sequence[int]) -> dict[int, list[StoredLabel]]:
    """The latest label in each voice, for each of the pairs."""
    found = defaultdict(list)
    for start in range(0, len(pair_ids), _PER_QUERY):
        for label in _load(connection, _CURRENT, ids=pair_ids[start : start + _PER_QUERY]):
            found[label.pair_id].append(label)
    return found


def by_id(connection: Connection, ids: Sequence[int]) -> dict[int, StoredLabel]:
    parts = (ids[start : start + _PER_QUERY] for start in range(0, len(ids), _PER_QUERY))
    return {label.id: label for some in parts for label in _load(connection, _BY_ID, ids=some)}


def record(
    connection: Connection, project: Project, new: Sequence[StoredLabel], current: dict[int, list[StoredLabel]]
) -> int:
    """Store labels and settle their pairs, keeping `current` up to date. Returns how many changed anything."""
    changes, retired = {}, set()
    for label in new:
        earlier = next((old for old in current[label.pair_id] if old.voice == label.voice), None)
        # A label with a key is stored even if it repeats the last, so that it is known if it is sent again.
        # And a person may give again an answer that was withdrawn, while a file imported again may not.
        if earlier is None or label.key or not earlier.says_the_same_as(label) or (earlier.withdrawn and label.user_id):
            changes[label.pair_id, *label.voice] = label
            retired |= {earlier.id} if earlier else set()
    if not changes:
        return 0
    if retired:
        connection.execute(_RETIRE, [{"label": label_id} for label_id in retired])

    common = {"project_id": project.id, "created_at": now(), "current": True}
    rows = [common | {name: getattr(label, name) for name in _COLUMNS if name != "id"} for label in changes.values()]
    chosen = []
    for label_id, pair_id, user_id, annotator, authority, round in connection.execute(_ADD, rows).all():
        label = replace(changes[pair_id, user_id, annotator, authority, round], id=label_id)
        current[pair_id] = [*(old for old in current[pair_id] if old.id not in retired), label]
        chosen += [
            {"label_id": label_id, "relation_id": c.relation_id, "reversed": c.reversed}
            | {"source_id": c.source_id, "meta": c.meta}
            for c in dict.fromkeys(label.choices)
        ]
    if chosen:
        connection.execute(insert(choices), chosen)
    _settle(connection, project, {label.pair_id: current[label.pair_id] for label in changes.values()})
    return len(changes)


def _settle(connection: Connection, project: Project, current: Mapping[int, Sequence[StoredLabel]]) -> None:
    ids, rows, gained = list(current), [], 0
    for start in range(0, len(ids), _PER_QUERY):
        for pair_id, earlier, removed in connection.execute(_STATES, {"ids": ids[start : start + _PER_QUERY]}).all():
            final = final_label(current[pair_id])
            waiting = waiting_for(current[pair_id], project.answers_wanted(pair_id))
            rows.append({"pair": pair_id, "final_label_id": final and final.id, "waiting": waiting})
            gained += 0 if removed else (final is not None) - (earlier is not None)
    if rows:
        connection.execute(_SETTLE, rows)
    projects.add_to_count(connection, project.id, "labelled_count", gained)


def settle_anew(connection: Connection, project: Project, pair_ids: Sequence[int]) -> None:
    """After labels were changed in place."""
    current = current_of(connection, pair_ids)
    _settle(connection, project, {pair_id: current[pair_id] for pair_id in pair_ids})
    projects.start_epoch(connection, project.id)


def set_withdrawn(connection: Connection, project: Project, annotator: str, withdrawn: bool) -> int:
    """Returns the number of pairs concerned."""
    theirs = labels.c.project_id == project.id, labels.c.annotator == annotator, labels.c.withdrawn != withdrawn
    changed = connection.scalars(update(labels).where(*theirs).values(withdrawn=withdrawn).returning(labels.c.pair_id))
    pair_ids = list(set(changed))
    settle_anew(connection, project, pair_ids)
    return len(pair_ids)


def pairs_with(connection: Connection, relation_id: int) -> list[int]:
    query = select(labels.c.pair_id).join(choices).where(choices.c.relation_id == relation_id, labels.c.current)
    return list(connection.scalars(query.distinct()))


def known_keys(connection: Connection, pair_ids: Collection[int]) -> set[str]:
    return set(connection.scalars(_KEYS, {"ids": list(pair_ids)}))


def last_id(connection: Connection, project_id: int) -> int:
    return connection.scalar(select(func.max(labels.c.id)).where(labels.c.project_id == project_id)) or 0


def answers_after(connection: Connection, project_id: int, label_id: int) -> int:
    query = select(func.count()).where(
        labels.c.project_id == project_id, labels.c.id > label_id, labels.c.current, labels.c.kind == "answer"
    )
    return connection.execute(query).scalar_one()


def history(
    connection: Connection, project_id: int, user_id: int, authority: Authority, limit: int, before: int | None
) -> list[StoredLabel]:
    """A person's current answers, skips and flags, newest first."""
    query = select(labels.c.id).where(
        labels.c.user_id == user_id,
        labels.c.project_id == project_id,
        labels.c.current,
        labels.c.authority == authority,
        labels.c.kind != "undo",
        ~labels.c.withdrawn,
    )
    if before is not None:
        query = query.where(labels.c.id < before)
    newest = query.order_by(labels.c.id.desc()).limit(limit)
    return _load(connection, _WITH_CHOICES.where(labels.c.id.in_(newest)).order_by(labels.c.id.desc()))
