"""CSV and xlsx, with a row per labelled pair."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from core.corpus import Passage, Relation
from core.formats.checks import NO_RELATION
from core.formats.native import origin
from core.formats.outgoing import every_pair, fitted
from core.formats.records import encode
from core.formats.report import Report
from core.formats.tables.columns import COLUMN_ROLES
from core.formats.tables.grid import FORMULA

Cell = str | int | float | None
_ROWS_IN_A_SHEET = 1_048_575


def write_csv(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    line = io.StringIO()
    writer = csv.writer(line)
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    out.write(f"{','.join(COLUMN_ROLES)}\r\n".encode("utf-8-sig"))
    for row in _rows(passages, report):
        guarded = [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
        report.note("Rows with an apostrophe before a cell that would be a formula", count=guarded != row)
        writer.writerow(guarded)
        out.write(line.getvalue().encode())
        line.seek(0)
        line.truncate()


def write_xlsx(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(out, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        sheet, number = _new_sheet(book), 0
        for row in _rows(passages, report):
            if number == _ROWS_IN_A_SHEET:
                sheet, number = _new_sheet(book), 0
            number += 1
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    report.note(
                        "Cells too long for a spreadsheet, cut",
                        count=_write_text(sheet, number, column, cell),
                    )
                elif cell is not None:
                    sheet.write_number(number, column, cell)
        book.close()


def _new_sheet(book: Any) -> Any:
    sheet = book.add_worksheet()
    sheet.set_column(0, 0, 80)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, COLUMN_ROLES)
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str) -> bool:
    """Always as a string, never a formula. Returns whether it was too long."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, unless it comes in three pieces.
        return bool(sheet.write_rich_string(row, column, text[0], text[1], text[2:]))
    return bool(sheet.write_string(row, column, text))


def _rows(passages: Iterable[Passage], report: Report) -> Iterator[list[Cell]]:
    """An entity in no labelled pair gets a row with no tail, and a bare text one with no head."""
    for passage in fitted(passages, report, {"suggestions", "annotators", "id", "document"}):
        shared: dict[str, Cell] = {"text": passage.text, "document": passage.document}
        shared["offset"] = origin(passage).get("offset")
        shared["id"] = passage.id if passage.id is None or isinstance(passage.id, str) else encode(passage.id)
        links = every_pair(passage)
        rows = [
            _mention(passage, "head", link.head)
            | _mention(passage, "tail", link.tail)
            | {
                "label": link.label or NO_RELATION,
                "annotator": link.annotator,
                "probability": link.probability,
            }
            for link in links
        ]
        linked = {index for link in links for index in (link.head, link.tail)}
        rows += [_mention(passage, "head", at) for at in range(len(passage.entities or ())) if at not in linked]
        for row in rows or [{}]:
            row |= shared
            yield [row.get(role) for role in COLUMN_ROLES]


def _mention(passage: Passage, role: str, index: int) -> dict[str, Cell]:
    entity = (passage.entities or ())[index]
    return {
        role: passage.text[entity.start : entity.end],
        f"{role}_start": entity.start,
        f"{role}_end": entity.end,
        f"{role}_type": entity.type,
    }
