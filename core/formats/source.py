"""One file that is being read, and how far the reading has come."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import IO

import chardet

from core.formats.limits import MAX_DOCUMENT_LENGTH
from core.formats.problems import ContentError, placed
from core.formats.report import Report

_SAMPLE_BYTES = 4 << 20
# What editors and spreadsheets save. Rarer encodings would only be wrong guesses.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5", "mac-roman"),
)


@dataclass(eq=False)
class Source:
    name: str
    """As the person who gave the file knows it: with no folder that they did not give."""
    location: PurePath
    """Tells files apart and finds their neighbours. It may run into a zip, and has no ".gz"."""
    open: Callable[[], IO[bytes]]
    report: Report
    chosen: bool = True
    """Whether the file was given itself, and not found in a folder or a zip."""
    columns: Mapping[str, str] = field(default_factory=dict)
    line: int = 0
    part: str = ""
    """The sheet or the item, where the line does not say enough."""

    @property
    def place(self) -> str:
        place = f"{self.name}:{self.line}" if self.line else self.name
        return f"{place} {self.part}" if self.part else place

    @property
    def suffix(self) -> str:
        return self.location.suffix.lower()

    def note(self, cause: str, count: int = 1) -> None:
        self.report.note(cause, self.place, count)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Whatever goes wrong inside becomes a RelmarkError that names the current place."""
        try:
            yield
        except GeneratorExit, KeyboardInterrupt, SystemExit:
            raise
        except BaseException as error:  # A panic in a Rust library is not an Exception.
            raise placed(error, self.place) from error

    def head(self, size: int = 8) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @cached_property
    def encoding(self) -> str:
        encoding = chardet.detect(
            self.head(_SAMPLE_BYTES + 1),
            max_bytes=_SAMPLE_BYTES,
            include_encodings=_ENCODINGS,
            compat_names=False,
        )["encoding"]
        if encoding is None:
            raise ContentError("This is not a text file or a format that Relmark reads. Save it as text.")
        if encoding == "ascii":
            return "utf-8"  # Only the beginning was seen.
        if not encoding.startswith("utf"):
            self.report.note(f"Files read as {encoding}; if letters look wrong, save as UTF-8", self.name)
        return encoding

    def open_text(self, newline: str | None = "") -> IO[str]:
        encoding = self.encoding
        return io.TextIOWrapper(self.open(), encoding, newline=newline)

    def document(self, newline: str | None = "") -> str:
        with self.open_text(newline) as stream:
            text = stream.read(MAX_DOCUMENT_LENGTH + 1)
        if len(text) > MAX_DOCUMENT_LENGTH:
            raise ContentError(f"A document may have {MAX_DOCUMENT_LENGTH:,} characters. Split this one.")
        return text

    def beginning(self) -> str:
        with self.open_text(newline=None) as stream:
            return stream.read(1 << 16).lstrip()

    def lines(self) -> Iterator[str]:
        """Lines without their endings."""
        with self.open_text() as stream:
            for self.line, line in enumerate(stream, 1):
                yield line.rstrip("\r\n")
