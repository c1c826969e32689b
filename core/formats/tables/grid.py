"""The header and the rows of a delimited file or a spreadsheet, as strings."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from core.formats.files import ZIP
from core.formats.limits import MAX_DOCUMENT_LENGTH
from core.formats.problems import ContentError
from core.formats.source import Source

Score = Callable[[Sequence[str]], int]
"""How many of a row's cells are known headers."""

FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
"""Cells that a spreadsheet would run, and those that look as if they had been guarded already."""

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ROWS_ABOVE_HEADER = 20
_NO_DELIMITER = "\0"

csv.field_size_limit(MAX_DOCUMENT_LENGTH)


@dataclass
class Grid:
    above: list[list[str]]
    headers: list[str]
    rows: Iterator[list[str]]
    """Blank rows are passed over, and the source's line follows the row that was read last."""


def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def is_spreadsheet(source: Source) -> bool:
    return source.head().startswith((*ZIP, _OLD_EXCEL))


def grids(source: Source, score: Score, delimiters: str | None = None) -> Iterator[Grid]:
    """One for each sheet. The header is the row that scores best, or else the first full one."""
    tables = _sheets(source) if is_spreadsheet(source) else [_delimited(source, score, delimiters or ",;\t|")]
    for table in tables:
        filled = ((line, row) for line, row in table if any(map(str.strip, row)))
        if top := list(islice(filled, _ROWS_ABOVE_HEADER)):
            at = _header_index([row for _, row in top], score)
            source.line, headers = top[at]
            above = [row for _, row in top[:at]]
            yield Grid(above, [header.strip() for header in headers], _followed(chain(top[at + 1 :], filled), source))


def _followed(rows: Iterable[tuple[int, list[str]]], source: Source) -> Iterator[list[str]]:
    for source.line, row in rows:
        yield row


def _width(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header_index(rows: Sequence[Sequence[str]], score: Score) -> int:
    best = max(range(len(rows)), key=lambda at: score(rows[at]))
    return best if score(rows[best]) else next((at for at, row in enumerate(rows) if _width(row) > 1), 0)


def _delimited(source: Source, score: Score, delimiters: str) -> Iterator[tuple[int, list[str]]]:
    top = source.beginning().split("\n")

    def merit(delimiter: str) -> tuple[int, int, int]:
        rows = list(islice(filter(_width, csv.reader(top, delimiter=delimiter)), _ROWS_ABOVE_HEADER)) or [[]]
        header = rows[_header_index(rows, score)]
        if len(header) < 2:
            return score(header), 0, 0
        return score(header), sum(len(row) == len(header) for row in rows), len(header)

    # Under a lone header, a comma is part of the text.
    delimiter = max((_NO_DELIMITER, *delimiters), key=merit)
    if delimiter in ("\t", _NO_DELIMITER) and not _quotes_pair_up(source, delimiter):
        # Scripts write these without quoting, so a text may well begin with a quotation mark.
        return ((source.line, line.split(delimiter)) for line in source.lines())
    return _parsed(source, delimiter)


def _quotes_pair_up(source: Source, delimiter: str) -> bool:
    try:
        for _ in _parsed(source, delimiter):
            pass
    except ContentError:
        return False
    return True


def _parsed(source: Source, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    with source.open_text() as stream:
        reader, line = csv.reader(stream, delimiter=delimiter, strict=True), 1
        try:
            for row in reader:
                yield line, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in row]
                line = reader.line_num + 1
        except csv.Error as error:
            source.line = line
            raise ContentError(
                f"A cell's quotes do not pair up ({error}). Put the cell in quotes, and double those inside."
            ) from None


def _sheets(source: Source) -> Iterator[Iterator[tuple[int, list[str]]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with source.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
        for sheet in book.sheets_metadata:
            source.line, source.part = 0, f"sheet {sheet.name}" if len(book.sheet_names) > 1 else ""
            if sheet.visible != SheetVisibleEnum.Visible:
                source.note("Hidden sheets, left out")
            elif (cells := book.get_sheet_by_name(sheet.name, load_merged_cells=False)).height:
                yield enumerate(([as_cell(cell) for cell in row] for row in cells.iter_rows()), 1)


def as_cell(value: object) -> str:
    """Spreadsheets and data frames store whole numbers as floats, and a blank as NaN."""
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
