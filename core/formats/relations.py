"""Relations files: JSON, or a table with a row per relation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from core.corpus import Relation
from core.formats.checks import check_string, clean_name, means_no_relation
from core.formats.files import opened_file
from core.formats.limits import MAX_TEXT_LENGTH
from core.formats.problems import ContentError, shown
from core.formats.records import Record, as_record, is_json, optional, required, strings, values
from core.formats.report import Report
from core.formats.source import Source
from core.formats.tables.grid import grids, header_key, is_spreadsheet

_HEADERS = {
    "name": ("name", "relation", "relationname", "label"),
    "description": ("description", "definition", "meaning"),
    "symmetric": ("symmetric", "symmetrical"),
    "head_types": ("headtypes", "headtype", "subjecttypes", "subjecttype"),
    "tail_types": ("tailtypes", "tailtype", "objecttypes", "objecttype"),
    "aliases": ("aliases", "alias", "synonyms"),
}
_FIELDS = {header: name for name, headers in _HEADERS.items() for header in headers}
_LISTS = ("head_types", "tail_types", "aliases")
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "x"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", ""), False
)


def read_relations(path: Path) -> list[Relation]:
    with opened_file(path, Report()) as source:
        return relations_in(source)


def relations_in(source: Source) -> list[Relation]:
    found: dict[str, Relation] = {}
    for row in _json_rows(source) if not is_spreadsheet(source) and is_json(source) else _table_rows(source):
        relation = _relation(row)
        if found.setdefault(relation.name, relation) != relation:
            raise ContentError(f"{shown(relation.name)} is defined twice, differently. Keep one of them.")
    # Schemas often list "no relation" as a class. Here it is every pair's empty answer.
    relations = [relation for relation in found.values() if not means_no_relation(relation.name)]
    if not relations:
        raise ContentError('There are no relations. List them, each with a "name" and a "description".')
    return relations


def declare(relation: Relation, source: Source) -> None:
    """Reports a relation that a corpus defines. Repeated definitions add up, as they do in brat."""
    name = clean_name(relation.name, "A relation's name")
    if not means_no_relation(name):
        known = source.report.relations.get(name, relation)
        source.report.relations[name] = replace(
            known,
            name=name,
            description=known.description or relation.description,
            symmetric=known.symmetric or relation.symmetric,
            head_types=tuple(dict.fromkeys(known.head_types + relation.head_types)),
            tail_types=tuple(dict.fromkeys(known.tail_types + relation.tail_types)),
        )


def _relation(row: Record) -> Relation:
    description = check_string(optional(row, "description", str) or "", "A description", MAX_TEXT_LENGTH)
    return Relation(
        clean_name(required(row, "name", str), "A relation's name"),
        description.strip(),
        bool(optional(row, "symmetric", bool)),
        *(tuple(clean_name(name, f'One of "{key}"') for name in strings(row, key)) for key in _LISTS),
    )


def _json_rows(source: Source) -> Iterator[Record]:
    for value in values(source):
        yield {"name": value} if isinstance(value, str) else as_record(value)


def _fields(headers: Sequence[str]) -> dict[str, int]:
    keys = [header_key(header) for header in headers]
    return {_FIELDS[key]: at for at, key in reversed(list(enumerate(keys))) if key in _FIELDS}


def _table_rows(source: Source) -> Iterator[Record]:
    named = False
    for grid in grids(source, lambda cells: len(_fields(cells))):
        fields = _fields(grid.headers)
        named |= "name" in fields
        for row in grid.rows if "name" in fields else ():
            if any(map(str.strip, row[len(grid.headers) :])):
                raise ContentError("The row has more cells than the header. Put cells with commas in quotes.")
            if row != grid.headers:
                yield _from_cells({name: row[at].strip() for name, at in fields.items() if at < len(row)})
    if not named:
        raise ContentError('No column is headed "name". Add a header row with name and description.')


def _from_cells(cells: dict[str, str]) -> Record:
    symmetric = cells.get("symmetric", "")
    if symmetric.lower() not in _TRUTH:
        raise ContentError(f'"symmetric" is {shown(symmetric)}. Write yes or no.')
    lists = {key: [name for name in re.split(r"[,;|\n]", cells.get(key, "")) if name.strip()] for key in _LISTS}
    return {**cells, **lists, "symmetric": _TRUTH[symmetric.lower()]}
