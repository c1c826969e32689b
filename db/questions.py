"""How the web process and the worker talk."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from db.records import fetch
from db.tables import edits, labels, leases, now, pairs, passages, projects, questions


@dataclass(frozen=True)
class Question:
    id: int
    project_id: int
    kind: str
    body: Any


def ask(connection: Connection, project_id: int, kind: str, body: Any) -> int:
    # What a stopped server asked, nobody waits for.
    connection.execute(delete(questions).where(questions.c.created_at < now() - timedelta(minutes=5)))
    statement = insert(questions).values(project_id=project_id, kind=kind, body=body)
    return int(connection.execute(statement.returning(questions.c.id)).scalar_one())


def unanswered(connection: Connection) -> list[Question]:
    return fetch(connection, Question, select(questions).where(questions.c.reply.is_(None)).order_by(questions.c.id))


def answer(connection: Connection, question_id: int, reply: Any) -> None:
    connection.execute(update(questions).where(questions.c.id == question_id).values(reply=reply))


def reply_to(connection: Connection, question_id: int) -> Any:
    return connection.scalar(select(questions.c.reply).where(questions.c.id == question_id))


def drop(connection: Connection, question_id: int) -> None:
    connection.execute(delete(questions).where(questions.c.id == question_id))


_ACTIVITY = select(
    *(select(func.max(table.c.id)).scalar_subquery() for table in (labels, pairs, passages, edits, questions)),
    select(func.sum(projects.c.revision + 1)).scalar_subquery(),
    select(func.count()).select_from(leases).scalar_subquery(),
)


def activity(connection: Connection) -> object:
    """Something that is cheap to read and differs whenever there may be new work."""
    return tuple(connection.execute(_ACTIVITY).one())
