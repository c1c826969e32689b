"""Prodigy's JSON Lines."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from core.corpus import Passage, Relation
from core.formats.draft import UNTYPED, Draft, document_name
from core.formats.outgoing import STAMP, by_annotator, fitted, stamp
from core.formats.records import Record, children, optional, records, required, write_lines
from core.formats.report import Report
from core.formats.source import Source
from core.formats.tokens import to_tokens
from core.rawtext.sentences import Span


def read(source: Source) -> Iterator[Passage]:
    for row in records(source):
        draft = Draft(required(row, "text", str), source)
        answer = optional(row, "answer", str)
        if answer not in (None, "accept"):
            source.note(f"Rows answered {answer[:20]!r}, left out")
            continue
        _add_labels(draft, row)
        draft.searched = bool(draft.entities) or row.get("spans") is not None or answer is not None
        yield from draft.document(
            document_name(source, row.get("_input_hash")),
            optional(row, STAMP, dict),
            reviewed=answer is not None and row.get("relations") is not None,
            id=row.get("id"),
            meta=row.get("meta"),
        )


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    fitting = fitted(passages, report, {"annotators", "id", "meta", "document"})
    write_lines((row for passage in fitting for row in _rows(passage)), out)


def _add_labels(draft: Draft, row: Record) -> None:
    tokens = children(row, "tokens")
    indices: dict[Span, int] = {}

    def entity(span: Record) -> int:
        # A relation repeats the offsets of its spans, and not their mentions.
        key = required(span, "start", int), required(span, "end", int)
        if key not in indices or "text" in span:
            mention = optional(span, "text", str)
            if mention is None and not draft.text.isascii():
                mention = _words(span, tokens)
            indices[key] = draft.entity(*key, optional(span, "label", str), mention)
        return indices[key]

    for span in children(row, "spans"):
        entity(span)
    annotator = optional(row, "_annotator_id", str) or optional(row, "_session_id", str) or None
    for relation in children(row, "relations"):
        head, tail = (entity(required(relation, key, dict)) for key in ("head_span", "child_span"))
        draft.link(head, tail, optional(relation, "label", str), annotator)


def _words(span: Record, tokens: list[Record]) -> str | None:
    """A span's mention, from its tokens."""
    first, last = optional(span, "token_start", int), optional(span, "token_end", int)
    if first is None or last is None:
        return None
    words, reached = "", None
    for token in tokens[first : last + 1]:
        words += " " * (reached not in (None, token.get("start"))) + required(token, "text", str)
        reached = token.get("end")
    return words


def _rows(passage: Passage) -> Iterator[Record]:
    """Prodigy has a row for each annotator."""
    text, tokens = passage.text, to_tokens(passage)
    row: Record = {"text": text, STAMP: stamp(passage)}
    starts = {start for start, _ in tokens.spans}
    row["tokens"] = [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "id": at,
            "ws": end < len(text) and end not in starts,
        }
        for at, (start, end) in enumerate(tokens.spans)
    ]
    spans: list[Record] = []
    for entity in passage.entities or ():
        first, last = tokens.first_and_last(entity)
        kind = entity.type or UNTYPED
        spans.append({"start": entity.start, "end": entity.end, "token_start": first, "token_end": last, "label": kind})
    if passage.entities is not None:
        row["spans"] = spans
    if not (passage.links or passage.complete):
        yield row
        return
    for annotator, links in by_annotator(passage).items():
        relations = [
            {
                "head": spans[link.head]["token_end"],
                "child": spans[link.tail]["token_end"],
                "head_span": spans[link.head],
                "child_span": spans[link.tail],
                "label": name,
            }
            for link, name in links
        ]
        yield row | {"relations": relations, "answer": "accept", "_annotator_id": annotator}
