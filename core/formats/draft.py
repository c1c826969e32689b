"""A passage or a document while a reader puts it together."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from core.corpus import Entity, Link, Passage
from core.formats import offsets
from core.formats.checks import check_span, check_string
from core.formats.limits import MAX_DOCUMENT_LENGTH
from core.formats.problems import ContentError, shown
from core.formats.records import Record, optional
from core.formats.source import Source
from core.rawtext.sentences import Span, sentence_spans

UNTYPED = "UNTYPED"
"""Stands for no entity type in the formats that require one."""
_DIRECTED = re.compile(r"(.+)\((?:e1, ?e2|(e2, ?e1))\)\s*")


class Draft:
    def __init__(self, text: str, source: Source) -> None:
        self.text = check_string(text, "The text", MAX_DOCUMENT_LENGTH)
        self.source = source
        self.entities: list[Entity] = []
        self.links: list[Link] = []
        self.searched = True
        """Whether anyone has looked for entities."""
        self.unnamed_links = False
        self._by_span: dict[Span, int] = {}
        self._by_id: dict[Hashable, int] = {}

    def entity(
        self, start: int, end: int, type: str | None = None, mention: str | None = None, id: Hashable = None
    ) -> int:
        """The index of the entity with this span, which is added if it is new."""
        if mention:
            start, end = offsets.locate(self.text, start, end, mention, self.source)
        check_span(start, end, len(self.text))
        type = None if type is None or type == UNTYPED else type.strip() or None
        index = self._by_span.setdefault((start, end), len(self.entities))
        if index == len(self.entities):
            self.entities.append(Entity(start, end, type))
        elif self.entities[index].type is None:
            self.entities[index] = Entity(start, end, type)
        elif type not in (None, self.entities[index].type):
            self.source.note("Entities with one span and several types, merged under the first type")
        if id is not None:
            self._by_id[id] = index
        return index

    def by_id(self, id: Hashable) -> int:
        if id not in self._by_id:
            raise ContentError(f"A relation points to entity {shown(id)}, which is missing. Add or unlink it.")
        return self._by_id[id]

    def link(self, head: int, tail: int, label: str | None, annotator: str | None = None) -> None:
        if label is None or not label.strip():
            self.source.note("Links that have no label, left unlabelled along with their text's other pairs")
            self.unnamed_links = True
        else:
            self.links.append(Link(head, tail, label, annotator))

    def pair(self, head: int, tail: int, label: str | None, annotator: str | None = None) -> None:
        """For formats with a row per pair. A blank label is none, and SemEval's suffix is a direction."""
        if label and label.strip():
            if directed := _DIRECTED.fullmatch(label):
                label = directed[1]
                head, tail = (tail, head) if directed[2] else (head, tail)
            self.link(head, tail, label, annotator)

    def passage(self, **fields: Any) -> Passage:
        entities = tuple(self.entities) if self.searched else None
        return Passage(self.text, entities, tuple(self.links), **fields)

    def document(
        self,
        name: str,
        stamp: Record | None = None,
        *,
        reviewed: bool = False,
        id: Any = None,
        meta: Any = None,
        sentences: Iterable[Span] | None = None,
    ) -> Iterator[Passage]:
        """A document's sentences; or, with the stamp of our own export, the passage as it left.

        A document without a single link may have been labelled for entities only, so its pairs
        count as unrelated only if the source says that they were `reviewed`.
        """
        if stamp is not None:
            yield self.passage(
                complete=bool(optional(stamp, "complete", bool)) and self.searched and not self.unnamed_links,
                **{key: stamp[key] for key in ("id", "meta", "document", "offset") if key in stamp},
            )
            return
        spans = self._kept_together(sentence_spans(self.text) if sentences is None else sentences)
        self.source.note("Blank texts, left out", count=not spans)
        self.source.note("Texts split into sentences", count=len(spans) > 1)
        complete = (reviewed or bool(self.links)) and not self.unnamed_links
        for part in self._parts(spans):
            yield replace(part, complete=complete, id=id if len(spans) == 1 else None, meta=meta, document=name)

    def _kept_together(self, sentences: Iterable[Span]) -> list[Span]:
        spans = [*sentences, *self._by_span]
        for link in self.links:
            head, tail = self.entities[link.head], self.entities[link.tail]
            spans.append((min(head.start, tail.start), max(head.end, tail.end)))
        joined: list[Span] = []
        for start, end in sorted(spans):
            if joined and start < joined[-1][1]:
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
            else:
                joined.append((start, end))
        return joined

    def _parts(self, spans: list[Span]) -> Iterator[Passage]:
        starts = [start for start, _ in spans]
        entities: list[list[Entity]] = [[] for _ in spans]
        links: list[list[Link]] = [[] for _ in spans]
        homes = []
        for entity in self.entities:
            part = bisect_right(starts, entity.start) - 1
            homes.append((part, len(entities[part])))
            entities[part].append(Entity(entity.start - starts[part], entity.end - starts[part], entity.type))
        for link in self.links:
            (part, head), (_, tail) = homes[link.head], homes[link.tail]
            links[part].append(replace(link, head=head, tail=tail))
        for (start, end), inside, among in zip(spans, entities, links, strict=True):
            if self.text[start:end].strip():
                found = tuple(inside) if self.searched else None
                yield Passage(self.text[start:end], found, tuple(among), offset=start)


def raw_document(text: str, name: str, source: Source, id: Any = None, meta: Any = None) -> Iterator[Passage]:
    draft = Draft(text, source)
    draft.searched = False
    return draft.document(name, id=id, meta=meta)


def document_name(source: Source, id: object) -> str:
    """For one of a file's many documents."""
    return source.place if id is None else f"{source.name}#{id}"
