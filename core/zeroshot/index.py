"""The FAISS index over a project's descriptions, which scores stored pairs against them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import faiss
import numpy as np
import torch

from core.classes import IMPOSSIBLE, Floats
from core.corpus import Relation
from core.zeroshot.model import Ufsc, directed, joined
from core.zeroshot.vectors import UNTYPED, PairVectors, type_code, unit_parts

# Descriptions further away than these get no probability worth computing.
_NEIGHBOURS = 64


def inner_product_index(vectors: Floats) -> faiss.Index:
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    return faiss.index_cpu_to_all_gpus(index) if faiss.get_num_gpus() else index


class DescriptionIndex:
    def __init__(self, model: Ufsc, relations: Sequence[Relation], entity_types: Collection[str] = ()) -> None:
        """`entity_types` are the corpus's. Declared types that are not among them only guide the model."""
        self.settings = model.settings
        self.relations, self.entity_types = list(relations), set(entity_types)
        wordings = [
            (number, replace(relation, name=name))
            for number, relation in enumerate(relations)
            for name in (relation.name, *relation.aliases)
        ]
        self._first_wordings = np.unique([number for number, _ in wordings], return_index=True)[1]
        with torch.inference_mode():
            parts = model.relations([wording for _, wording in wordings])
        wording_vectors = joined(parts, self.settings.entity_weight).cpu().numpy()
        self._index = inner_product_index(wording_vectors)
        self.vectors: Floats = wording_vectors[self._first_wordings]
        """One a relation. The inner product of two is their aggregation, eq. 7."""
        self._type_codes = {type_code(name) for name in entity_types}

    def scores(self, vectors: PairVectors) -> Floats:
        """Eq. 10 as [pair, relation, direction], by each relation's best wording."""
        queries = joined(directed(unit_parts(vectors)), self.settings.entity_weight).flatten(0, 1).numpy()
        found, wordings = self._index.search(queries, min(_NEIGHBOURS, self._index.ntotal))
        scores = np.repeat(found[:, -1:], self._index.ntotal, axis=1)
        np.put_along_axis(scores, wordings, found, axis=1)
        best: Floats = np.maximum.reduceat(scores, self._first_wordings, axis=1)
        return best.reshape(len(vectors), 2, len(self.relations)).transpose(0, 2, 1)

    def logits(self, vectors: PairVectors) -> Floats:
        """Log-odds against "no relation", as [pair, relation, direction]."""
        settings = self.settings
        crowding = np.log(vectors["entities"].astype(np.float32) - 1) + vectors["entities_between"].clip(
            max=2
        ) / np.float32(2)
        unrelated = (
            vectors["unrelated"].astype(np.float32) + settings.no_relation_offset + settings.crowding_weight * crowding
        )
        logits: Floats = (settings.scale * self.scores(vectors) - unrelated[:, None, None]) / settings.temperature
        return logits

    def constraints(self, vectors: PairVectors) -> Floats:
        """What to add to the logits so that a relation is never suggested against its declared types."""
        penalty = np.zeros((len(vectors), len(self.relations), 2), dtype=np.float32)
        for number, relation in enumerate(self.relations):
            for argument, declared in enumerate((relation.head_types, relation.tail_types)):
                codes = set(map(type_code, declared))
                if codes and codes <= self._type_codes:
                    misfits = ~np.isin(vectors["types"], [UNTYPED, *codes])
                    penalty[:, number][misfits[:, ::-1] if argument else misfits] = IMPOSSIBLE
        return penalty
