"""From a strategy's scores to the order in which cards are served."""

from math import ceil

import numpy as np

from core.classes import Floats, Indices, Mask
from core.lots import AUDIT_SHARE

QUEUE_LENGTH = 2000
MAX_CANDIDATES = 10_000
"""Past this many open pairs, a sample of the sentences competes, so ranking costs the same in any corpus."""
# A sentence's other cards come with its best one if they are among this many next best. Any more, and a
# sentence with hundreds of pairs would take over the queue.
_COMPANION_REACH = 15


def order_cards(scores: Floats, passages: Indices, limit: int) -> Indices:
    """The best `limit` cards, with those of one sentence together so that it is read once."""
    ranked = np.argsort(-scores, kind="stable")[:limit]
    leaders: dict[int, int] = {}
    places = np.zeros(len(ranked), dtype=np.int64)
    for place, card in enumerate(ranked):
        leader = leaders.setdefault(passages[card], place)
        if place - leader > _COMPANION_REACH:
            leader = leaders[passages[card]] = place
        places[place] = leader
    return ranked[np.argsort(places, kind="stable")]


def plan_queue(
    scores: Floats, passages: Indices, ids: Indices, audit: Mask, limit: int, answered: int, audited: int
) -> Indices:
    """The chosen cards with audit cards among them, in an order that no model has a say in.

    The queue is planned anew after every label, so an audit card's place follows from how many of the
    `answered` cards were `audited`, and not from the top of the queue.
    """
    chosen, sampled = np.flatnonzero(~audit), np.flatnonzero(audit)
    chosen = chosen[order_cards(scores[chosen], passages[chosen], limit)]
    sampled = sampled[np.argsort(scrambled(ids[sampled]))][:limit]
    places = [
        min(max(ceil((audited + turn + 1) / AUDIT_SHARE) - answered - 1 - turn, 2 * turn), len(chosen))
        for turn in range(len(sampled))
    ]
    return np.insert(chosen, np.array(places, dtype=np.int64), sampled)[:limit]


def sample_of_sentences(passages: Indices, count: int) -> Indices:
    """At most `count` rows, of whole sentences. The sample is fixed, but for refills as its pairs are answered."""
    if len(passages) <= count:
        return np.arange(len(passages))
    return np.sort(np.argpartition(scrambled(passages), count)[:count])


def scrambled(ids: Indices) -> Indices:
    """A fixed order that has nothing to do with the ids' own."""
    mixed = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    order: Indices = ((mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)).astype(np.int64)
    return order
