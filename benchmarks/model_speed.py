"""Encoding and training, each against a plain float32 transformers loop on the same encoder and device. Prints JSON.

python benchmarks/model_speed.py DATA_FOLDER
"""

import json
import sys
import time
from itertools import islice
from pathlib import Path

import torch
from entity_markers import marked
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from core.classes import Classes, Label
from core.corpus import Pair
from core.device import best_device
from core.fewshot.settings import Settings
from core.fewshot.train import train_prompt_model
from core.formats.native import read_passages
from core.formats.relations import read_relations
from core.profiles import SHIPPED_BASES
from core.zeroshot.loading import load_base
from core.zeroshot.vectors import encode

MARKS = ("@", "@", "#", "#")
TRAINING_STEPS = 8


def first_pairs(path: Path, count: int) -> list[Pair]:
    return list(islice((pair for passage in read_passages(path) for pair in passage.pairs()), count))


def compared(plain: float, ours: float) -> dict[str, float]:
    return {"plain": round(plain, 1), "relmark": round(ours, 1), "ratio": round(ours / plain, 1)}


def encoding(pairs: list[Pair]) -> dict[str, float]:
    """Pairs a second. The plain loop reads one direction only."""
    base = load_base(SHIPPED_BASES / "fast")
    name = base.settings.encoder.name
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).to(best_device())
    encode(base, pairs[:32])  # A GPU's first call loads its kernels.
    model(**tokenizer("A start.", return_tensors="pt").to(model.device))
    start = time.perf_counter()
    with torch.inference_mode():
        for at in range(0, len(pairs), 32):
            texts = [marked(pair, MARKS) for pair in pairs[at : at + 32]]
            inputs = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
            model(**inputs.to(model.device)).last_hidden_state[:, 0].cpu()
    middle = time.perf_counter()
    encode(base, pairs)
    return compared(len(pairs) / (middle - start), len(pairs) / (time.perf_counter() - middle))


class _EnoughError(Exception):
    pass


def training(corpus: Path) -> dict[str, float]:
    """Rows a second in the stage that tunes the encoder, after a first step."""
    pairs, settings = first_pairs(corpus / "train.jsonl", 300), Settings(prompt_epochs=0)
    classes, size = Classes(read_relations(corpus / "relations.json")), settings.batch_size
    targets = classes.targets([Label(pair.passage.answers()[pair.first, pair.second]) for pair in pairs])
    tokenizer = AutoTokenizer.from_pretrained(settings.encoder.name)
    model = AutoModelForSequenceClassification.from_pretrained(settings.encoder.name, num_labels=len(classes)).train()
    optimiser, plain, ours = torch.optim.AdamW(model.to(best_device()).parameters(), 5e-5), [], []
    for at in range(0, (TRAINING_STEPS + 1) * size, size):
        inputs = tokenizer([marked(pair, MARKS) for pair in pairs[at : at + size]], padding=True, return_tensors="pt")
        inputs["labels"] = torch.from_numpy(targets.classes[at : at + size])
        loss = model(**inputs.to(model.device)).loss
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        loss.item()  # Waits for a GPU to finish.
        plain.append(time.perf_counter())

    def note(done: float, message: str, loss: float | None = None) -> None:
        ours.append(time.perf_counter())
        if len(ours) > 3 * TRAINING_STEPS:
            raise _EnoughError

    try:
        train_prompt_model(classes.relations, pairs, targets, settings, 1, note)
    except _EnoughError:
        return compared(*(size * (len(times) - 1) / (times[-1] - times[0]) for times in (plain, ours)))


if __name__ == "__main__":
    data = Path(sys.argv[1])
    results = {file: encoding(first_pairs(data / file, 1900)) for file in ("conll04/test.jsonl", "fewrel/all.jsonl.gz")}
    print(json.dumps(results | {"training": training(data / "semeval")}, indent=2))
