"""The prompt-tuned model alone, by the papers' k-shot protocol. Prints a JSON line a seed.

python benchmarks/few_shot.py DATA_FOLDER/semeval [--shots 8] [--seeds 1 2 3] [--model M] [--set NAME=VALUE ...]

The folder holds `train`, `dev` and `test` files in any format that Relmark imports, so TACRED's, TACREV's and
Re-TACRED's `data/json` folders run as they are. A `relations.json` beside them gives descriptions.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import torch
from entity_markers import EntityMarkers
from settings import changed

from core.classes import Classes, Label
from core.corpus import Answer, Pair, Relation
from core.fewshot import settings as presets
from core.fewshot.bias import search_bias_weights
from core.fewshot.train import train_prompt_model
from core.formats.reading import read
from core.formats.relations import read_relations
from core.formats.report import Report
from core.metrics import micro_scores, most_likely

MODELS = {
    "base": presets.Settings(),
    "large": presets.LARGE,
    "paper": presets.PAPER,
    "markers": presets.Settings(epochs=20),
}


def labelled_pairs(folder: Path, part: str) -> list[tuple[Pair, Answer]]:
    passages = read([next(folder.glob(f"{part}.*"))], Report())
    return [(Pair(passage, *key), answer) for passage in passages for key, answer in passage.answers().items()]


def k_shot_split(classes: np.ndarray, shots: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Of every directed label, "no relation" included: k rows to train on and k to validate. Without k, 95% and 5%."""
    order = np.random.default_rng(seed).permutation(len(classes))
    if not shots:
        return order[len(order) // 20 :], order[: len(order) // 20]
    members = [order[classes[order] == label] for label in np.unique(classes)]
    return tuple(np.concatenate([rows[start : start + shots] for rows in members]) for start in (0, shots))


def main(options: argparse.Namespace) -> None:
    pool, judged = labelled_pairs(options.folder, "train"), labelled_pairs(options.folder, options.part)
    judged = [judged[row] for row in np.random.default_rng(0).permutation(len(judged))[: options.rows]]
    if (options.folder / "relations.json").exists():
        relations = read_relations(options.folder / "relations.json")
    else:
        relations = list(map(Relation, sorted({choice.name for _, answer in pool + judged for choice in answer})))
    classes, settings = Classes(relations), changed(MODELS[options.model], options.set)
    targets, truth = (classes.targets([Label(answer) for _, answer in rows]) for rows in (pool, judged))
    labels, pairs = targets.true.argmax(axis=1), [pair for pair, _ in judged]

    def f1(logits: np.ndarray) -> float:
        return round(100 * micro_scores(most_likely(logits), truth.true).f1, 1)

    for seed in options.seeds:
        training, validation = k_shot_split(labels, options.shots, seed)
        shown, start = [pool[row][0] for row in training], time.perf_counter()
        result = {
            "model": options.model,
            "set": options.set,
            "shots": options.shots,
            "part": options.part,
            "seed": seed,
        }
        if options.model == "markers":
            torch.manual_seed(seed)
            baseline = EntityMarkers(settings.encoder.name, len(classes))
            baseline.fit(shown, labels[training], int(settings.epochs), seed)
            result |= {"training_seconds": round(time.perf_counter() - start), "f1": f1(baseline.logits(pairs))}
        else:
            model = train_prompt_model(relations, shown, targets.take(training), settings, seed)
            result["training_seconds"] = round(time.perf_counter() - start)
            model.encoder.finish()
            result["f1"] = result["f1_with_bias"] = f1(model.log_probabilities(pairs))
            search_bias_weights(model, [pool[row][0] for row in validation], targets.take(validation))
            if model.bias_weights.any():
                result["f1"] = f1(model.log_probabilities(pairs))
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="base", choices=MODELS)
    parser.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE")
    parser.add_argument("--shots", type=int, default=8, help="0 for all the data")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3, 4, 5])
    parser.add_argument("--part", default="test", choices=["dev", "test"])
    parser.add_argument("--rows", type=int, help="Score on a sample of this many rows")
    main(parser.parse_args())
