"""What an import or an export did, for the person who asked for it."""

from collections import Counter
from dataclasses import dataclass, field

from core.corpus import Relation

_MOST_PLACES = 3
_MOST_CAUSES = 100
_FURTHER_CAUSES = "Further notes"


@dataclass
class Note:
    count: int = 0
    places: list[str] = field(default_factory=list)


@dataclass
class Report:
    files: int = 0
    passages: int = 0
    entities: int = 0
    links: int = 0
    """Links that name a relation."""
    unrelated: int = 0
    """Links that say "no relation"."""
    formats: Counter[str] = field(default_factory=Counter)
    """Files read, by format."""
    notes: dict[str, Note] = field(default_factory=dict)
    relations: dict[str, Relation] = field(default_factory=dict)
    """The relations that the source itself declares."""

    def note(self, cause: str, place: str | None = None, count: int = 1) -> None:
        if count == 0:
            return
        if cause not in self.notes and len(self.notes) >= _MOST_CAUSES:
            cause = _FURTHER_CAUSES
        note = self.notes.setdefault(cause, Note())
        note.count += count
        if place and len(note.places) < _MOST_PLACES and place not in note.places:
            note.places.append(place)

    def lines(self) -> list[str]:
        totals = [
            _counted(self.passages, "passage", "passages"),
            _counted(self.entities, "entity", "entities"),
            _counted(self.links, "relation", "relations"),
        ]
        if self.unrelated:
            totals.append(_counted(self.unrelated, "pair", "pairs") + ' marked "no relation"')
        summary = ", ".join(totals)
        if self.files:
            summary += f" from {_counted(self.files, 'file', 'files')} ({', '.join(self.formats)})"
        return [summary] + [
            f"{cause}: {note.count:,}" + (f" ({', '.join(note.places)})" if note.places else "")
            for cause, note in self.notes.items()
        ]


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
