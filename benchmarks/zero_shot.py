"""The shipped base on the test parts, from descriptions alone, and its encoding speed. Prints JSON.

python benchmarks/zero_shot.py DATA_FOLDER
"""

import json
import sys
import time
from itertools import islice
from pathlib import Path

import torch
from scoring import f1
from transformers import AutoModel, AutoTokenizer

from core.corpus import Pair
from core.formats.native import read_passages, to_row
from core.zeroshot.shipped import shipped_base
from core.zeroshot.vectors import encode
from webapp.jobs.predict import entity_types, from_descriptions

CORPORA = ("conll04", "semeval", "crossre-ai", "crossre-music")


def pairs_per_second(pairs: list[Pair]) -> dict[str, float]:
    """Against a plain float32 loop over marked sentences with the same encoder, which reads one direction only."""
    name = shipped_base().settings.encoder.name
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def marked(pair: Pair) -> str:
        (a, b), text = pair.mentions, pair.passage.text
        first, second = text[a.start : a.end], text[b.start : b.end]
        return f"{text[: a.start]}@ {first} @{text[a.end : b.start]}# {second} #{text[b.end :]}"

    start = time.perf_counter()
    with torch.inference_mode():
        for at in range(0, len(pairs), 32):
            model(
                **tokenizer(list(map(marked, pairs[at : at + 32])), padding=True, truncation=True, return_tensors="pt")
            )
    middle = time.perf_counter()
    for at in range(0, len(pairs), 768):
        encode(shipped_base(), pairs[at : at + 768])
    plain, ours = len(pairs) / (middle - start), len(pairs) / (time.perf_counter() - middle)
    return {"plain": round(plain), "relmark": round(ours), "ratio": round(ours / plain, 1)}


def main(data: Path) -> dict:
    scores = {}
    for corpus in (data / name for name in CORPORA):
        passages = list(read_passages(corpus / "test.jsonl"))
        predictor, _ = from_descriptions(corpus / "relations.json", entity_types(passages, print))
        scores[corpus.name] = f1([to_row(one, predicted=True) for one in predictor.predict(passages)], corpus)
    speeds = {
        file: pairs_per_second(list(islice((pair for one in read_passages(data / file) for pair in one.pairs()), 1900)))
        for file in ("conll04/test.jsonl", "fewrel/all.jsonl.gz")
    }
    return {"f1": scores, "pairs_per_second": speeds}


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1])), indent=2))
