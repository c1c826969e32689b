"""TACRED's JSON: one pair a record, in tokens whose ends are inclusive."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from core.corpus import Passage, Relation
from core.formats import arrow
from core.formats.checks import NO_RELATION
from core.formats.draft import UNTYPED, Draft
from core.formats.outgoing import fitted, labelled_pairs
from core.formats.records import Record, optional, records, required, write_list
from core.formats.report import Report
from core.formats.source import Source
from core.formats.tokens import from_tokens, to_tokens

_ROLES = ("subj", "obj")


def read(source: Source) -> Iterator[Passage]:
    # Hugging Face's loader makes the ends exclusive. Then no entity starts and ends on one number.
    exclusive = arrow.holds(source) and not any(
        row.get(f"{role}_start") == row.get(f"{role}_end") for row in records(source) for role in _ROLES
    )
    source.report.note("Files whose token ends were read as exclusive", source.name, count=exclusive)
    for row in records(source):
        words = optional(row, "tokens", list) or required(row, "token", list)
        tokens = from_tokens(words, optional(row, "text", str))
        draft = Draft(tokens.text, source)
        head, tail = (
            draft.entity(
                *tokens.span(required(row, f"{role}_start", int), required(row, f"{role}_end", int) + (not exclusive)),
                optional(row, f"{role}_type", str),
            )
            for role in _ROLES
        )
        draft.pair(head, tail, optional(row, "relation", str))
        # "docid" comes without an offset, so it cannot place the sentence in a document.
        yield draft.passage(id=row.get("id"), meta={"docid": row["docid"]} if row.get("docid") else None)


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    write_list(_rows(fitted(passages, report, ()), report), out)


def _rows(passages: Iterable[Passage], report: Report) -> Iterator[Record]:
    for number, (passage, links) in enumerate(labelled_pairs(passages, report)):
        tokens, entities = to_tokens(passage), passage.entities or ()
        # Tokens alone would lose the spacing.
        shared = {"token": tokens.words, "text": passage.text}
        for at, link in enumerate(links):
            row: Record = {"id": f"{number}-{at}", "relation": link.label or NO_RELATION, **shared}
            for role, entity in zip(_ROLES, (entities[link.head], entities[link.tail]), strict=True):
                row[f"{role}_start"], row[f"{role}_end"] = tokens.first_and_last(entity)
                row[f"{role}_type"] = entity.type or UNTYPED
            yield row
