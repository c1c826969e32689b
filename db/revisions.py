"""Changes to a passage's entities after its import: found by a model, or edited by a person."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, insert, select, update

from core.corpus import Entity
from db import projects
from db.passages import StoredPassage, add_pairs, digest, entity_rows, from_row, pair_ids
from db.tables import edits, pairs, passages, revisions


def set_entities(connection: Connection, project_id: int, found: Mapping[int, tuple[Entity, ...]]) -> None:
    """For passages that have none. Another process may have been quicker with some."""
    keys = []
    for passage_id, entities in found.items():
        statement = update(passages).where(passages.c.id == passage_id, passages.c.entities.is_(None))
        if row := connection.execute(statement.values(entities=entity_rows(entities)).returning(passages)).first():
            stored = from_row(row)
            keys += [(passage_id, pair.first, pair.second) for pair in stored.whole.pairs()]
            _remember(connection, project_id, stored)
    add_pairs(connection, project_id, keys)


def edit(connection: Connection, project_id: int, user_id: int, old: StoredPassage, new: StoredPassage) -> None:
    """Pairs keep their ids, and so their labels. Those of a deleted entity are only marked as removed."""
    before = {"entities": entity_rows(old.whole.entities), "deleted_entities": sorted(old.deleted)}
    after = {"entities": entity_rows(new.whole.entities), "deleted_entities": sorted(new.deleted)}
    connection.execute(insert(edits).values(project_id=project_id, passage_id=old.id, user_id=user_id, **before))
    connection.execute(update(passages).where(passages.c.id == old.id).values(version=old.version + 1, **after))
    _remember(connection, project_id, new)
    existing = pair_ids(connection, [old.id])
    keys = [(old.id, pair.first, pair.second) for pair in new.whole.pairs()]
    add_pairs(connection, project_id, [key for key in keys if key not in existing])

    removed = pairs.c.first.in_(new.deleted) | pairs.c.second.in_(new.deleted)
    statement = update(pairs).where(pairs.c.passage_id == old.id, pairs.c.removed != removed).values(removed=removed)
    for gone, final_label_id in connection.execute(statement.returning(pairs.c.removed, pairs.c.final_label_id)).all():
        projects.add_to_count(connection, project_id, "pair_count", -1 if gone else 1)
        if final_label_id:
            projects.add_to_count(connection, project_id, "labelled_count", -1 if gone else 1)


def _remember(connection: Connection, project_id: int, stored: StoredPassage) -> None:
    numbers = [number for number in range(len(stored.whole.entities or ())) if number not in stored.deleted]
    row = {"passage_id": stored.id, "digest": digest(stored.whole.without(stored.deleted)), "numbers": numbers}
    connection.execute(insert(revisions), row | {"project_id": project_id})


def by_digest(connection: Connection, project_id: int, wanted: Collection[bytes]) -> dict[bytes, dict[int, list[int]]]:
    """The passages that an export could have written as these rows, each with its numbers for the row's entities."""
    query = select(revisions).where(revisions.c.project_id == project_id, revisions.c.digest.in_(wanted))
    found: dict[bytes, dict[int, list[int]]] = defaultdict(dict)
    for row in sorted(connection.execute(query), key=lambda row: (row.passage_id, row.id)):
        found[row.digest][row.passage_id] = row.numbers
    return found
