"""The FAISS index over a corpus's pairs, which finds a description's best matches."""

import faiss
import numpy as np
import torch

from core.classes import Floats, Indices
from core.zeroshot.vectors import PairVectors, unit_parts

# A unit vector's numbers seldom exceed this. The few that do are clipped, and matches are rescored exactly.
_RANGE = 0.25


class PairIndex:
    """Both contexts and both mentions at a byte a number, so one entry serves both directions."""

    def __init__(self, part_size: int) -> None:
        width = 4 * part_size
        quantised = faiss.IndexScalarQuantizer(width, faiss.ScalarQuantizer.QT_8bit_uniform, faiss.METRIC_INNER_PRODUCT)
        quantised.train(np.array([[-_RANGE] * width, [_RANGE] * width], dtype=np.float32))
        self._index = faiss.IndexIDMap(quantised)

    def add(self, ids: Indices, vectors: PairVectors) -> None:
        self._index.add_with_ids(unit_parts(vectors)[:, :4].flatten(1).numpy(), ids)

    def nearest(self, description: Floats, entity_weight: float, count: int) -> Indices:
        """The pairs that score highest by eq. 10, in either direction, for a joined description vector."""
        weights = torch.tensor([1 - 2 * entity_weight, entity_weight, entity_weight]).sqrt()
        context, head, tail = torch.from_numpy(description).view(3, -1) * weights[:, None]
        nothing = torch.zeros_like(context)
        queries = torch.stack([torch.cat([context, nothing, head, tail]), torch.cat([nothing, context, tail, head])])
        _, found = self._index.search(queries.numpy(), count)
        ids: Indices = np.unique(found[found >= 0])
        return ids
