"""Formats with a row per pair repeat their text. Neighbouring rows of one text make one passage."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from core.corpus import Passage
from core.formats.checks import checked
from core.formats.draft import Draft
from core.formats.source import Source


def joined(passages: Iterable[Passage], source: Source) -> Iterator[Passage]:
    rows = ((passage, source.place) for passage in passages)
    for _, group in groupby(rows, key=lambda row: (row[0].text, row[0].document, row[0].offset)):
        (first, place), *others = group
        if not others:
            yield first
            continue
        source.report.note("Rows that repeat the text of the row above, joined with it", place, len(others))
        draft = Draft(first.text, source)
        draft.searched = False
        for passage in (first, *(other for other, _ in others)):
            draft.searched |= passage.entities is not None
            at = [draft.entity(entity.start, entity.end, entity.type) for entity in passage.entities or ()]
            draft.links += [replace(link, head=at[link.head], tail=at[link.tail]) for link in passage.links]
        whole = replace(draft.passage(), id=first.id, meta=first.meta, document=first.document)
        yield checked(replace(whole, offset=first.offset), source.report, place)
