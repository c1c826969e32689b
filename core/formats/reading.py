"""Files, folders and zips in any format, as checked passages."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from core.corpus import Passage
from core.errors import RelmarkError
from core.formats import native
from core.formats.checks import checked, counted
from core.formats.detection import detect
from core.formats.draft import raw_document
from core.formats.files import is_hidden, opened
from core.formats.joining import joined
from core.formats.problems import ContentError, UnclearColumnsError
from core.formats.relations import declare, relations_in
from core.formats.report import Report
from core.formats.source import Source
from core.formats.tables import reading as tables
from core.formats.tables.columns import COLUMN_ROLES
from core.formats.tools import (
    brat,
    doccano,
    fewrel,
    label_studio,
    opennre,
    prodigy,
    semeval,
    spert,
    tacred,
    webanno,
)

__all__ = ["COLUMN_ROLES", "FORMATS", "UnclearColumnsError", "read", "sort_out"]


def _read_text(source: Source) -> Iterator[Passage]:
    return raw_document(source.document(newline=None), source.name, source)


_READERS: dict[str, Callable[[Source], Iterator[Passage]]] = {
    "native": native.read,
    "text": _read_text,
    "csv": tables.read,
    "xlsx": tables.read,
    "records": tables.read_records,
    "label-studio": label_studio.read,
    "doccano": doccano.read,
    "prodigy": prodigy.read,
    "webanno": webanno.read,
    "semeval": semeval.read,
    "tacred": tacred.read,
    "fewrel": fewrel.read,
    "opennre": opennre.read,
    "spert": spert.read,
}
_ROW_PER_PAIR = {"csv", "xlsx", "records", "tacred", "opennre"}
_CONTAINERS = ("parquet", "huggingface")
"""These hold rows of another format, which is detected."""

FORMATS = (*_READERS, "tsv", "brat", *_CONTAINERS)

_BRAT_CONFIGURATION, _RELATIONS_FILE = "annotation.conf", "relations.json"
_SUFFIXES = {
    *("", ".txt", ".text", ".md", ".json", ".jsonl", ".ndjson", ".ann"),
    *(".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".arrow"),
}
_ABOUT_A_CORPUS = re.compile(
    r"(readme|licen[cs]e|copying)(\..*)?|(dataset_(infos?|dict)|state|splits|rel2id|pid2name)\.json|cache-.*\.arrow",
    re.IGNORECASE,
)


def read(
    paths: Sequence[Path], report: Report, format: str | None = None, columns: Mapping[str, str] | None = None
) -> Iterator[Passage]:
    """Raises a RelmarkError at the first broken row, so store nothing for good before the end."""
    if format is not None and format not in FORMATS:
        raise RelmarkError(f"There is no import format {format!r}. Choose from {', '.join(FORMATS)}.")
    for role in columns or ():
        if role not in COLUMN_ROLES:
            raise RelmarkError(f"There is no column role {role!r}. Choose from {', '.join(COLUMN_ROLES)}.")
    before = report.passages
    with opened(paths, report) as sources:
        texts = {} if format == "text" else _brat_texts(sources)
        annotated = set(texts.values())
        for source in sources:
            source.columns = columns or {}
            with source.blamed():
                if source not in annotated and _is_corpus(source, format):
                    for passage in _passages(source, format, texts.get(source)):
                        yield counted(passage, report)
    if report.passages == before:
        names = ", ".join(path.name for path in paths[:3]).encode(errors="replace").decode()
        causes = "".join(f" {line}." for line in report.lines()[1:])
        raise RelmarkError(f"{names}: There is no text to import.{causes} Check that these are the right files.")


def _passages(source: Source, format: str | None, text: Source | None) -> Iterator[Passage]:
    if format is None or format in _CONTAINERS:
        format = detect(source)
        source.line, source.part = 0, ""
    format = "csv" if format == "tsv" else format
    source.report.files += 1
    source.report.formats[format] += 1
    if format != "brat":
        unchecked = _READERS[format](source)
    elif text is not None:
        unchecked = brat.read(source, text)
    elif source.suffix == ".txt":
        unchecked = _read_text(source)  # brat makes the .ann when someone opens the text.
    else:
        raise ContentError("brat needs a .txt and an .ann file of the same name. Import them together.")
    passages = (checked(passage, source.report, source.place) for passage in unchecked)
    return joined(passages, source) if format in _ROW_PER_PAIR else passages


def _is_corpus(source: Source, format: str | None) -> bool:
    """Reads the files that define relations, and passes over what else lies around a corpus."""
    name = source.location.name
    if name == _BRAT_CONFIGURATION:
        brat.read_configuration(source)
    elif name == _RELATIONS_FILE and not source.chosen:
        for relation in relations_in(source):
            declare(relation, source)
    elif source.chosen:
        return True
    elif _lies_around(source.location) or (format, source.suffix) == ("text", ".ann"):
        source.note("Files that are not a corpus or not in a known format, left out")
    else:
        return True
    return False


def _lies_around(path: PurePath) -> bool:
    return path.suffix.lower() not in _SUFFIXES or bool(_ABOUT_A_CORPUS.fullmatch(path.name))


def sort_out(files: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Of a folder's files that came one by one, as from a browser: the corpus, and the relations files."""
    corpus = [
        file
        for file in files
        if not is_hidden(PurePath(file.name))
        and file.name != _RELATIONS_FILE
        and (file.name == _BRAT_CONFIGURATION or file.suffix.lower() in (".gz", ".zip") or not _lies_around(file))
    ]
    return corpus, [file for file in files if file.name == _RELATIONS_FILE]


def _brat_texts(sources: Sequence[Source]) -> dict[Source, Source]:
    """Each .ann's text lies beside it; or, since a browser uploads files apart, was given along with it."""
    texts: dict[PurePath | str, Source] = {}
    for source in sources:
        if source.suffix == ".txt":
            texts[source.location.with_suffix("")] = source
            if source.chosen:
                texts[source.location.stem] = source
    return {
        source: text
        for source in sources
        if source.suffix == ".ann"
        and (text := texts.get(source.location.with_suffix("")) or texts.get(source.location.stem))
    }
