"""A card as the API and the pages show it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core.corpus import Entity
from db.passages import StoredPair
from db.relations import StoredRelation
from db.settling import StoredLabel

Json = dict[str, Any]


class CardWriter:
    def __init__(self, relations: Iterable[StoredRelation]) -> None:
        self.relations: Mapping[int, StoredRelation] = {stored.id: stored for stored in relations}

    def card(self, stored: StoredPair, suggestions: Iterable[Sequence[Any]] | None = None) -> Json:
        passage = stored.passage
        text, entities = passage.whole.text, passage.whole.entities or ()

        def mention(entity: Entity) -> Json:
            return {
                "start": entity.start,
                "end": entity.end,
                "type": entity.type,
                "text": text[entity.start : entity.end],
            }

        return {
            "id": stored.id,
            "passage": passage.id,
            "text": text,
            "head": mention(entities[stored.first]),
            "tail": mention(entities[stored.second]),
            "entities": [mention(e) | {"index": i} for i, e in enumerate(entities) if i not in passage.deleted],
            "version": passage.version,
            "suggestions": [
                {
                    "id": relation_id,
                    "name": relation_id and self.relations[relation_id].name,
                    "reversed": reverse,
                    "probability": probability,
                    "source": source,
                }
                for relation_id, reverse, probability, source in suggestions or ()
                if relation_id is None or self._is_offered(relation_id)
            ],
        }

    def _is_offered(self, relation_id: int) -> bool:
        return relation_id in self.relations and self.relations[relation_id].state == "offered"

    def answer(self, label: StoredLabel) -> list[Json]:
        return [
            {
                "id": c.relation_id,
                "name": self.relations[c.relation_id].name,
                "reversed": c.reversed,
                "symmetric": c.symmetric,
            }
            for c in label.choices
        ]

    def opinions(self, answers: Iterable[StoredLabel]) -> list[Json]:
        """The distinct answers with those who gave them, the commonest first."""
        found: dict[object, Json] = {}
        for label in answers:
            opinion = found.setdefault(label.meaning, {"relations": self.answer(label), "people": []})
            opinion["people"].append(label.annotator or "imported")
        return sorted(found.values(), key=lambda opinion: -len(opinion["people"]))
