"""Storing a corpus. Encoding follows in the worker."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from core.corpus import Passage, Relation, in_chunks
from core.formats.report import Report
from core.progress import Progress, silent
from db import labels, passages, projects
from db.labels import Authority, StoredChoice, StoredLabel
from webapp.home import Home
from webapp.services import relations
from webapp.services.projects import checked_name

Reader = Callable[[Report], Iterable[Passage]]

# Rows a transaction. Annotators' saves wait for one, so it is kept to some tens of milliseconds.
_CHUNK_SIZE = 2000


@dataclass
class Imported:
    report: Report = field(default_factory=Report)
    new_passages: int = 0
    new_labels: int = 0

    def lines(self) -> list[str]:
        read, *notes = self.report.lines()
        return [
            f"Read {read}.",
            f"Stored {self.new_passages:,} new passages and {self.new_labels:,} labels.",
            *notes,
        ]


def import_corpus(
    home: Home,
    project_name: str,
    read: Reader,
    described: Sequence[Relation] = (),
    with_labels: bool = True,
    progress: Progress = silent,
) -> Imported:
    """Creates the project if need be. All is read once before anything is stored, so a bad file changes nothing."""
    project_name = checked_name(project_name)
    result = Imported()
    progress(0, "Checking")
    names: dict[str, None] = {}
    total = 0
    for passage in read(result.report):
        names |= dict.fromkeys(link.label for link in passage.links if link.label)
        total += 1
    undescribed = [result.report.relations.get(name, Relation(name)) for name in names] if with_labels else []

    with home.db.write() as connection:
        project = projects.named(connection, project_name) or projects.create(connection, project_name)
        relation_ids = relations.merge_in(connection, project.id, [*described, *undescribed], result.report)

    occurrences: Counter[bytes] = Counter()
    done = 0
    for chunk in in_chunks(read(Report()), _CHUNK_SIZE):
        if not with_labels:
            chunk = [replace(passage, links=(), complete=False) for passage in chunk]
        by_fingerprint = {_fingerprint(passage, occurrences): passage for passage in chunk}
        with home.db.write() as connection:
            _store(connection, project.id, by_fingerprint, relation_ids, result)
        done += len(chunk)
        progress(done / total, "Storing")
    return result


def _fingerprint(passage: Passage, occurrences: Counter[bytes]) -> bytes:
    """A file's own repeats stay separate rows, while importing it again finds each of them."""
    entities = passage.entities and [(entity.start, entity.end, entity.type) for entity in passage.entities]
    identity = json.dumps(
        [passage.text, entities, passage.id, passage.meta, passage.document, passage.offset], sort_keys=True
    )
    digest = hashlib.blake2b(identity.encode(), digest_size=16).digest()
    occurrences[digest] += 1
    return digest + occurrences[digest].to_bytes(4)


def _store(
    connection: Connection,
    project_id: int,
    chunk: Mapping[bytes, Passage],
    relation_ids: Mapping[str, int],
    result: Imported,
) -> None:
    ids = passages.ids_by_fingerprint(connection, project_id, chunk.keys())
    result.report.note("Passages that the project already had", count=len(ids))
    new = {fingerprint: passage for fingerprint, passage in chunk.items() if fingerprint not in ids}
    ids |= passages.add(connection, project_id, new)
    result.new_passages += len(new)

    labelled = {ids[key]: passage for key, passage in chunk.items() if passage.links or passage.complete}
    pair_ids = passages.pair_ids(connection, labelled.keys())
    incoming = [
        StoredLabel(pair_ids[passage_id, *pair], None, annotator, Authority.IMPORTED, "answer", chosen)
        for passage_id, passage in labelled.items()
        for pair, annotator, chosen in _answers(passage, relation_ids)
    ]
    if len(new) < len(chunk):
        incoming = _not_yet_held(connection, incoming)
    result.new_labels += labels.record(connection, project_id, incoming)


def _answers(
    passage: Passage, relation_ids: Mapping[str, int]
) -> Iterator[tuple[tuple[int, int], str | None, tuple[StoredChoice, ...]]]:
    said: dict[tuple[int, int], dict[str | None, list[StoredChoice]]] = defaultdict(dict)
    for link in passage.links:
        pair = passage.in_text_order(link.head, link.tail)
        chosen = said[pair].setdefault(link.annotator, [])
        if link.label is not None:
            chosen.append(StoredChoice(relation_ids[link.label], pair[0] != link.head, link.id, link.meta))
    if passage.complete:
        annotators = {link.annotator for link in passage.links}
        only_annotator = annotators.pop() if len(annotators) == 1 else None
        for unlisted in passage.pairs():
            said.setdefault((unlisted.first, unlisted.second), {only_annotator: []})
    for pair, by_annotator in said.items():
        for annotator, chosen in by_annotator.items():
            yield pair, annotator, tuple(chosen)


def _not_yet_held(connection: Connection, incoming: Sequence[StoredLabel]) -> list[StoredLabel]:
    """Leave out what a project's own export brings back: the answers that people gave in the app."""
    current = labels.current_of(connection, [label.pair_id for label in incoming])
    return [
        label
        for label in incoming
        if not any(
            label.says_the_same_as(held) and (label.annotator in (None, held.annotator) or not label.choices)
            for held in current[label.pair_id]
            if held.user_id is not None
        )
    ]
