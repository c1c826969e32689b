"""The schema. Change it together with a migration in db/migrations/versions."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    LargeBinary,
    MetaData,
    Table,
    TypeDecorator,
    UniqueConstraint,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(column_0_N_label)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, because SQLite drops time zones."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Text(TypeDecorator[str]):
    """PostgreSQL refuses a NUL even in a search. Stored text has none, so it need only fail to match."""

    impl = sqlalchemy.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


class Json(TypeDecorator[Any]):
    """As text. In a JSON column, SQLite would round a long number."""

    impl = sqlalchemy.Text
    cache_ok = True
    _encode = json.JSONEncoder(separators=(",", ":")).encode

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self._encode(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


# SQLite's integers have 64 bits, and only one named INTEGER can be a row's id.
Integer = BigInteger().with_variant(sqlalchemy.Integer(), "sqlite")


def _table(name: str, *parts: Any) -> Table:
    # Ids name files and order events, so one is never used twice.
    return Table(name, metadata, Column("id", Integer, primary_key=True), *parts, sqlite_autoincrement=True)


def _reference(name: str, table: str, nullable: bool = False, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id"), nullable=nullable, **options)


def _in_project(table: str) -> tuple[Column[int], Index]:
    """Without the id in the index, PostgreSQL would look for a project's newest rows among those of all."""
    return _reference("project_id", "projects"), Index(f"ix_{table}_project_id", "project_id", "id")


