"""The app's own loop on the test parts: learning curves, "probably wrong", and late and rare relations. JSON lines.

python benchmarks/active_learning.py DATA_FOLDER [--retrain] [--corpora ...] [--strategies ...] [--seeds ...]
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.active import quality
from core.active.predictor import Predictor
from core.active.simulation import CARDS_BETWEEN_UPDATES, Gold, Simulation, checkpoints
from core.active.strategies import STRATEGIES, only
from core.active.suggester import Suggester
from core.classes import by_relation, columns_of
from core.formats.native import read_passages
from core.profiles import SHIPPED_BASES
from core.zeroshot.index import DescriptionIndex
from webapp.jobs.predict import from_descriptions, survey
from webapp.jobs.train import few_shot_settings

BASE = SHIPPED_BASES / "fast"
EXAMPLES_WANTED = 10
LABELS_BEFORE = 300
MAX_CARDS = 600


def flipped_labels_found(simulation: Simulation, seed: int) -> dict[str, float]:
    """A tenth of the answered cards get the answer of another card that differs."""
    labels, generator = simulation.pool.take(simulation.answered), np.random.default_rng(seed)
    true = labels.targets.true.copy()
    flipped = generator.choice(len(true), len(true) // 10, replace=False)
    for row in flipped:
        true[row] = generator.choice(labels.targets.true[~(labels.targets.true & true[row]).any(axis=1)])
    noisy = replace(labels, targets=replace(labels.targets, true=true))
    found = quality.probably_wrong(quality.cross_validated(simulation.predictor.suggester, noisy), noisy.targets)
    hits = int(np.isin(found, flipped).sum())
    return {"listed": len(found), "flipped_among_them": hits, "flipped": len(flipped)}


def fresh(start: Predictor) -> Predictor:
    return replace(start, suggester=Suggester(start.suggester.index))


def curves(start: Predictor, pool: Gold, test: Gold, strategy: str, seed: int, options: argparse.Namespace) -> dict:
    simulation = Simulation(fresh(start), pool, STRATEGIES[strategy], seed)
    points = list(simulation.run(test, options.points, few_shot_settings(BASE) if options.retrain else None))
    return {
        "retrain": options.retrain,
        "f1": {len(point.answered): round(100 * point.measures["f1"], 1) for point in points},
        "calibration_error": {len(point.answered): round(point.measures["calibration_error"], 3) for point in points},
        "probably_wrong": flipped_labels_found(simulation, seed),
    }


def cards_for_ten_examples(simulation: Simulation, relation: int) -> int | None:
    shows, before = by_relation(simulation.pool.targets.true)[:, relation].any(axis=1), len(simulation.answered)
    while (found := shows[simulation.answered[before:]].cumsum()).max(initial=0) < EXAMPLES_WANTED:
        if len(found) >= MAX_CARDS:
            return None
        simulation.answer(CARDS_BETWEEN_UPDATES)
    return int(found.searchsorted(EXAMPLES_WANTED)) + 1


def without(start: Predictor, pool: Gold, relation: int, seed: int) -> np.ndarray:
    """The cards that are answered while the relation has not been described."""
    others = [number for number in range(len(start.suggester.classes.relations)) if number != relation]
    index = DescriptionIndex(start.base, [start.suggester.classes.relations[number] for number in others])
    unaware = replace(pool, targets=pool.targets.take(np.arange(len(pool.pairs)), columns_of(others)))
    simulation = Simulation(Predictor(start.base, Suggester(index)), unaware, STRATEGIES["mixed"], seed)
    while len(simulation.answered) < LABELS_BEFORE:
        simulation.answer(4 * CARDS_BETWEEN_UPDATES)
    return simulation.answered


def hunts(start: Predictor, pool: Gold, seed: int) -> dict:
    """For a relation that the seed picks among those with 30 examples or more.

    Late: it is described after 300 labels, which say nothing of it. Rare: it is described from the start, and its
    examples are thinned to 0.8% of the pool if they are more. Random's figure is the expected one.
    """
    generator, counts = np.random.default_rng(seed), pool.targets.examples_per_relation()
    relation = int(np.flatnonzero(counts >= 3 * EXAMPLES_WANTED)[-seed])
    shows = by_relation(pool.targets.true)[:, relation].any(axis=1)
    earlier = without(start, pool, relation, seed)
    true, known = pool.targets.true.copy(), pool.targets.known.copy()
    true[np.ix_(earlier, columns_of([relation])[1:])] = known[np.ix_(earlier, columns_of([relation])[1:])] = False
    late = replace(pool, targets=replace(pool.targets, true=true, known=known).take(np.arange(len(true))))
    surplus = generator.permutation(np.flatnonzero(shows))[int(0.008 * (~shows).sum()) :]
    rare = replace(pool, labelled=np.setdiff1d(pool.labelled, surplus))

    result = {"relation": start.suggester.classes.relations[relation].name}
    for case, cards, answered in (("late", late, earlier), ("rare", rare, earlier[:0])):
        left = shows[np.setdiff1d(cards.labelled, answered)]
        result[case] = {"random": round(EXAMPLES_WANTED * (len(left) + 1) / (left.sum() + 1))}
        for name, strategy in (("mixed", STRATEGIES["mixed"]), ("only", only(relation))):
            simulation = Simulation(fresh(start), cards, strategy, seed)
            simulation.answered = answered
            simulation.answer(0)
            result[case][name] = cards_for_ten_examples(simulation, relation)
    return result


def main(options: argparse.Namespace) -> None:
    for name in options.corpora:
        parts = [list(read_passages(options.data / name / f"{part}.jsonl")) for part in ("train", "test")]
        start = from_descriptions(options.data / name / "relations.json", BASE, survey(parts[0]).types)
        pool, test = (Gold.of(part, start.base, start.suggester.classes) for part in parts)
        for seed in options.seeds:
            for strategy in options.strategies:
                result = curves(start, pool, test, strategy, seed, options)
                print(json.dumps({"corpus": name, "strategy": strategy, "seed": seed} | result), flush=True)
            if options.hunts:
                print(json.dumps({"corpus": name, "seed": seed} | hunts(start, pool, seed)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["conll04", "semeval", "crossre-ai", "crossre-music"])
    parser.add_argument("--strategies", nargs="*", default=["mixed"], choices=STRATEGIES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--points", nargs="+", type=int, default=checkpoints(800), help="Numbers of labels")
    parser.add_argument("--retrain", action="store_true")
    parser.add_argument("--hunts", action="store_true", help="Also count the cards for a late and a rare relation")
    main(parser.parse_args())
