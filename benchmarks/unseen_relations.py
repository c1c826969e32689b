"""UFSC by the papers' protocol: train on the seen relations, choose among the unseen. Prints a JSON line a split.

python benchmarks/unseen_relations.py DATA_FOLDER/fewrel [--model M] [--splits ...] [--set NAME=VALUE ...]

Training reads this one corpus, less every sentence that shows a `dev` or `test` relation, and the model-written
wordings of the seen relations. A corpus without a splits.json gets seeded splits.
Five `dev` relations are too few to choose settings on, so `--splits dev --parts dev` draws 15 from those of all splits.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random

import numpy as np
from settings import changed
from sklearn.metrics import precision_recall_fscore_support

from core.active.suggester import Suggester
from core.corpus import Pair
from core.formats.native import read_passages
from core.formats.relations import read_relations
from core.zeroshot import settings as presets
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.sources import load_topics
from core.zeroshot.train import train_base
from core.zeroshot.vectors import encode

MODELS = {"fast": presets.Settings(), "accurate": presets.ACCURATE, "paper": presets.PAPER}
WORDINGS = Path(__file__).parent.parent / "training" / "wikidata-wordings.txt"
M15 = ["m15-ori", "m15-40", "m15-41", "m15-42", "m15-43"]
ROWS_PER_RELATION = 200
SUBSETS = 20


def split_of(corpus: Path, name: str, relations: list[str]) -> dict[str, list[str]]:
    if not (corpus / "splits.json").exists():
        drawn = Random(name).sample(sorted(relations), 20)
        return {"dev": drawn[:5], "test": drawn[5:]}
    splits = json.loads((corpus / "splits.json").read_text())
    if name == "dev":
        pooled = sorted({relation for split in M15 for relation in splits[split]["dev"]})
        return {"dev": Random(name).sample(pooled, 15), "test": []}
    return splits[name]


def choose(model, relations, vectors, true, reverse) -> dict[str, tuple[float, float]]:
    """The papers' F1 (the harmonic mean of macro-P and macro-R) and macro-F1. As there, the direction is given."""
    suggester, found = Suggester(DescriptionIndex(model, relations)), {}
    for name in ("descriptions", "adapted"):
        logits = suggester.prior(vectors)
        suggester.adapt(vectors)
        said = logits[np.arange(len(true)), :, reverse].argmax(axis=1)
        precision, recall, macro, _ = precision_recall_fscore_support(true, said, average="macro", zero_division=0)
        found[name] = (200 * precision * recall / (precision + recall), 100 * macro)
    return found


def measure(model, relations, vectors, true, reverse, count: int) -> dict[str, list[float]]:
    """The mean over seeded subsets of `count` of the relations."""
    results = []
    for seed in range(SUBSETS if count < len(relations) else 1):
        numbers = sorted(Random(seed).sample(range(len(relations)), count))
        rows = np.isin(true, numbers)
        chosen = [relations[number] for number in numbers]
        results.append(choose(model, chosen, vectors[rows], np.searchsorted(numbers, true[rows]), reverse[rows]))
    return {name: np.mean([one[name] for one in results], axis=0).round(1).tolist() for name in results[0]}


def main(options: argparse.Namespace) -> None:
    corpus, settings = options.corpus, changed(MODELS[options.model], options.set)
    described = {relation.name: relation for relation in read_relations(corpus / "relations.json")}
    passages = list(read_passages(corpus / "all.jsonl.gz"))
    for name in options.splits:
        split = split_of(corpus, name, list(described))
        unseen = {*split["dev"], *split["test"]}
        topics = load_topics([corpus], [WORDINGS], [f"{corpus.name}/{relation}" for relation in unseen])
        start = time.perf_counter()
        model = train_base(topics, settings, options.seed)
        result = {"corpus": corpus.name, "model": options.model, "set": options.set, "split": name}
        result |= {"seed": options.seed, "training_seconds": round(time.perf_counter() - start)}
        if options.keep:
            model.save(options.keep / name)
        for part in options.parts:
            rows = []
            for number, relation in enumerate(split[part]):
                showing = [(one, link) for one in passages for link in one.links if link.label == relation]
                for passage, link in Random(0).sample(showing, min(ROWS_PER_RELATION, len(showing))):
                    pair = Pair(passage, *passage.in_text_order(link.head, link.tail))
                    rows.append((pair, number, int(pair.first != link.head)))
            pairs, true, reverse = zip(*rows, strict=True)
            relations = [described[relation] for relation in split[part]]
            measured = (model, relations, encode(model, pairs), np.array(true), np.array(reverse))
            result[part] = {count: measure(*measured, count) for count in (15, 10, 5) if count <= len(relations)}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="fast", choices=MODELS)
    parser.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE")
    parser.add_argument("--splits", nargs="+", default=M15)
    parser.add_argument("--parts", nargs="+", default=["test"], choices=["dev", "test"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="A folder to save each split's model in")
    main(parser.parse_args())
