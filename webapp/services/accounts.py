"""People and how they prove who they are."""

import hashlib
import secrets
from datetime import timedelta
from functools import cache
from itertools import count

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import Connection

from core.errors import NotFoundError, RelmarkError
from db import users
from db.tables import now
from db.users import CredentialKind, Role, User
from webapp.home import Home
from webapp.services.access import is_site_admin
from webapp.services.names import checked_text

MIN_PASSWORD_LENGTH = 8
LIFETIMES: dict[CredentialKind, timedelta | None] = {
    "login": timedelta(days=30),
    "token": None,
    "entry": timedelta(days=1),
    "invite": timedelta(days=7),
}
_hasher = PasswordHasher()


def _digest(secret: str) -> str:
    # Secrets are long and random, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _issue(connection: Connection, user: User, kind: CredentialKind) -> str:
    secret, lifetime = secrets.token_hex(24), LIFETIMES[kind]
    users.add_credential(connection, user.id, kind, _digest(secret), now() + lifetime if lifetime else None)
    return secret


def issue(home: Home, user: User, kind: CredentialKind) -> str:
    with home.db.write() as connection:
        return _issue(connection, user, kind)


def holder(home: Home, kind: CredentialKind, secret: str) -> User | None:
    with home.db.read() as connection:
        return users.with_credential(connection, kind, _digest(secret))


def redeem(home: Home, kind: CredentialKind, secret: str) -> User | None:
    """Use a credential for the last time."""
    with home.db.write() as connection:
        user = users.with_credential(connection, kind, _digest(secret))
        if user:
            users.revoke(connection, _digest(secret))
        return user


def find(home: Home, name: str) -> User:
    with home.db.read() as connection:
        user = users.named(connection, name)
    if user is None:
        raise NotFoundError(f"There is nobody named {name!r}.")
    return user


def everyone(home: Home) -> list[User]:
    with home.db.read() as connection:
        return users.every(connection)


def grant(home: Home, name: str, role: Role | None, project_id: int | None) -> User:
    """Set someone's role in a project, or in all. Someone new is added."""
    name = checked_text(name, "A person's name", 100)
    with home.db.write() as connection:
        user = users.named(connection, name) or users.create(connection, name)
        users.set_role(connection, user.id, project_id, role)
        _keep_an_admin(connection, user)
    return find(home, name)


def invite_link(home: Home, user: User) -> str:
    """Lets its holder choose the person's password, once."""
    with home.db.write() as connection:
        users.revoke_all(connection, user.id, "invite")
        return f"{home.address}/invite?key={_issue(connection, user, 'invite')}"


def owner_link(home: Home) -> str | None:
    """A link that logs the owner in once, for as long as no admin has a password."""
    with home.db.write() as connection:
        people = users.every(connection)
        admins = [user for user in people if is_site_admin(user) and user.active]
        if any(admin.password_hash for admin in admins):
            return None
        if not admins:
            names = ("owner" if number == 1 else f"owner{number}" for number in count(1))
            admins = [users.create(connection, next(n for n in names if n not in {user.name for user in people}))]
            users.set_role(connection, admins[0].id, None, Role.ADMIN)
        users.revoke_all(connection, admins[0].id, "entry")
        return f"{home.address}/enter?key={_issue(connection, admins[0], 'entry')}"


def check_new_password(password: str) -> None:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise RelmarkError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")


def set_password(home: Home, user: User, password: str) -> None:
    """Also ends the person's logins and open links."""
    check_new_password(password)
    password_hash = _hasher.hash(password)
    with home.db.write() as connection:
        users.change(connection, user.id, password_hash=password_hash)
        users.revoke_all(connection, user.id, "login", "entry", "invite")


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())


def with_password(home: Home, name: str, password: str) -> User | None:
    with home.db.read() as connection:
        user = users.named(connection, name.strip())
    try:
        # An unknown name takes as long as a wrong password.
        _hasher.verify((user and user.password_hash) or _decoy_hash(), password)
    except VerifyMismatchError:
        return None
    return user if user and user.active else None


def set_active(home: Home, user: User, active: bool) -> None:
    """A deactivated person's labels stay, and their logins, links and tokens end."""
    with home.db.write() as connection:
        users.change(connection, user.id, active=active)
        if not active:
            users.revoke_all(connection, user.id, *LIFETIMES)
        _keep_an_admin(connection, user)


def revoke(home: Home, user: User, *kinds: CredentialKind) -> None:
    with home.db.write() as connection:
        users.revoke_all(connection, user.id, *kinds)


def token_counts(home: Home) -> dict[int, int]:
    with home.db.read() as connection:
        return users.credential_counts(connection, "token")


def _keep_an_admin(connection: Connection, changed: User) -> None:
    if is_site_admin(changed) and not any(is_site_admin(user) and user.active for user in users.every(connection)):
        raise RelmarkError(f"{changed.name} is the last admin of all projects. Make someone else one first.")
