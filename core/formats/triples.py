"""Distinct triples with their evidence, for a knowledge graph."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import IO

from core.corpus import Entity, Link, Passage, Relation
from core.formats.records import Record, write_lines
from core.formats.report import Report


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    """Evidence for a triple may come at any point, so the triples are held until the end."""
    symmetric = {relation.name for relation in relations if relation.symmetric}
    triples: dict[tuple[str, str, str], Record] = {}
    for passage in passages:
        entities = passage.entities or ()
        seen: dict[tuple[int | str, ...], Record] = {}
        for link in passage.links:
            if link.label is None:
                continue
            head, tail = entities[link.head], entities[link.tail]
            if link.label in symmetric:
                head, tail = sorted((head, tail), key=lambda entity: (_name(passage, entity), entity.start))
            key = (_name(passage, head), link.label, _name(passage, tail))
            triple = triples.setdefault(key, _triple(*key))
            triple["head_type"] = triple["head_type"] or head.type
            triple["tail_type"] = triple["tail_type"] or tail.type
            mention = (head.start, head.end, link.label, tail.start, tail.end)
            if mention not in seen:
                seen[mention] = _evidence(passage, head, tail)
                triple["evidence"].append(seen[mention])
            _credit(seen[mention], link)
        report.note("Passages that state no relation, left out", count=not seen)
    report.note("Distinct triples written", count=len(triples))
    write_lines(triples.values(), out)


def _name(passage: Passage, entity: Entity) -> str:
    return " ".join(unicodedata.normalize("NFC", passage.text[entity.start : entity.end]).split())


def _triple(head: str, relation: str, tail: str) -> Record:
    return {
        "head": head,
        "relation": relation,
        "tail": tail,
        "head_type": None,
        "tail_type": None,
        "evidence": [],
    }


def _evidence(passage: Passage, head: Entity, tail: Entity) -> Record:
    evidence: Record = {"text": passage.text, "head": [head.start, head.end], "tail": [tail.start, tail.end]}
    if passage.document is not None:
        evidence |= {"document": passage.document, "offset": passage.offset}
    return evidence


def _credit(evidence: Record, link: Link) -> None:
    if link.probability is not None:
        evidence.setdefault("source", "model")
        evidence["probability"] = link.probability
    else:
        evidence["source"] = "label"
        if link.annotator is not None and link.annotator not in evidence.setdefault("annotators", []):
            evidence["annotators"].append(link.annotator)
