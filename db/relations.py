from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, distinct, exists, func, insert, literal, select, update

from core.corpus import Relation
from db.projects import Project
from db.records import fetch
from db.settling import StoredChoice
from db.tables import choices, hints, labels, pairs, relations

State = Literal["offered", "proposed", "archived"]


@dataclass(frozen=True)
class Hint:
    relation_id: int
    pair_id: int
    holds: bool
    reversed: bool


@dataclass(frozen=True)
class StoredRelation:
    id: int
    relation: Relation
    former_names: list[str]
    state: State
    offered_after: int
    redefined_after: int
    merged_into: tuple[int, bool] | None
    created_by: int | None

    @property
    def name(self) -> str:
        return self.relation.name


_OF_PROJECT = select(relations).where(relations.c.project_id == bindparam("project")).order_by(relations.c.id)


def of_project(connection: Connection, project_id: int) -> list[StoredRelation]:
    """In every state, since labels still name archived ones."""
    found = []
    for row in connection.execute(_OF_PROJECT, {"project": project_id}):
        lists = (tuple(names) for names in (row.head_types, row.tail_types, row.aliases))
        relation = Relation(row.name, row.description, row.symmetric, *lists)
        found.append(
            StoredRelation(
                row.id,
                relation,
                row.former_names,
                row.state,
                row.offered_after,
                row.redefined_after,
                row.merged_into,
                row.created_by,
            )
        )
    return found


def as_committed(connection: Connection, project: Project) -> list[StoredRelation]:
    """`of_project`, read once a revision. Not for a transaction that changes them, since that may be rolled back."""
    revision, found = connection.info.get(("relations", project.id), (None, []))
    if revision != project.revision:
        found = of_project(connection, project.id)
        connection.info["relations", project.id] = project.revision, found
    return list(found)


def offered(connection: Connection, project_id: int) -> list[StoredRelation]:
    return [stored for stored in of_project(connection, project_id) if stored.state == "offered"]


def choice_of(by_id: Mapping[int, StoredRelation], relation_id: int, reverse: bool) -> StoredChoice:
    """Following merges, since an answer or a file may be older than they are."""
    while merged_into := by_id[relation_id].merged_into:
        relation_id, reverse = merged_into[0], reverse != merged_into[1]
    return StoredChoice(relation_id, reverse, by_id[relation_id].relation.symmetric)


def add(connection: Connection, project_id: int, relation: Relation, **values: Any) -> int:
    statement = insert(relations).values(project_id=project_id, **asdict(relation), **values)
    return int(connection.execute(statement.returning(relations.c.id)).scalar_one())


def change(connection: Connection, relation_id: int, **values: Any) -> None:
    connection.execute(update(relations).where(relations.c.id == relation_id).values(values))


def final_label_counts(connection: Connection, project_id: int) -> dict[int, int]:
    query = (
        select(choices.c.relation_id, func.count(distinct(choices.c.label_id)))
        .select_from(relations.join(choices).join(labels).join(pairs, pairs.c.id == labels.c.pair_id))
        .where(relations.c.project_id == project_id, pairs.c.final_label_id == labels.c.id, ~pairs.c.removed)
        .group_by(choices.c.relation_id)
    )
    return dict(connection.execute(query).all())


def move_labels(connection: Connection, source_id: int, target_id: int, swap: bool) -> None:
    """Every label that has the source relation gets the target instead, and remembers the source."""
    moved = select(
        choices.c.label_id,
        literal(target_id),
        choices.c.reversed != swap,
        literal(source_id),
        choices.c.source_id,
        choices.c.meta,
    ).where(choices.c.relation_id == source_id)
    had = choices.alias()
    already = exists().where(
        had.c.label_id == choices.c.label_id,
        had.c.relation_id == target_id,
        had.c.reversed == (choices.c.reversed != swap),
    )
    connection.execute(insert(choices).from_select(list(choices.c), moved.where(~already)))
    connection.execute(delete(choices).where(choices.c.relation_id == source_id))


def hints_of(connection: Connection, project_id: int) -> list[Hint]:
    """Without those of people whose labels are withdrawn."""
    withdrawn = exists().where(
        labels.c.user_id == hints.c.user_id, labels.c.project_id == project_id, labels.c.withdrawn
    )
    return fetch(
        connection, Hint, select(hints).join(relations).where(relations.c.project_id == project_id, ~withdrawn)
    )


def add_hints(connection: Connection, user_id: int, new: Iterable[Hint]) -> None:
    for hint in new:
        connection.execute(
            delete(hints).where(hints.c.relation_id == hint.relation_id, hints.c.pair_id == hint.pair_id)
        )
        connection.execute(insert(hints).values(user_id=user_id, **asdict(hint)))


def drop_hints(connection: Connection, relation_id: int) -> None:
    connection.execute(delete(hints).where(hints.c.relation_id == relation_id))
