"""Passages out, in any format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import IO, BinaryIO

from core.corpus import Passage, Relation
from core.errors import RelmarkError
from core.formats import native, triples
from core.formats.checks import counted
from core.formats.report import Report
from core.formats.tables.writing import write_csv, write_xlsx
from core.formats.tools import brat, doccano, huggingface, label_studio, opennre, prodigy, tacred


@dataclass(frozen=True)
class ExportFormat:
    title: str
    suffix: str
    write: Callable[[Iterable[Passage], IO[bytes], Report, Sequence[Relation]], None]


EXPORT_FORMATS = {
    "native": ExportFormat("Relmark (JSON Lines)", ".jsonl", native.write),
    "csv": ExportFormat("CSV", ".csv", write_csv),
    "xlsx": ExportFormat("Excel", ".xlsx", write_xlsx),
    "label-studio": ExportFormat("Label Studio", ".json", label_studio.write),
    "doccano": ExportFormat("doccano", ".jsonl", doccano.write),
    "prodigy": ExportFormat("Prodigy", ".jsonl", prodigy.write),
    "brat": ExportFormat("brat", ".zip", brat.write),
    "opennre": ExportFormat("OpenNRE", ".jsonl", opennre.write),
    "tacred": ExportFormat("TACRED", ".json", tacred.write),
    "huggingface": ExportFormat("Hugging Face dataset", ".zip", huggingface.write),
    "triples": ExportFormat("Triples with evidence", ".jsonl", triples.write),
}


def export_format(name: str) -> ExportFormat:
    if name not in EXPORT_FORMATS:
        raise RelmarkError(f"There is no export format {name!r}. Choose from {', '.join(EXPORT_FORMATS)}.")
    return EXPORT_FORMATS[name]


def write(
    passages: Iterable[Passage],
    format: str,
    out: BinaryIO,
    report: Report,
    relations: Sequence[Relation] = (),
) -> None:
    export_format(format).write((counted(passage, report) for passage in passages), out, report, relations)
