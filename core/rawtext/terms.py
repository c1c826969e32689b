"""Entities from a list of terms, for domains that a model does not know."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ahocorasick_rs import AhoCorasick

from core.corpus import Entity
from core.formats.checks import clean_name
from core.formats.files import opened_file
from core.formats.problems import ContentError
from core.formats.report import Report
from core.formats.tables.grid import grids, header_key
from core.rawtext.words import inside_word

_TERM_HEADERS = {"term", "terms", "name", "entity", "text", "mention", "pattern", "phrase"}
_TYPE_HEADERS = {"type", "entitytype", "label", "category", "class"}
_UNIT = re.compile(r"\s+|.", re.DOTALL)
_LONGEST_ACRONYM = 5


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    type: str | None = None


def read_terms(path: Path) -> list[Term]:
    """A term a line, with its type after a tab; or a table of terms and types, whose header is optional."""
    terms: list[Term] = []
    with opened_file(path, Report()) as source:
        # A comma in a plain list is part of its term.
        delimiters = "\t" if source.suffix == ".txt" else None
        for grid in grids(source, _count_headers, delimiters):
            keys = [header_key(header) for header in grid.headers]
            term_at = next((at for at, key in enumerate(keys) if key in _TERM_HEADERS), 0)
            type_at = next((at for at, key in enumerate(keys) if key in _TYPE_HEADERS), None)
            rows = list(grid.rows)
            if not _count_headers(grid.headers):
                rows, type_at = [*grid.above, grid.headers, *rows], 1
            source.line = 0
            for row in rows:
                cells = {at: cell for at, cell in enumerate(row) if cell.strip()}
                if term_at in cells:
                    kind = clean_name(cells[type_at], "A term's type") if type_at in cells else None
                    terms.append(Term(clean_name(cells[term_at], "A term"), kind))
        if not terms:
            raise ContentError("There are no terms. Write one a line, with its type in a second column.")
    return list(dict.fromkeys(terms))


class TermMatcher:
    """Whole words, leftmost and longest first. Case counts only in acronyms, so that WHO is not "who"."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = [term for term in terms if term.text.strip()]
        self.automaton = AhoCorasick([_folded(term.text.strip())[0] for term in self.terms])

    def find(self, text: str) -> list[Entity]:
        folded, origins = _folded(text)
        matches = []
        for index, start, end in self.automaton.find_matches_as_indexes(folded, overlapping=True):
            term, start, end = self.terms[index], origins[start], origins[end]
            acronym = term.text.isupper() and len(term.text) <= _LONGEST_ACRONYM
            whole = start < end and not inside_word(text, start) and not inside_word(text, end)
            if whole and (not acronym or text[start:end].isupper()):
                matches.append((start, -end, index))
        found: list[Entity] = []
        for start, minus_end, index in sorted(matches):
            if not found or start >= found[-1].end:
                found.append(Entity(start, -minus_end, self.terms[index].type))
        return found


def _count_headers(cells: Sequence[str]) -> int:
    keys = {header_key(cell) for cell in cells}
    return 1 + bool(keys & _TYPE_HEADERS) if keys & _TERM_HEADERS else 0


def _folded(text: str) -> tuple[str, list[int]]:
    """The text without differences of case, spacing or composition, and each character's old offset."""
    pieces, origins = [], []
    for unit in _UNIT.finditer(text):
        piece = " " if unit[0].isspace() else unicodedata.normalize("NFD", unit[0].casefold())
        pieces.append(piece)
        origins += [unit.start()] * len(piece)
    return "".join(pieces), [*origins, len(text)]
