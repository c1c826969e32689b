"""People, their roles and their credentials."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, func, insert, or_, select, update

from db.tables import credentials, grants, now, users

CredentialKind = Literal["login", "token", "entry", "invite"]


class Role(IntEnum):
    ANNOTATOR = 1
    REVIEWER = 2
    ADMIN = 3


@dataclass(frozen=True)
class User:
    id: int
    name: str
    active: bool
    password_hash: str | None
    roles: dict[int | None, Role]
    """By project id. The role under None holds in every project."""

    def role_in(self, project_id: int | None) -> Role | None:
        return max((self.roles[key] for key in (None, project_id) if key in self.roles), default=None)


_USERS = select(users, grants.c.project_id, grants.c.role).outerjoin(grants).order_by(users.c.name)
_VALID = (
    credentials.c.secret_hash == bindparam("secret_hash"),
    credentials.c.kind == bindparam("kind"),
    or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > bindparam("now")),
)
_BY_CREDENTIAL = _USERS.join(credentials).where(*_VALID, users.c.active)


def _load(connection: Connection, query: Any, **parameters: Any) -> list[User]:
    found: dict[int, User] = {}
    for row in connection.execute(query, parameters):
        user = found.setdefault(row.id, User(row.id, row.name, row.active, row.password_hash, {}))
        if row.role is not None:
            user.roles[row.project_id] = Role(row.role)
    return list(found.values())


def every(connection: Connection) -> list[User]:
    return _load(connection, _USERS)


def named(connection: Connection, name: str) -> User | None:
    return next(iter(_load(connection, _USERS.where(users.c.name == name))), None)


def with_credential(connection: Connection, kind: CredentialKind, secret_hash: str) -> User | None:
    return next(iter(_load(connection, _BY_CREDENTIAL, kind=kind, secret_hash=secret_hash, now=now())), None)


def create(connection: Connection, name: str) -> User:
    user_id = connection.execute(insert(users).values(name=name).returning(users.c.id)).scalar_one()
    return User(user_id, name, True, None, {})


def change(connection: Connection, user_id: int, **values: Any) -> None:
    connection.execute(update(users).where(users.c.id == user_id).values(values))


def set_role(connection: Connection, user_id: int, project_id: int | None, role: Role | None) -> None:
    connection.execute(delete(grants).where(grants.c.user_id == user_id, grants.c.project_id == project_id))
    if role is not None:
        connection.execute(insert(grants).values(user_id=user_id, project_id=project_id, role=role))


def add_credential(
    connection: Connection, user_id: int, kind: CredentialKind, secret_hash: str, expires_at: datetime | None
) -> None:
    connection.execute(delete(credentials).where(credentials.c.expires_at <= now()))
    row = {"user_id": user_id, "kind": kind, "secret_hash": secret_hash, "expires_at": expires_at}
    connection.execute(insert(credentials).values(row))


def revoke(connection: Connection, secret_hash: str) -> None:
    connection.execute(delete(credentials).where(credentials.c.secret_hash == secret_hash))


def revoke_all(connection: Connection, user_id: int, *kinds: CredentialKind) -> None:
    connection.execute(delete(credentials).where(credentials.c.user_id == user_id, credentials.c.kind.in_(kinds)))


def credential_counts(connection: Connection, kind: CredentialKind) -> dict[int, int]:
    """By user id."""
    query = select(credentials.c.user_id, func.count()).where(credentials.c.kind == kind)
    return dict(connection.execute(query.group_by(credentials.c.user_id)).all())
