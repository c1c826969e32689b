"""Tables with a row per pair, or with only a column of text."""

import re
from collections.abc import Iterator
from itertools import chain

from core.corpus import Passage
from core.formats import offsets
from core.formats.draft import Draft, document_name, raw_document
from core.formats.problems import ContentError, UnclearColumnsError, shown
from core.formats.records import records
from core.formats.source import Source
from core.formats.tables.columns import assign, has_pairs, known_roles
from core.formats.tables.grid import Grid, as_cell, grids
from core.formats.tools.semeval import is_tagged, untagged

# Not 1.234 or 1.000, which are thousands in some places.
_WHOLE = re.compile(r"\s*(\d{1,15})(?:[.,]0{1,2})?\s*")


def read(source: Source) -> Iterator[Passage]:
    unclear: list[UnclearColumnsError] = []
    understood = False
    for grid in _grids(source):
        try:
            yield from _read_grid(grid, source)
            understood = True
        except UnclearColumnsError as error:
            if "text" in error.guessed:
                raise
            unclear.append(error)
            source.note("Sheets with no text column, left out")
    if unclear and not understood:
        raise unclear[0]


def read_records(source: Source) -> Iterator[Passage]:
    """Flat JSON objects and Parquet rows, whose keys are their headers."""
    headers = list(dict.fromkeys(key for row in records(source) for key in row))
    rows = ([as_cell(row.get(header)) for header in headers] for row in records(source))
    return _read_grid(Grid([], headers, rows), source)


def has_header(source: Source) -> bool:
    """Whether a file that could be prose starts like a table."""
    try:
        roles = known_roles(next(_grids(source)).headers, source.columns)
    except StopIteration, ContentError:
        return False
    return "text" in roles and len(roles) > 1


def _grids(source: Source) -> Iterator[Grid]:
    return grids(source, lambda cells: len(known_roles(cells, source.columns)))


def _read_grid(grid: Grid, source: Source) -> Iterator[Passage]:
    header_line, first = source.line, next(grid.rows, None)
    first_line, source.line = source.line, header_line
    roles = assign(grid.headers, first or [], source)
    source.note("Rows above the header, left out", len(grid.above))
    source.line = first_line
    extra = {header: at for at, header in enumerate(grid.headers) if header and at not in roles.values()}
    paired, width = has_pairs(roles), len(grid.headers)
    for row in chain([first] if first else [], grid.rows):
        if any(map(str.strip, row[width:])):
            raise ContentError(
                f"The row has {len(row)} cells, and the header {width}. Put cells with a separator in quotes."
            )
        row += [""] * (width - len(row))
        cells = {role: row[at] for role, at in roles.items() if row[at].strip()}
        if [cell.strip() for cell in row[:width]] == grid.headers:
            source.note("Repeated header rows, left out")
        elif "text" not in cells and cells.keys() & {"head", "tail", "label"}:
            raise ContentError("The text is blank. Repeat it in each of its rows.")
        elif "text" not in cells:
            source.note("Rows with no text, left out")
        else:
            meta = {header: row[at] for header, at in extra.items() if row[at].strip()} or None
            yield from _read_row(cells, meta, paired, source)


def _read_row(cells: dict[str, str], meta: object, paired: bool, source: Source) -> Iterator[Passage]:
    text, id = cells["text"], cells.get("id")
    head: int | None
    tail: int | None
    if paired:
        draft = Draft(text, source)
        head, tail = _add_entity(draft, cells, "head"), _add_entity(draft, cells, "tail")
        draft.searched = bool(draft.entities)
        source.note("Rows with no head and no tail, read as raw text", count=not draft.entities)
    elif is_tagged(text):
        draft = untagged(text, source)
        head, tail = 0, len(draft.entities) - 1
    else:
        name = document_name(source, id)
        if "document" in cells:
            # Each row counts its offsets from 0, so two rows cannot be one document.
            name = f"{cells['document']} ({name})"
        yield from raw_document(text, name, source, id, meta)
        return
    if "probability" in cells:
        source.note("A model's suggestions (rows with a probability), left out")
    elif head is not None and tail is not None:
        draft.pair(head, tail, cells.get("label"), cells.get("annotator"))
    elif "label" in cells:
        raise ContentError("The row has a relation but lacks its head or its tail. Fill them in.")
    yield draft.passage(id=id, meta=meta, document=cells.get("document"), offset=_number(cells, "offset") or 0)


def _add_entity(draft: Draft, cells: dict[str, str], role: str) -> int | None:
    mention, start, end = cells.get(role), _number(cells, f"{role}_start"), _number(cells, f"{role}_end")
    if mention is not None and start is not None:
        start, end = offsets.locate(draft.text, start, end, mention, draft.source)
    elif mention is not None:
        start, end = offsets.find(draft.text, mention, draft.source)
    elif start is None and end is None:
        return None
    elif start is None or end is None:
        raise ContentError(f"The {role} has only one offset and no mention. Fill in the rest.")
    return draft.entity(start, end, cells.get(f"{role}_type"))


def _number(cells: dict[str, str], role: str) -> int | None:
    if role not in cells:
        return None
    if whole := _WHOLE.fullmatch(cells[role]):
        return int(whole[1])
    raise ContentError(f"The {role} is {shown(cells[role])}. Write a whole number in plain digits, such as 12.")