def _partial_index(name: str, where: str, *columns: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


def _created_at() -> Column[datetime]:
    return Column("created_at", Moment, nullable=False, default=now)


users = _table(
    "users",
    Column("name", Text, nullable=False, unique=True),
    Column("password_hash", Text),
    Column("active", Boolean, nullable=False, default=True),
    _created_at(),
)

# A role in one project or, with no project, in all.
grants = _table(
    "grants",
    _reference("user_id", "users", index=True),
    _reference("project_id", "projects", nullable=True),
    Column("role", Integer, nullable=False),
)

# Logins, API tokens and one-time links. Only a secret's hash is kept.
credentials = _table(
    "credentials",
    _reference("user_id", "users"),
    Column("kind", Text, nullable=False),
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("expires_at", Moment),
    _created_at(),
)

projects = _table(
    "projects",
    Column("name", Text, nullable=False, unique=True),
    # Raised whenever the relations or the live model change, which tells the worker to reload them.
    Column("revision", Integer, nullable=False, default=0),
    # Empty until the first text has come.
    Column("profile", Text),
    Column("live_run_id", Integer),
    Column("strategy", Text, nullable=False, default="mixed"),
    Column("focus_relation_id", Integer),
    Column("shots", Integer),
    Column("guidelines", Text, nullable=False, default=""),
    Column("overlap_share", Float, nullable=False, default=0.0),
    Column("overlap_people", Integer, nullable=False, default=2),
    Column("blind_share", Float, nullable=False, default=0.0),
    Column("relations_need_approval", Boolean, nullable=False, default=False),
    # Raised when stored labels or assignments change in place, which tells the worker to read all anew.
    Column("epoch", Integer, nullable=False, default=0),
    Column("deleted_at", Moment),
    Column("pair_count", Integer, nullable=False, default=0),
    Column("labelled_count", Integer, nullable=False, default=0),
    # What the worker reports.
    Column("encoded_count", Integer, nullable=False, default=0),
    Column("queue_revision", Integer, nullable=False, default=-1),
    Column("problem", Text),
    _created_at(),
)

relations = _table(
    "relations",
    _reference("project_id", "projects"),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("symmetric", Boolean, nullable=False),
    Column("head_types", Json, nullable=False),
    Column("tail_types", Json, nullable=False),
    Column("aliases", Json, nullable=False),
    # So that a file imported before a rename still finds its relation.
    Column("former_names", Json, nullable=False, default=list),
    Column("state", Text, nullable=False),
    # Labels up to this id were given without this relation on offer.
    Column("offered_after", Integer, nullable=False),
    # Labels up to this id used it in an earlier meaning.
    Column("redefined_after", Integer, nullable=False, default=0),
    # The relation that took its labels, and whether head and tail were swapped.
    Column("merged_into", Json),
    _reference("created_by", "users", nullable=True),
    _created_at(),
    UniqueConstraint("project_id", "name"),
)

# How entities are found in raw text. A project without a row uses the default model alone.
entity_finders = Table(
    "entity_finders",
    metadata,
    _reference("project_id", "projects", primary_key=True),
    Column("model", Text),
    Column("terms", Json, nullable=False),
)

passages = _table(
    "passages",
    *_in_project("passages"),
    Column("text", Text, nullable=False),
    # NULL until the entities have been found.
    Column("entities", Json),
    # A deleted entity keeps its place, and so do its pairs and their labels.
    Column("deleted_entities", Json),
    Column("version", Integer, nullable=False, default=0),
    Column("split", Text, nullable=False),
    _reference("assignee_id", "users", nullable=True),
    Column("source_id", Json),
    Column("meta", Json),
    Column("document", Text),
    Column("offset", Integer, nullable=False),
    # Whether the source said that the row is labelled, which only matters while it has no pairs.
    Column("imported_complete", Boolean, nullable=False),
    Column("fingerprint", LargeBinary, nullable=False),
    UniqueConstraint("project_id", "fingerprint"),
    _partial_index("ix_passages_raw", "entities IS NULL", "project_id"),
)

# Each form that a passage has had since its import, so that an export of it is recognised when it comes back.
revisions = _table(
    "revisions",
    _reference("project_id", "projects"),
    _reference("passage_id", "passages"),
    Column("digest", LargeBinary, nullable=False),
    # The passage's number for each entity of that form, which leaves out the deleted ones.
    Column("numbers", Json, nullable=False),
    Index("ix_revisions_digest", "project_id", "digest"),
)

# The entities of a passage as they were before each edit.
edits = _table(
    "edits",
    *_in_project("edits"),
    _reference("passage_id", "passages"),
    _reference("user_id", "users"),
    Column("entities", Json, nullable=False),
    Column("deleted_entities", Json),
    _created_at(),
)

pairs = _table(
    "pairs",
    *_in_project("pairs"),
    _reference("passage_id", "passages"),
    Column("first", Integer, nullable=False),
    Column("second", Integer, nullable=False),
    Column("final_label_id", Integer),
    # "overlap" while it waits for another annotator, "review" while it waits for a reviewer.
    Column("waiting", Text),
    Column("removed", Boolean, nullable=False, default=False),
    _partial_index("ix_pairs_waiting", "waiting IS NOT NULL", "project_id", "waiting"),
    UniqueConstraint("passage_id", "first", "second"),
)

# Rows are only added. A change is a new row, and the annotator's earlier one stops being current.
labels = _table(
    "labels",
    *_in_project("labels"),
    _reference("pair_id", "pairs", index=True),
    # An imported label has no user, and the name that its file gave, if any.
    _reference("user_id", "users", nullable=True),
    Column("annotator", Text),
    Column("authority", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("current", Boolean, nullable=False, default=True),
    # A pair that is answered again after its relations changed starts a new round.
    Column("round", Integer, nullable=False),
    Column("withdrawn", Boolean, nullable=False, default=False),
    Column("comment", Text),
    Column("duration_ms", Integer),
    Column("suggested", Json),
    # Whether the suggestions were hidden, whether the answer is their first, and what they gave it.
    Column("blind", Boolean, nullable=False),
    Column("accepted", Boolean),
    Column("confidence", Float),
    # Made by the browser, so that an answer that is sent twice is stored once.
    Column("key", Text),
    _created_at(),
    _partial_index("ix_labels_by_user", "user_id IS NOT NULL", "user_id", "project_id", "current"),
)

# The relations of an answer. An answer with none is "no relation".
choices = Table(
    "choices",
    metadata,
    _reference("label_id", "labels", primary_key=True),
    _reference("relation_id", "relations", primary_key=True, index=True),
    Column("reversed", Boolean, primary_key=True),
    Column("merged_from", Integer),
    Column("source_id", Json),
    Column("meta", Json),
)

# A tick or a cross on one relation of a pair. It teaches the models, but is no answer for the pair.
hints = Table(
    "hints",
    metadata,
    _reference("relation_id", "relations", primary_key=True),
    _reference("pair_id", "pairs", primary_key=True),
    _reference("user_id", "users"),
    Column("holds", Boolean, nullable=False),
    Column("reversed", Boolean, nullable=False),
    _created_at(),
)

# The next cards with their suggestions, which the worker keeps rewriting. Its size does not grow with the corpus.
queue = Table(
    "queue",
    metadata,
    _reference("pair_id", "pairs", primary_key=True),
    _reference("project_id", "projects"),
    Column("rank", Integer, nullable=False),
    Column("suggestions", Json, nullable=False),
    Column("confidence", Float, nullable=False),
    # The final label that a newer relation probably changes.
    Column("reopens", Integer),
    Index("ix_queue_order", "project_id", "rank"),
)

leases = Table(
    "leases",
    metadata,
    _reference("pair_id", "pairs", primary_key=True),
    _reference("project_id", "projects"),
    _reference("user_id", "users"),
    Column("screen", Text),
    Column("expires_at", Moment, nullable=False),
    Index("ix_leases_holder", "project_id", "user_id", "screen"),
)

runs = _table(
    "runs",
    _reference("project_id", "projects", index=True),
    Column("trigger", Text, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("progress", Float, nullable=False, default=0.0),
    Column("message", Text, nullable=False, default=""),
    Column("losses", Json, nullable=False, default=list),
    Column("log", Text, nullable=False, default=""),
    Column("result", Json),
    Column("last_label_id", Integer, nullable=False),
    _created_at(),
    Column("started_at", Moment),
    Column("finished_at", Moment),
)

schedules = Table(
    "schedules",
    metadata,
    _reference("project_id", "projects", primary_key=True),
    Column("kind", Text, nullable=False),
    # Minutes between runs, minutes after midnight, or new labels.
    Column("amount", Integer, nullable=False),
    Column("timezone", Text, nullable=False),
    Column("due_at", Moment),
)

# What the web process asks of the worker. A row lasts until its reply has been read.
questions = _table(
    "questions",
    _reference("project_id", "projects"),
    Column("kind", Text, nullable=False),
    Column("body", Json, nullable=False),
    Column("reply", Json),
    _created_at(),
)
