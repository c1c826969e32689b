"""Laying pairs out as token sequences, with four markers around each pair's mentions (eq. 2).

Inline markers sit in the text, so each pair needs a pass of its own. Packed markers follow the text and
borrow the positions of their mention's first and last token. The text never reads them and they read no
other pair's, so any number of pairs share one pass and none changes another's result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched, groupby

from core.corpus import Pair
from core.encoder import Encoder
from core.tokens import Window

# Attention is quadratic: past this, reading the text again is cheaper than a longer sequence.
PAIRS_PER_SEQUENCE = 28
TEXT = 0


@dataclass(frozen=True, slots=True)
class Slot:
    """Where one pair lies in its sequence."""

    pair: int
    markers: Sequence[int]
    first: Sequence[int]
    second: Sequence[int]
    between: Sequence[int]


@dataclass(slots=True)
class MarkedSequence:
    ids: list[int]
    positions: list[int]
    owners: list[int]
    """TEXT, or the number of the slot that a packed marker belongs to."""
    slots: list[Slot] = field(default_factory=list)


def lay_out(encoder: Encoder, pairs: Sequence[Pair], max_tokens: int, packed: bool) -> list[MarkedSequence]:
    windows = encoder.windows(pairs, max_tokens)
    if packed:
        return list(_packed(encoder, windows))
    return [_inline(encoder, number, view) for number, view in enumerate(windows)]


def _packed(encoder: Encoder, windows: Sequence[Window]) -> Iterator[MarkedSequence]:
    for text, same_text in groupby(enumerate(windows), key=lambda item: item[1].ids):
        for sharing in batched(same_text, PAIRS_PER_SEQUENCE, strict=False):
            ids = encoder.delimited(text)
            sequence = MarkedSequence(ids, list(range(len(ids))), [TEXT] * len(ids))
            for number, view in sharing:
                first, second = (range(span.start + 1, span.stop + 1) for span in (view.first, view.second))
                markers = range(len(ids), len(ids) + 4)
                sequence.slots.append(Slot(number, markers, first, second, range(first.stop, second.start)))
                ids += [encoder.tokenizer.mask_token_id] * 4
                sequence.positions += [first[0], first[-1], second[0], second[-1]]
                sequence.owners += [len(sequence.slots)] * 4
            yield sequence


def _inline(encoder: Encoder, number: int, view: Window) -> MarkedSequence:
    ids, places = view.with_markers([encoder.tokenizer.mask_token_id] * 4)
    ids, markers = encoder.delimited(ids), [place + 1 for place in places]
    first, second, between = (range(markers[a] + 1, markers[b]) for a, b in ((0, 1), (2, 3), (1, 2)))
    slot = Slot(number, markers, first, second, between)
    return MarkedSequence(ids, list(range(len(ids))), [TEXT] * len(ids), [slot])
