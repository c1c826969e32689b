"""Finding labelled and unlabelled pairs, for reviewers."""

from dataclasses import replace

from db import browsing, labels, passages, relations
from db.browsing import Filters
from db.settling import final_label, open_flags, standing_answers
from webapp.services.access import Member
from webapp.services.asking import ask
from webapp.services.card_json import CardWriter, Json

PAGE_SIZE = 20


def page(member: Member, filters: Filters, number: int = 0, probably_wrong: bool = False) -> tuple[list[Json], bool]:
    """The pairs on a page, with who said what, and whether another page follows."""
    project_id, start = member.project.id, number * PAGE_SIZE
    suspects: dict[int, list[object]] = dict(ask(member.home, project_id, "suspects")) if probably_wrong else {}
    with member.home.db.read() as connection:
        if probably_wrong:
            matching = browsing.search(connection, project_id, replace(filters, among=list(suspects)), 0, len(suspects))
            found = dict([(pair_id, matching[pair_id]) for pair_id in suspects if pair_id in matching][start:])
        else:
            found = browsing.search(connection, project_id, filters, start, PAGE_SIZE + 1)
        shown = list(found)[:PAGE_SIZE]
        writer, current = CardWriter(relations.of_project(connection, project_id)), labels.current_of(connection, shown)
        rows = [
            writer.card(pair, [suspects[pair.id]] if probably_wrong else ())
            | {
                "final": writer.answer(final) if (final := final_label(current[pair.id])) else None,
                "opinions": writer.opinions(standing_answers(current[pair.id])),
                "flags": open_flags(current[pair.id]),
                "confidence": found[pair.id],
            }
            for pair in passages.load_pairs(connection, project_id, shown)
        ]
    return rows, len(found) > PAGE_SIZE


def annotators(member: Member) -> dict[str, bool]:
    """Everyone who has labels, and whether they are withdrawn."""
    with member.home.db.read() as connection:
        return browsing.annotators(connection, member.project.id)
