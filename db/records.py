"""Turning rows into the frozen dataclasses that leave this layer."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Executable

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def fetch[Record: DataclassInstance](
    connection: Connection, kind: type[Record], query: Executable, **parameters: Any
) -> list[Record]:
    names = [field.name for field in fields(kind)]
    return [kind(*(row[name] for name in names)) for row in connection.execute(query, parameters).mappings()]


def fetch_one[Record: DataclassInstance](
    connection: Connection, kind: type[Record], query: Executable, **parameters: Any
) -> Record | None:
    return next(iter(fetch(connection, kind, query, **parameters)), None)
