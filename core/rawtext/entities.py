"""Finding entities with a token-classification model, a term list, or both."""

from collections.abc import Sequence

from core.corpus import Entity
from core.errors import RelmarkError
from core.formats.limits import MAX_ENTITIES
from core.rawtext.terms import Term, TermMatcher

DEFAULT_MODEL = "dslim/bert-base-NER"
_DEFAULT_REVISION = "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"


class EntityFinder:
    def __init__(self, model: str | None = DEFAULT_MODEL, terms: Sequence[Term] = ()) -> None:
        if model is None and not terms:
            raise RelmarkError("Finding entities needs a model or a term list. Give one of them.")
        self.matcher = TermMatcher(terms) if terms else None
        self.tagger = None
        if model is not None:
            # A term list alone should not wait for torch.
            from core.encoder import EncoderSource
            from core.rawtext.tagger import Tagger

            self.tagger = Tagger(EncoderSource(model, _DEFAULT_REVISION if model == DEFAULT_MODEL else None))

    def find(self, texts: Sequence[str]) -> list[tuple[Entity, ...]]:
        """Each text's entities, in order. A term wins over a model's entity that it overlaps."""
        tagged = self.tagger.find(texts) if self.tagger else [[] for _ in texts]
        found = []
        for text, guesses in zip(texts, tagged, strict=True):
            terms = self.matcher.find(text) if self.matcher else []
            free = [one for one in guesses if all(one.end <= t.start or t.end <= one.start for t in terms)]
            found.append(tuple(sorted([*terms, *free][:MAX_ENTITIES], key=lambda entity: entity.start)))
        return found
