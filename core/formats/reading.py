"""Files, folders and zips in any format, as checked passages."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from core.corpus import Passage
from core.formats import native
from core.formats.checks import checked, counted
from core.formats.files import opened
from core.formats.problems import UnclearColumnsError
from core.formats.report import Report

__all__ = ["COLUMN_ROLES", "FORMATS", "UnclearColumnsError", "read"]

FORMATS = ("native",)
COLUMN_ROLES = ("text", "head", "tail", "label")


def read(
    paths: Sequence[Path], report: Report, format: str | None = None, columns: Mapping[str, str] | None = None
) -> Iterator[Passage]:
    with opened(paths, report) as sources:
        for source in sources:
            with source.blamed():
                for passage in native.read(source):
                    yield counted(checked(passage, report, source.place), report)
