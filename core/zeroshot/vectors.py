"""A pair as it is stored: all that the zero-shot model and the quick learner need of it."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from core.corpus import Pair
from core.tokens import type_in_words
from core.zeroshot.model import Ufsc

PairVectors = NDArray[np.void]
UNTYPED = 0


def record_type(size: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("parts", "i1", (5, size)),
            ("unrelated", "<f2"),
            ("types", "<u4", (2,)),
            ("words_between", "u1"),
            ("entities_between", "u1"),
            ("entities", "u1"),
        ]
    )


def type_code(entity_type: str | None) -> int:
    return zlib.crc32(type_in_words(entity_type).encode()) if entity_type else UNTYPED


@torch.inference_mode()
def encode(model: Ufsc, pairs: Sequence[Pair]) -> PairVectors:
    vectors = np.zeros(len(pairs), record_type(model.size))
    if not pairs:
        return vectors
    parts, unrelated = model.pairs(pairs)
    # Only a part's direction is ever used, so each is scaled to fill a byte and the scale is dropped.
    scale = 127 / parts.abs().amax(dim=-1, keepdim=True).clamp(min=1e-9)
    vectors["parts"] = (parts * scale).round().cpu().numpy()
    vectors["unrelated"] = unrelated.cpu().numpy()
    vectors["types"] = [[type_code(mention.type) for mention in pair.mentions] for pair in pairs]
    counts = np.minimum([_counts(pair) for pair in pairs], 255)
    vectors["words_between"], vectors["entities_between"], vectors["entities"] = counts.T
    return vectors


def _counts(pair: Pair) -> tuple[int, int, int]:
    first, second = pair.mentions
    entities = pair.passage.entities or ()
    between = sum(first.end <= entity.start and entity.end <= second.start for entity in entities)
    return len(pair.passage.text[first.end : second.start].split()), between, len(entities)


def unit_parts(vectors: PairVectors) -> Tensor:
    return torch.nn.functional.normalize(torch.from_numpy(vectors["parts"].astype(np.float32)), dim=-1)
