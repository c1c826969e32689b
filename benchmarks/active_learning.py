"""Learning curves of the app's own loop on the test parts, and the precision of "probably wrong". Prints JSON lines.

python benchmarks/active_learning.py DATA_FOLDER [--retrain] [--corpora ...] [--strategies ...] [--seeds ...]
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.active import quality
from core.active.simulation import Gold, Simulation
from core.active.strategies import STRATEGIES
from core.formats.native import read_passages
from webapp.jobs.predict import entity_types, from_descriptions
from webapp.jobs.train import few_shot_settings


def flipped_labels_found(simulation: Simulation, seed: int) -> dict[str, float]:
    """A tenth of the answered cards get the answer of another card that differs."""
    labels, generator = simulation.pool.take(simulation.answered), np.random.default_rng(seed)
    true = labels.targets.true.copy()
    flipped = generator.choice(len(true), len(true) // 10, replace=False)
    for row in flipped:
        true[row] = generator.choice(labels.targets.true[~(labels.targets.true & true[row]).any(axis=1)])
    noisy = replace(labels, targets=replace(labels.targets, true=true))
    found = quality.probably_wrong(quality.cross_validated(simulation.predictor.suggester.index, noisy), noisy.targets)
    hits = int(np.isin(found, flipped).sum())
    return {"listed": len(found), "flipped_among_them": hits, "flipped": len(flipped)}


def main(options: argparse.Namespace) -> None:
    for name in options.corpora:
        folder = options.data / name
        parts = [list(read_passages(folder / f"{part}.jsonl")) for part in ("train", "test")]
        types = entity_types(parts[0], print)
        start, _ = from_descriptions(folder / "relations.json", types)
        pool, test = (Gold.of(part, start.base, start.suggester.classes) for part in parts)
        for strategy in options.strategies:
            for seed in options.seeds:
                predictor, _ = from_descriptions(folder / "relations.json", types)
                simulation = Simulation(predictor, pool, STRATEGIES[strategy], seed)
                points = list(simulation.run(test, options.budget, few_shot_settings() if options.retrain else None))
                result = {"corpus": name, "strategy": strategy, "seed": seed, "retrain": options.retrain}
                result["f1"] = {len(point.answered): round(100 * point.measures["f1"], 1) for point in points}
                result["calibration_error"] = {
                    len(p.answered): round(p.measures["calibration_error"], 3) for p in points
                }
                print(json.dumps(result | {"probably_wrong": flipped_labels_found(simulation, seed)}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["conll04", "semeval", "crossre-ai", "crossre-music"])
    parser.add_argument("--strategies", nargs="+", default=["mixed"], choices=STRATEGIES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--budget", type=int, default=400)
    parser.add_argument("--retrain", action="store_true")
    main(parser.parse_args())
