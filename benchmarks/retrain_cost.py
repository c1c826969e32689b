"""The time and memory of one retrain with the fast profile, on the first cards of the app's own loop. Prints JSON.

python benchmarks/retrain_cost.py DATA_FOLDER/semeval [--labels 300]
"""

import argparse
import json
import resource
import time
from pathlib import Path

from core.active.simulation import Gold, Simulation
from core.active.strategies import STRATEGIES
from core.formats.native import read_passages
from core.profiles import SHIPPED_BASES
from webapp.jobs.predict import from_descriptions, survey
from webapp.jobs.train import few_shot_settings

BASE = SHIPPED_BASES / "fast"


def main(corpus: Path, labels: int) -> dict[str, float]:
    passages = list(read_passages(corpus / "train.jsonl"))
    start = from_descriptions(corpus / "relations.json", BASE, survey(passages).types)
    simulation = Simulation(start, Gold.of(passages, start.base, start.suggester.classes), STRATEGIES["mixed"], seed=1)
    while len(simulation.answered) < labels:
        simulation.answer(min(20, labels - len(simulation.answered)))
    began = time.perf_counter()
    simulation.retrain(few_shot_settings(BASE))
    peak_kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"seconds": round(time.perf_counter() - began), "peak_gb": round(peak_kilobytes / 1e6, 1)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--labels", type=int, default=300)
    options = parser.parse_args()
    print(json.dumps(main(options.corpus, options.labels)))
