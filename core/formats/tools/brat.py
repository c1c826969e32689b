"""brat's standoff files: a text, its .ann, and the collection's annotation.conf."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import IO

from core.corpus import Passage, Relation
from core.formats.draft import UNTYPED, Draft
from core.formats.offsets import locate
from core.formats.outgoing import STAMP, fitted, new_zip, stamp, stated
from core.formats.problems import ContentError, shown
from core.formats.records import Record, as_record, optional
from core.formats.relations import declare
from core.formats.report import Report
from core.formats.source import Source

_ENTITY = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+)\s+(\S+):(\S+)\s+(\S+):(\S+)(?:\s.*)?")
_STAMPED = re.compile(rf"#\S*\tAnnotatorNotes \S+\t{STAMP} (\{{.*\}})\s*")
_ARGUMENT = re.compile(r"([^\s,:]+):([^\s,]+)")
_OTHER_LINES = {"E": "Events", "A": "Attributes", "M": "Attributes", "N": "Normalisations", "#": "Notes"}
_FILES_IN_A_FOLDER = 1000
_OUR_CONFIGURATION = "# Exported from Relmark."


def read(source: Source, text: Source) -> Iterator[Passage]:
    with text.blamed():
        draft = Draft(text.document(), source)
    lines = [(source.line, line.lstrip()) for line in source.lines() if line.strip()]
    stamps = [as_record(json.loads(found[1])) for _, line in lines if (found := _STAMPED.fullmatch(line))]
    ours = stamps[0] if stamps else None
    names = optional(ours or {}, "names", dict) or {}
    # A relation may come before its entities.
    for source.line, line in sorted(lines, key=lambda numbered: not numbered[1].startswith("T")):
        if entity := _ENTITY.fullmatch(line):
            _add_entity(draft, entity, names)
        elif relation := _RELATION.fullmatch(line):
            label, role, head, other_role, tail = relation.groups()
            if (role.lower(), other_role.lower()) == ("arg2", "arg1"):
                head, tail = tail, head
            _add_link(draft, head, tail, names.get(label) or label)
        elif line.startswith("*") and len(line.split()) > 3:
            _, label, *members = line.split()
            source.note("Equivalence lines, read as a symmetric relation on each of their pairs")
            declare(Relation(label, symmetric=True), source)
            for head, tail in combinations(members, 2):
                _add_link(draft, head, tail, label)
        elif line[0] in _OTHER_LINES:
            source.note(f"{_OTHER_LINES[line[0]]}, left out", count=not _STAMPED.fullmatch(line))
        else:
            raise ContentError(f'{shown(line)} is not a brat line like "T1⇥PER 0 3⇥Ada". Mend or remove it.')
    source.line = 0
    draft.searched = bool(lines)
    yield from draft.document(text.name, ours)


def read_configuration(source: Source) -> None:
    section = ""
    for line in map(str.strip, source.lines()):
        if line == _OUR_CONFIGURATION:
            return  # Its names are respelled, and would be declared beside the real ones.
        if line.startswith("["):
            section = line
        elif section == "[relations]" and re.match(r"\w", line) and not line.startswith("ENTITY-NESTING"):
            name, *_ = line.split()
            arguments = _ARGUMENT.findall(line)
            types = [_types(value) for role, value in arguments if not role.startswith("<")]
            symmetric = any(role == "<REL-TYPE>" and "symmetric" in value for role, value in arguments)
            if len(types) == 2:
                declare(Relation(name, "", symmetric, types[0], types[1]), source)


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    names: dict[str, str] = {}
    types: set[str] = set()
    labels: set[str] = set()
    with new_zip(out) as archive:
        for number, passage in enumerate(fitted(passages, report, {"id", "meta", "document"})):
            path = f"{number // _FILES_IN_A_FOLDER:04}/{number + 1:07}"
            # The reader would take a leading U+FEFF for a byte-order mark.
            archive.writestr(
                f"{path}.txt", passage.text.encode("utf-8-sig" if passage.text[:1] == "\ufeff" else "utf-8")
            )
            archive.writestr(f"{path}.ann", "".join(f"{line}\n" for line in _lines(passage, names, report)))
            types.update(entity.type or UNTYPED for entity in passage.entities or ())
            labels.update(name for _, name in stated(passage))
        configuration = [
            "[entities]",
            *sorted(names[name] for name in types),
            "[relations]",
            "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
            *sorted(f"{names[name]}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in labels),
            "[events]",
            "[attributes]",
        ]
        archive.writestr("annotation.conf", "\n".join([_OUR_CONFIGURATION, *configuration, ""]))


def _types(value: str) -> tuple[str, ...]:
    """A macro such as <ENTITY> is read as any type."""
    return () if "<" in value else tuple(value.split("|"))


def _add_entity(draft: Draft, line: re.Match[str], names: Record) -> None:
    id, kind, positions, mention = line.groups()
    pieces = [(int(start), int(end)) for start, end in map(str.split, positions.split(";"))]
    if len(pieces) > 1:
        draft.source.note("Discontinuous entities, widened to one span")
        # The mention is its pieces, with a space between them.
        at, located = 0, []
        for start, end in pieces:
            piece, at = (mention or "")[at : at + end - start], at + end - start + 1
            located.append(locate(draft.text, start, end, piece, draft.source) if piece else (start, end))
        pieces, mention = located, None
    draft.entity(min(pieces)[0], max(end for _, end in pieces), names.get(kind, kind), mention, id)


def _add_link(draft: Draft, head: str, tail: str, label: str) -> None:
    if head.startswith("E") or tail.startswith("E"):
        draft.source.note("Relations of events, left out")
    else:
        draft.link(draft.by_id(head), draft.by_id(tail), label)


def _lines(passage: Passage, names: dict[str, str], report: Report) -> Iterator[str]:
    used: dict[str, str] = {}

    def spelled(name: str) -> str:
        """brat's names have no spaces or punctuation."""
        if name not in names:
            plain = re.sub(r"[^\w-]", "_", name)
            while plain in names.values():
                plain += "_"
            names[name] = plain
            report.note("Names respelled for brat, which an import restores", count=plain != name)
        if names[name] != name:
            used[names[name]] = name
        return names[name]

    for number, entity in enumerate(passage.entities or (), 1):
        mention = re.sub(r"\s", " ", passage.text[entity.start : entity.end])
        yield f"T{number}\t{spelled(entity.type or UNTYPED)} {entity.start} {entity.end}\t{mention}"
    for number, (link, name) in enumerate(stated(passage), 1):
        yield f"R{number}\t{spelled(name)} Arg1:T{link.head + 1} Arg2:T{link.tail + 1}"
    if passage.entities:
        yield f"#1\tAnnotatorNotes T1\t{STAMP} {json.dumps(stamp(passage) | {'names': used})}"
    else:
        report.note("Passages with no entities, written as bare text")
