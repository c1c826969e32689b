"""From paths to sources: folders are walked, and zips and gzips are read in place."""

import gzip
import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, cast

from core.formats import limits
from core.formats.problems import ContentError
from core.formats.report import Report
from core.formats.source import Source

_GZIP, ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def opened(paths: Sequence[Path], report: Report) -> Iterator[list[Source]]:
    """Every limit on size is checked here, before any row is read."""
    with ExitStack() as archives:
        walk = _Walk(report, archives)
        names = Counter(path.name for path in set(paths))
        for path in paths:
            walk.add_path(path, str(path) if names[path.name] > 1 else path.name or path.resolve().name)
        yield list(walk.sources.values())


@contextmanager
def opened_file(path: Path, report: Report) -> Iterator[Source]:
    """A single file, whose errors all name their place."""
    source = Source(path.name, path, lambda: path.open("rb"), report)
    with source.blamed(), ExitStack() as archives:
        walk = _Walk(report, archives)
        walk.unwrap(source)
        if source.head().startswith(ZIP):
            walk.archive(source)
        yield source


class _Walk:
    def __init__(self, report: Report, archives: ExitStack) -> None:
        self.report, self.archives = report, archives
        self.sources: dict[PurePath, Source] = {}
        self.unpacked = 0

    def add_path(self, path: Path, name: str, chosen: bool = True) -> None:
        source = Source(_printable(name), path.absolute(), lambda: path.open("rb"), self.report, chosen)
        with source.blamed():
            if path.is_dir():
                for inner in sorted(path.rglob("*")):
                    if inner.is_file() and not is_hidden(relative := inner.relative_to(path)):
                        self.add_path(inner, f"{name}/{relative.as_posix()}", chosen=False)
                return
            if path.stat().st_size > limits.MAX_UNPACKED_BYTES:
                raise ContentError(f"A file may have {limits.MAX_UNPACKED_BYTES >> 20:,} MB. Split this one.")
            if not path.is_file():
                raise ContentError("This is a pipe or a device. Save its content to a file first.")
            self.add(source)
            if chosen and source.suffix == ".ann":
                for needed in (path.with_suffix(".txt"), path.with_name("annotation.conf")):
                    if needed.is_file():
                        self.add_path(needed, str(PurePath(name).with_name(needed.name)), chosen=False)

    def add(self, source: Source, nested: bool = False) -> None:
        if source.location in self.sources:
            return
        if len(self.sources) >= limits.MAX_FILES:
            raise ContentError(f"An import may have {limits.MAX_FILES:,} files. Import them in parts.")
        self.unwrap(source)
        archive = self.archive(source) if source.head().startswith(ZIP) else None
        if archive is None or {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            # Spreadsheets and Word files are zips too. A gzip may lie beside its unpacked namesake.
            taken = source.location in self.sources
            self.sources[PurePath(f"{source.location}.gz") if taken else source.location] = source
        elif nested:
            source.note("Zips inside a zip, left out; import them on their own")
        else:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                self.add_member(source, archive, member)

    def add_member(self, outer: Source, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        name = member.filename.replace("\\", "/").lstrip("/")
        if name.endswith("/") or is_hidden(PurePath(name)):
            return
        opener = partial(archive.open, member)
        source = Source(f"{outer.name}/{name}", outer.location / name, opener, self.report, chosen=False)
        with source.blamed():
            if member.flag_bits & 1:
                raise ContentError("The zip has a password. Pack it again without one.")
            self.add(source, nested=True)

    def unwrap(self, source: Source) -> None:
        if source.head().startswith(_GZIP):
            source.open = partial(_gunzipped, source.open)
            if source.suffix == ".gz":
                source.location = source.location.with_suffix("")
            with source.open() as stream:
                # A gzip does not state its size reliably. Seeking unpacks it, and stops at the end.
                self.spend(stream.seek(limits.MAX_UNPACKED_BYTES - self.unpacked + 1))

    def archive(self, source: Source) -> zipfile.ZipFile:
        archive = self.archives.enter_context(zipfile.ZipFile(self.archives.enter_context(source.open())))
        # zipfile never reads more of a member than its stated size.
        self.spend(sum(member.file_size for member in archive.infolist()))
        return archive

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > limits.MAX_UNPACKED_BYTES:
            raise ContentError(f"This unpacks to more than {limits.MAX_UNPACKED_BYTES >> 20:,} MB. Import it in parts.")


def _gunzipped(opener: Callable[[], IO[bytes]]) -> IO[bytes]:
    packed = opener()
    stream = gzip.GzipFile(fileobj=packed, mode="rb")
    stream.myfileobj = cast(io.FileIO, packed)  # Has it closed along with the stream.
    return cast(IO[bytes], stream)


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
