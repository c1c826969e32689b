"""The k-shot set: the labels that a retrain reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.classes import NO_RELATION, Floats, Indices, Targets, by_relation
from core.lots import lot

VALIDATION_SHARE = 0.1
_MAX_VALIDATION = 300
_UNRELATED_PER_RELATED = 1.5


@dataclass(frozen=True)
class KShotSet:
    training: Indices
    validation: Indices


def k_shot_set(targets: Targets, texts: Sequence[str], informativeness: Floats, k: int) -> KShotSet:
    """Up to k labels a relation, most informative first, and a bounded share of "no relation".

    The split goes by a sentence's text, so it holds from run to run and no sentence is on both sides.
    """
    held_out = np.array([lot("validation", text) < VALIDATION_SHARE for text in texts], dtype=bool)
    ranked = np.argsort(-informativeness, kind="stable")
    ranked = ranked[~held_out[ranked]]
    shows = by_relation(targets.true).max(axis=2)
    related = np.unique(np.concatenate([ranked[column[ranked]][:k] for column in shows.T]))
    unrelated = ranked[targets.true[ranked, NO_RELATION]][: max(k, int(_UNRELATED_PER_RELATED * len(related)))]
    return KShotSet(np.sort(np.concatenate([related, unrelated])), np.flatnonzero(held_out)[-_MAX_VALIDATION:])
