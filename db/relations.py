from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, distinct, func, insert, select, update

from core.corpus import Relation
from db.tables import choices, labels, pairs, relations


@dataclass(frozen=True)
class StoredRelation:
    id: int
    relation: Relation
    archived: bool
    offered_after: int
    created_by: int | None

    @property
    def name(self) -> str:
        return self.relation.name


_OF_PROJECT = select(relations).where(relations.c.project_id == bindparam("project")).order_by(relations.c.id)


def of_project(connection: Connection, project_id: int) -> list[StoredRelation]:
    """Archived ones too, since labels still name them."""
    found = []
    for row in connection.execute(_OF_PROJECT, {"project": project_id}):
        lists = (tuple(names) for names in (row.head_types, row.tail_types, row.aliases))
        relation = Relation(row.name, row.description, row.symmetric, *lists)
        found.append(StoredRelation(row.id, relation, row.archived, row.offered_after, row.created_by))
    return found


def offered(connection: Connection, project_id: int) -> list[StoredRelation]:
    return [stored for stored in of_project(connection, project_id) if not stored.archived]


def add(connection: Connection, project_id: int, relation: Relation, **values: Any) -> int:
    statement = insert(relations).values(project_id=project_id, **asdict(relation), **values)
    return int(connection.execute(statement.returning(relations.c.id)).scalar_one())


def change(connection: Connection, relation_id: int, **values: Any) -> None:
    connection.execute(update(relations).where(relations.c.id == relation_id).values(values))


def final_label_counts(connection: Connection, project_id: int) -> dict[int, int]:
    query = (
        select(choices.c.relation_id, func.count(distinct(choices.c.label_id)))
        .select_from(relations.join(choices).join(labels).join(pairs, pairs.c.id == labels.c.pair_id))
        .where(relations.c.project_id == project_id, pairs.c.final_label_id == labels.c.id)
        .group_by(choices.c.relation_id)
    )
    return dict(connection.execute(query).all())
