"""How far annotators agree. A unit is one pair's answers by annotator; answers are only ever equal or not."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

Unit = Mapping[str, Hashable]


def krippendorff_alpha(units: Iterable[Unit]) -> float | None:
    """1 − observed / expected disagreement. None if nobody ever differs from anybody, or nothing overlaps."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit in units:
        if len(unit) > 1:
            counts = Counter(unit.values())
            totals += counts
            observed += _unlike_pairs(counts) / (len(unit) - 1)
    expected = _unlike_pairs(totals)
    return 1 - observed * (totals.total() - 1) / expected if expected else None


def cohen_kappa(units: Iterable[Unit], one: str, other: str) -> float | None:
    shared = [(unit[one], unit[other]) for unit in units if one in unit and other in unit]
    ones, others = Counter(a for a, _ in shared), Counter(b for _, b in shared)
    unlike_by_chance = len(shared) ** 2 - sum(count * others[answer] for answer, count in ones.items())
    return 1 - len(shared) * sum(a != b for a, b in shared) / unlike_by_chance if unlike_by_chance else None


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
