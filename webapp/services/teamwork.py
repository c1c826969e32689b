"""How a project's work is shared out and checked."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase

from core.errors import NotFoundError, RelmarkError
from db import labels, passages, projects, queue, relations, users
from webapp.services.access import Member

STRATEGIES = ("mixed", "margin", "random", "only")
_MAX_GUIDELINES_LENGTH = 50_000


@dataclass(frozen=True)
class Rules:
    guidelines: str = ""
    strategy: str = "mixed"
    focus_relation_id: int | None = None
    overlap_share: float = 0
    overlap_people: int = 2
    blind_share: float = 0
    relations_need_approval: bool = False


def set_rules(member: Member, rules: Rules) -> None:
    if len(rules.guidelines) > _MAX_GUIDELINES_LENGTH:
        raise RelmarkError(f"Guidelines can have at most {_MAX_GUIDELINES_LENGTH:,} characters.")
    if not (0 <= rules.overlap_share <= 1 and 0 <= rules.blind_share <= 1):
        raise RelmarkError("A share must be between 0 and 100%.")
    if not 2 <= rules.overlap_people <= 20:
        raise RelmarkError("An overlapping pair goes to between 2 and 20 people.")
    if rules.strategy not in STRATEGIES:
        raise RelmarkError(f"Choose a strategy from {', '.join(STRATEGIES)}.")
    with member.home.db.write() as connection:
        offered = {stored.id for stored in relations.offered(connection, member.project.id)}
        if rules.strategy == "only" and rules.focus_relation_id not in offered:
            raise RelmarkError("Choose the relation to look for.")
        projects.revise(connection, member.project.id, **asdict(rules))
        if waiting := queue.waiting_for_overlap(connection, member.project.id):
            labels.settle_anew(connection, projects.get(connection, member.project.id), waiting)


def members(member: Member) -> dict[str, int]:
    """The project's people, with the number of passages assigned to each."""
    with member.home.db.read() as connection:
        counts = passages.assigned_counts(connection, member.project.id)
        people = [u for u in users.every(connection) if u.id in counts or (u.active and u.role_in(member.project.id))]
    return {user.name: counts.get(user.id, 0) for user in people}


def assign(member: Member, pattern: str, names: Sequence[str]) -> int:
    """Deal the matching documents out to people in turn, or with no names, open them to all. Returns their number.

    A passage that came without a document counts as one, with an empty name.
    """
    project_id = member.project.id
    with member.home.db.read() as connection:
        ids = {user.name: user.id for user in users.every(connection) if user.active and user.role_in(project_id)}
        documents = passages.documents(connection, project_id)
    for name in set(names) - ids.keys():
        raise NotFoundError(f"{name} is not a member of this project.")
    turns: dict[object, int] = {}
    assignees = []
    for passage_id, document in documents:
        if document == pattern or fnmatchcase(document or "", pattern):
            turn = turns.setdefault(passage_id if document is None else document, len(turns))
            assignees.append((passage_id, ids[names[turn % len(names)]] if names else None))
    if not assignees:
        raise NotFoundError(f"No document's name matches {pattern!r}. Use * for all.")
    with member.home.db.write() as connection:
        passages.assign(connection, assignees)
        projects.start_epoch(connection, project_id)
    return len(turns)


def set_withdrawn(member: Member, annotator: str, withdrawn: bool) -> int:
    """Withdrawn labels stay stored, but count for nothing. Returns the number of pairs concerned."""
    with member.home.db.write() as connection:
        return labels.set_withdrawn(connection, member.project, annotator, withdrawn)
