"""Agreement, each person's work, and where suggestions and answers differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from statistics import fmean, median

from core.agreement import cohen_kappa, krippendorff_alpha
from db import browsing, labels, relations
from db.browsing import Effort
from db.settling import Authority, StoredLabel, final_label, standing_answers
from webapp.services.access import Member

NO_RELATION = "no relation"
_CONFUSION_ANSWERS = 20_000

Meaning = frozenset[tuple[int, bool]]


@dataclass(frozen=True)
class Agreement:
    pairs: int
    alpha: float | None
    by_relation: dict[str, float | None]
    by_annotators: dict[tuple[str, str], tuple[int, float | None]]
    """The pairs that both answered, and Cohen's kappa."""


@dataclass(frozen=True)
class Person:
    name: str
    answers: int
    median_seconds: float | None
    accepted: float | None
    accepted_unseen: float | None
    """How often the answer was the first suggestion although that was hidden."""
    reviewed: int
    accuracy: float | None


@dataclass(frozen=True)
class Statistics:
    agreement: Agreement
    people: list[Person]
    times: list[datetime]
    confusion: Counter[tuple[str, str]]
    """By first suggestion and answer."""


def of_project(member: Member) -> Statistics:
    project_id = member.project.id
    with member.home.db.read() as connection:
        names = {stored.id: stored.name for stored in relations.of_project(connection, project_id)}
        several = labels.current_of(connection, browsing.pairs_with_several_answers(connection, project_id)).values()
        efforts = browsing.efforts(connection, project_id)
        outcomes = browsing.suggested_and_answered(connection, project_id, _CONFUSION_ANSWERS)
    confusion = Counter(
        (names.get(top[0], NO_RELATION), names.get(chosen or 0, NO_RELATION)) for (top, *_), chosen in outcomes
    )
    return Statistics(_agreement(several, names), _people(efforts, several), [e.created_at for e in efforts], confusion)


def _independent(current: Sequence[StoredLabel]) -> dict[str, Meaning]:
    """A reviewer has seen the other answers, so a review says nothing of agreement."""
    answers = [label for label in standing_answers(current) if label.authority != Authority.REVIEWER]
    return {label.annotator or "imported": label.meaning for label in answers}


def _agreement(several: Iterable[Sequence[StoredLabel]], names: Mapping[int, str]) -> Agreement:
    units = [unit for unit in map(_independent, several) if len(unit) > 1]

    def about(relation_id: int) -> list[dict[str, Meaning]]:
        return [{name: frozenset(c for c in said if c[0] == relation_id) for name, said in u.items()} for u in units]

    used = {relation_id for unit in units for said in unit.values() for relation_id, _ in said}
    shared = Counter(couple for unit in units for couple in combinations(sorted(unit), 2))
    return Agreement(
        len(units),
        krippendorff_alpha(units),
        {names[relation_id]: krippendorff_alpha(about(relation_id)) for relation_id in sorted(used)},
        {couple: (count, cohen_kappa(units, *couple)) for couple, count in sorted(shared.items())},
    )


def _people(efforts: Iterable[Effort], several: Iterable[Sequence[StoredLabel]]) -> list[Person]:
    verdicts, by_person = defaultdict(list), defaultdict(list)
    for current in several:
        if (final := final_label(current)) and final.authority == Authority.REVIEWER:
            for name, said in _independent(current).items():
                verdicts[name].append(said == final.meaning)
    for effort in efforts:
        by_person[effort.annotator].append(effort)

    def share(outcomes: Iterable[bool | None]) -> float | None:
        known = [outcome for outcome in outcomes if outcome is not None]
        return fmean(known) if known else None

    people = []
    for name in sorted(by_person.keys() | verdicts.keys()):
        work = by_person[name]
        seconds = [effort.duration_ms / 1000 for effort in work if effort.duration_ms is not None]
        seen, unseen = (share(e.accepted for e in work if e.blind == blind) for blind in (False, True))
        pace = median(seconds) if seconds else None
        people.append(Person(name, len(work), pace, seen, unseen, len(verdicts[name]), share(verdicts[name])))
    return people
