"""Passages out, in any format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import IO, BinaryIO

from core.corpus import Passage, Relation
from core.errors import RelmarkError
from core.formats import native
from core.formats.checks import counted
from core.formats.report import Report


@dataclass(frozen=True)
class ExportFormat:
    title: str
    suffix: str
    write: Callable[[Iterable[Passage], IO[bytes], Report, Sequence[Relation]], None]


EXPORT_FORMATS = {"native": ExportFormat("Relmark (JSON Lines)", ".jsonl", native.write)}


def write(
    passages: Iterable[Passage],
    format: str,
    out: BinaryIO,
    report: Report,
    relations: Sequence[Relation] = (),
) -> None:
    if format not in EXPORT_FORMATS:
        raise RelmarkError(f"There is no export format {format!r}. Choose from {', '.join(EXPORT_FORMATS)}.")
    EXPORT_FORMATS[format].write((counted(passage, report) for passage in passages), out, report, relations)
