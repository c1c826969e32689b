"""FewRel's JSON: lists of examples under the names of their relations."""

from collections.abc import Iterator
from itertools import product

from core.corpus import Passage
from core.formats.draft import Draft
from core.formats.problems import ContentError, shown
from core.formats.records import Record, children, records, required
from core.formats.source import Source
from core.formats.tokens import Tokenized, from_tokens
from core.rawtext.sentences import Span


def read(source: Source) -> Iterator[Passage]:
    for relations in records(source):
        for label in relations:
            for number, example in enumerate(children(relations, label), 1):
                source.part = f"{shown(label)} item {number}"
                tokens = from_tokens(required(example, "tokens", list))
                pairs = list(product(_mentions(example, "h", tokens), _mentions(example, "t", tokens)))
                source.note("Examples with several mentions, of which the closest were kept", len(pairs) > 1)
                head, tail = min(pairs, key=_distance)
                draft = Draft(tokens.text, source)
                draft.pair(draft.entity(*head), draft.entity(*tail), label)
                yield draft.passage()


def _mentions(example: Record, role: str, tokens: Tokenized) -> list[Span]:
    match required(example, role, list):
        case [_, _, [_, *_] as mentions] if all(
            isinstance(mention, list) and {type(at) for at in mention} == {int} for mention in mentions
        ):
            return [tokens.span(min(mention), max(mention) + 1) for mention in mentions]
        case other:
            raise ContentError(f'"{role}" is {shown(other)}. Write a name, an id and lists of token numbers.')


def _distance(pair: tuple[Span, Span]) -> tuple[bool, int]:
    """Mentions that overlap come last."""
    (_, end), (start, _) = sorted(pair)
    return start < end, start - end
