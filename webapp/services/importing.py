"""Storing a corpus. Finding entities and encoding follow in the worker."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from core.corpus import Passage, Relation, in_chunks
from core.errors import RelmarkError
from core.formats.report import Report
from core.profiles import UNREADABLE, Languages
from core.progress import Progress, silent
from db import labels, passages, projects, revisions
from db.projects import EntityFinding, Project
from db.settling import Authority, StoredChoice, StoredLabel
from webapp.home import Home
from webapp.services import relations
from webapp.services.names import checked_text
from webapp.services.projects import checked_name, find_or_create

Reader = Callable[[Report], Iterable[Passage]]

# Rows a transaction. Annotators' saves wait for one, so it is kept to some tens of milliseconds.
_CHUNK_SIZE = 2000
_PREVIEWED = 6
_COUNT_BYTES = 4


@dataclass(frozen=True)
class Options:
    described: Sequence[Relation] = ()
    with_labels: bool = True
    annotator: str | None = None
    """For the labels that name none."""
    as_test: bool = False
    """The rows measure the models, and are never trained on."""
    entity_finding: EntityFinding | None = None
    """Replaces the project's."""


@dataclass
class Survey:
    """What a first reading found."""

    report: Report = field(default_factory=Report)
    passages: int = 0
    without_entities: int = 0
    names: dict[str, None] = field(default_factory=dict)
    languages: Languages = field(default_factory=Languages)
    samples: list[Passage] = field(default_factory=list)


@dataclass
class Imported:
    report: Report
    new_passages: int = 0
    new_labels: int = 0

    def lines(self) -> list[str]:
        read, *notes = self.report.lines()
        return [f"Read {read}.", f"Stored {self.new_passages:,} new passages and {self.new_labels:,} labels.", *notes]


def survey(read: Reader) -> Survey:
    """Reads everything and stores nothing. The samples are the first passages, those with labels before others."""
    found = Survey()
    bare: list[Passage] = []
    for passage in read(found.report):
        found.names |= dict.fromkeys(link.label for link in passage.links if link.label)
        found.passages += 1
        found.languages.add(passage.text)
        found.without_entities += passage.entities is None
        if len(samples := found.samples if passage.links else bare) < _PREVIEWED:
            samples.append(passage)
    found.samples = [*found.samples, *bare][:_PREVIEWED]
    return found


def import_corpus(
    home: Home, project_name: str, read: Reader, options: Options, progress: Progress = silent
) -> Imported:
    """Creates the project if need be. All is read once before anything is stored, so a bad file changes nothing."""
    project_name = checked_name(project_name)
    options = replace(
        options, annotator=checked_text(options.annotator or "", "An annotator's name", 100, True) or None
    )
    if options.as_test and not options.with_labels:
        raise RelmarkError("A test set needs its labels.")
    if options.entity_finding == EntityFinding(None, ()):
        raise RelmarkError("Finding entities needs a model or a term list. Give one of them.")
    progress(0, "Checking")
    found = survey(read)
    declared = found.report.relations
    incoming = [*options.described, *(relation for relation in declared.values() if relation.description)]
    incoming += [declared.get(name, Relation(name)) for name in found.names] if options.with_labels else []

    foreign = found.languages.are_foreign()
    with home.db.write() as connection:
        project = find_or_create(connection, project_name)
        if foreign and project.profile is None:
            projects.suggest_profile(connection, project.id, "multilingual")
            project = projects.get(connection, project.id)
        blanks = relations.merge_in(connection, project.id, incoming, found.report)
        if options.entity_finding:
            projects.set_entity_finding(connection, project.id, options.entity_finding)

    if unreadable := found.languages.unreadable(home.base_folder(project)):
        found.report.note(UNREADABLE, count=unreadable)
    elif foreign and project.profile in ("fast", "accurate"):
        found.report.note("Files that seem not to be English, which the multilingual profile would read better")

    storer, done = _Storer(project, options, blanks, Imported(found.report)), 0
    for chunk in in_chunks(read(Report()), _CHUNK_SIZE):
        if not options.with_labels:
            chunk = [replace(passage, links=(), complete=False) for passage in chunk]
        fingerprinted = [(storer.fingerprint(passage), passage) for passage in chunk]
        with home.db.write() as connection:
            storer.store(connection, fingerprinted)
        done += len(chunk)
        progress(done / found.passages, "Storing")
    return storer.result


