"""Tokens with lists of entities and relations, as in SpERT's files and CoNLL04 on Hugging Face."""

from collections.abc import Iterator

from core.corpus import Link, Passage
from core.formats.draft import Draft
from core.formats.records import children, optional, records, required
from core.formats.source import Source
from core.formats.tokens import from_tokens


def read(source: Source) -> Iterator[Passage]:
    for row in records(source):
        tokens = from_tokens(required(row, "tokens", list))
        draft = Draft(tokens.text, source)
        for at, entity in enumerate(children(row, "entities")):
            draft.entity(*tokens.span(entity.get("start"), entity.get("end")), optional(entity, "type", str), id=at)
        for relation in children(row, "relations"):
            head, tail = (draft.by_id(required(relation, key, int)) for key in ("head", "tail"))
            draft.links.append(Link(head, tail, required(relation, "type", str)))
        yield draft.passage(complete=row.get("relations") is not None, id=row.get("orig_id"))
