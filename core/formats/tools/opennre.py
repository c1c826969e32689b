"""OpenNRE's JSON Lines: one pair a row, in tokens or in characters."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from core.corpus import Entity, Passage, Relation
from core.formats.draft import Draft
from core.formats.outgoing import fitted, labelled_pairs
from core.formats.problems import ContentError, shown
from core.formats.records import Record, optional, records, required, write_lines
from core.formats.report import Report
from core.formats.source import Source
from core.formats.tokens import Tokenized, from_tokens


def read(source: Source) -> Iterator[Passage]:
    for row in records(source):
        tokens = None if row.get("text") is not None else from_tokens(required(row, "token", list))
        draft = Draft(tokens.text if tokens else required(row, "text", str), source)
        head, tail = (_add_entity(draft, required(row, role, dict), tokens) for role in "ht")
        draft.pair(head, tail, optional(row, "relation", str))
        yield draft.passage()


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    rows = (
        {
            "text": passage.text,
            "h": _mention(passage, (passage.entities or ())[link.head]),
            "t": _mention(passage, (passage.entities or ())[link.tail]),
            "relation": link.label or "NA",
        }
        for passage, links in labelled_pairs(fitted(passages, report, ()), report)
        for link in links
    )
    write_lines(rows, out)


def _add_entity(draft: Draft, mention: Record, tokens: Tokenized | None) -> int:
    position, kind = required(mention, "pos", list), optional(mention, "type", str)
    if [type(number) for number in position] != [int, int]:
        raise ContentError(f'"pos" is {shown(position)}. Write a start and an end, as whole numbers.')
    start, end = tokens.span(*position) if tokens else position
    name = None if tokens else optional(mention, "name", str)
    # Some corpora lower-case their names.
    if name and name.lower() == draft.text[start:end].lower():
        name = None
    return draft.entity(start, end, kind, name)


def _mention(passage: Passage, entity: Entity) -> Record:
    mention = {"name": passage.text[entity.start : entity.end], "pos": [entity.start, entity.end]}
    return mention | {"type": entity.type} if entity.type else mention
