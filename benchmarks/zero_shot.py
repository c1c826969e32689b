"""The shipped bases on the test parts, with no label: from descriptions alone, and adapted to the text. JSON lines.

python benchmarks/zero_shot.py DATA_FOLDER [--profiles ...] [--corpora ...] [--nli]
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from entailment import Entailment
from scoring import f1

from core.active.suggester import Suggester
from core.classes import Label, by_relation
from core.corpus import Pair, Relation
from core.formats.native import read_passages, to_row
from core.formats.reading import read
from core.formats.relations import read_relations
from core.formats.report import Report
from core.metrics import micro_scores
from core.profiles import SHIPPED, SHIPPED_BASES
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.loading import load_base
from core.zeroshot.vectors import encode
from webapp.jobs.predict import from_descriptions, survey

NLI_PAIRS = 200
CONLL_TYPES = {
    "works for": ("PER", "ORG"),
    "killed": ("PER", "PER"),
    "based in": ("ORG", "LOC"),
    "lives in": ("PER", "LOC"),
    "located in": ("LOC", "LOC"),
}
# Model-written, for the ten relations of DeepKE's Chinese sample.
CHINESE = {
    "导演": "这部作品由这个人执导",
    "国籍": "这个人是这个国家的公民",
    "祖籍": "这个人的祖先来自这个地方",
    "主持人": "这个节目由这个人主持",
    "出生地": "这个人出生在这个地方",
    "所在城市": "这个景点位于这座城市",
    "所属专辑": "这首歌收录在这张专辑中",
    "连载网站": "这部小说在这个网站上连载",
    "出品公司": "这部作品由这家公司出品",
    "毕业院校": "这个人毕业于这所学校",
}


def on_corpus(corpus: Path, profile: str) -> dict[str, float]:
    passages = list(read_passages(corpus / "test.jsonl"))
    predictor = from_descriptions(corpus / "relations.json", SHIPPED_BASES / profile, survey(passages).types)
    start = time.perf_counter()
    vectors = encode(predictor.base, [pair for passage in passages for pair in passage.pairs()])
    result = {"pairs_per_second": round(len(vectors) / (time.perf_counter() - start))}
    for name in ("descriptions", "adapted"):
        predicted = predictor.annotated(passages, predictor.suggester.probabilities(vectors))
        result[name] = f1([to_row(one, predicted=True) for one in predicted], corpus)
        predictor.suggester.adapt(vectors)
    return result


def on_chinese(data: Path, profile: str) -> dict[str, float]:
    """Every row has a relation, so accuracy among the ten is given beside F1."""
    rows = [
        (Pair(one, *key), said)
        for one in read([data / "formats/csv/test.csv"], Report())
        for key, said in one.answers().items()
    ]
    base = load_base(SHIPPED_BASES / profile)
    suggester = Suggester(DescriptionIndex(base, [Relation(*described) for described in CHINESE.items()]))
    vectors, truth = (
        encode(base, [pair for pair, _ in rows]),
        suggester.classes.targets([Label(said) for _, said in rows]),
    )
    result = {}
    for name in ("descriptions", "adapted"):
        probabilities = suggester.probabilities(vectors)
        result[name] = round(100 * micro_scores(suggester.asserted(probabilities), truth.true).f1, 1)
        chosen, true = (by_relation(table).max(axis=2).argmax(axis=1) for table in (probabilities, truth.true))
        result[f"{name}_accuracy"] = round(100 * float((chosen == true).mean()), 1)
        suggester.adapt(vectors)
    return result


def against_nli(corpus: Path, typed: bool) -> dict[str, dict[str, float]]:
    """On whole sentences drawn at random, until there are 200 pairs. If `typed`, both know the relations' types."""
    passages = list(read_passages(corpus / "test.jsonl"))
    drawn = [pair for row in np.random.default_rng(0).permutation(len(passages)) for pair in passages[row].pairs()]
    pairs, relations = drawn[:NLI_PAIRS], read_relations(corpus / "relations.json")
    if typed:
        types = [CONLL_TYPES[relation.name] for relation in relations]
        relations = [replace(r, head_types=(h,), tail_types=(t,)) for r, (h, t) in zip(relations, types, strict=True)]
    base = load_base(SHIPPED_BASES / "fast")
    ours = Suggester(DescriptionIndex(base, relations, survey(passages).types))
    truth = ours.classes.targets([Label(pair.passage.answers()[pair.first, pair.second]) for pair in pairs]).true
    theirs, constraints, result = Entailment(ours.classes), ours.index.constraints(encode(base, pairs)), {}
    for name, predict in {
        "relmark": lambda: [ours.asserted(ours.probabilities(encode(base, pairs)))],
        "nli": lambda: theirs.at_each_threshold(pairs, constraints),
    }.items():
        start = time.perf_counter()
        best = max(micro_scores(said, truth).f1 for said in predict())
        result[name] = {
            "f1": round(100 * best, 1),
            "pairs_per_second": round(len(pairs) / (time.perf_counter() - start), 2),
        }
    return result


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--profiles", nargs="*", default=list(SHIPPED), choices=SHIPPED)
    parser.add_argument(
        "--corpora", nargs="+", default=["conll04", "semeval", "crossre-ai", "crossre-music", "chinese"]
    )
    parser.add_argument("--nli", action="store_true", help="Also compare with bart-large-mnli on CoNLL04")
    options = parser.parse_args()
    for profile in options.profiles:
        for name in options.corpora:
            found = on_chinese(options.data, profile) if name == "chinese" else on_corpus(options.data / name, profile)
            print(json.dumps({"profile": profile, "corpus": name} | found), flush=True)
    if options.nli:
        for typed in (False, True):
            print(json.dumps({"typed": typed} | against_nli(options.data / "conll04", typed)), flush=True)
