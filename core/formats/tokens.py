"""Between text and tokens, for the formats that count in tokens."""

from dataclasses import dataclass
from itertools import pairwise

from core.corpus import Entity, Passage
from core.formats.problems import ContentError, shown
from core.rawtext.sentences import Span
from core.rawtext.words import inside_word

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


@dataclass(frozen=True)
class Tokenized:
    text: str
    spans: list[Span]

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def span(self, start: object, end: object) -> Span:
        """The characters of the tokens from `start` up to, and without, `end`."""
        if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(self.spans):
            raise ContentError(
                f"An entity covers tokens {shown(start)} up to {shown(end)}, and there are "
                f"{len(self.spans)} tokens. Correct its position."
            )
        filled = [(first, last) for first, last in self.spans[start:end] if first < last]
        if not filled:
            raise ContentError("An entity covers only blank tokens. Correct its position.")
        return filled[0][0], filled[-1][1]

    def first_and_last(self, entity: Entity) -> tuple[int, int]:
        inside = [at for at, (start, _) in enumerate(self.spans) if entity.start <= start < entity.end]
        return inside[0], inside[-1]


def from_tokens(tokens: list[object], text: str | None = None) -> Tokenized:
    """Tokens in their text, where there is one that holds them. Otherwise spaces join them."""
    words = [token for token in tokens if isinstance(token, str)]
    if len(words) < len(tokens):
        raise ContentError(f"The tokens are {shown(tokens)}. Write each as a string.")
    if text is None:
        words = [_BRACKETS.get(word.upper(), word).strip() for word in words]
        text = " ".join(filter(None, words))
    spans, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0:
            return from_tokens(tokens)
        spans.append((start, end := start + len(word)))
    return Tokenized(text, spans)


def to_tokens(passage: Passage) -> Tokenized:
    """Words and punctuation, cut so that every entity is a run of whole tokens."""
    text, entities = passage.text, passage.entities or ()
    cuts = {at for at in range(len(text) + 1) if not inside_word(text, at)}
    cuts.update(at for entity in entities for at in (entity.start, entity.end))
    padded = any(text[entity.start].isspace() or text[entity.end - 1].isspace() for entity in entities)
    return Tokenized(text, [(a, b) for a, b in pairwise(sorted(cuts)) if padded or not text[a:b].isspace()])