@dataclass
class _Storer:
    project: Project
    options: Options
    blanks: Mapping[str, StoredChoice]
    """A choice of each relation, by its name in the files."""
    result: Imported
    occurrences: Counter[tuple[bytes, frozenset[str]]] = field(default_factory=Counter)

    def fingerprint(self, passage: Passage) -> bytes:
        """A file's repeats stay separate rows, unless by different annotators. Importing again finds each."""
        digest = passages.digest(passage)
        version = digest, frozenset(link.annotator for link in passage.links if link.annotator)
        self.occurrences[version] += 1
        return digest + self.occurrences[version].to_bytes(_COUNT_BYTES)

    def store(self, connection: Connection, chunk: Sequence[tuple[bytes, Passage]]) -> None:
        ids = passages.ids_by_fingerprint(connection, self.project.id, [fingerprint for fingerprint, _ in chunk])
        revised = self._revised(connection, [fingerprint for fingerprint, _ in chunk if fingerprint not in ids])
        ids |= {fingerprint: passage_id for fingerprint, (passage_id, _) in revised.items()}
        if self.options.as_test:
            passages.mark_as_test(connection, self.project.id, ids.values())
        new = {fingerprint: passage for fingerprint, passage in chunk if fingerprint not in ids}
        ids |= passages.add(connection, self.project.id, new, self.options.as_test)
        self.result.new_passages += len(new)
        self.result.report.note("Passages that the project already had, merged", count=len(chunk) - len(new))

        labelled = [(fingerprint, passage) for fingerprint, passage in chunk if passage.links or passage.complete]
        pair_ids = passages.pair_ids(connection, [ids[fingerprint] for fingerprint, _ in labelled])

        def pair_id(fingerprint: bytes, first: int, second: int) -> int:
            if fingerprint in revised:
                _, numbers = revised[fingerprint]
                first, second = numbers[first], numbers[second]
            return pair_ids[ids[fingerprint], first, second]

        current = labels.current_of(connection, list(pair_ids.values()) if len(new) < len(chunk) else [])
        incoming = [
            StoredLabel(pair_id(fingerprint, *pair), None, annotator, Authority.IMPORTED, "answer", chosen)
            for fingerprint, passage in labelled
            for pair, annotator, chosen in self._answers(passage)
        ]
        fresh = [label for label in incoming if not _is_echo(label, current[label.pair_id])]
        self.result.new_labels += labels.record(connection, self.project, fresh, current)

    def _revised(self, connection: Connection, fingerprints: Sequence[bytes]) -> dict[bytes, tuple[int, list[int]]]:
        """The rows that are stored passages with their entities as found or edited since."""
        known = revisions.by_digest(connection, self.project.id, {one[:-_COUNT_BYTES] for one in fingerprints})
        found = {
            digest + count.to_bytes(_COUNT_BYTES): passage
            for digest, alike in known.items()
            for count, passage in enumerate(alike.items(), 1)
        }
        return {fingerprint: found[fingerprint] for fingerprint in fingerprints if fingerprint in found}

    def _answers(self, passage: Passage) -> Iterator[tuple[tuple[int, int], str | None, tuple[StoredChoice, ...]]]:
        said: dict[tuple[int, int], dict[str | None, list[StoredChoice]]] = defaultdict(dict)
        for link in passage.links:
            pair = passage.in_text_order(link.head, link.tail)
            chosen = said[pair].setdefault(link.annotator, [])
            if link.label is not None:
                blank = self.blanks[link.label]
                reverse = (pair[0] != link.head) != blank.reversed
                chosen.append(StoredChoice(blank.relation_id, reverse, blank.symmetric, link.id, link.meta))
        if passage.complete:
            annotators = {link.annotator for link in passage.links}
            only_annotator = annotators.pop() if len(annotators) == 1 else None
            for unlisted in passage.pairs():
                said.setdefault((unlisted.first, unlisted.second), {only_annotator: []})
        for pair, by_annotator in said.items():
            for annotator, chosen in by_annotator.items():
                yield pair, annotator or self.options.annotator, tuple(chosen)


def _is_echo(label: StoredLabel, current: Sequence[StoredLabel]) -> bool:
    """Whether it only brings back an answer that the project's own export held."""
    return any(
        label.says_the_same_as(held) and label.annotator in (None, held.annotator)
        for held in current
        if held.voice != label.voice
    )
