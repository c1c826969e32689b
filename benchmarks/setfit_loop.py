"""What a team would assemble today: SetFit with uncertainty sampling, on the fast profile's encoder. Prints JSON lines.

pip install setfit; python benchmarks/setfit_loop.py DATA_FOLDER [--corpora ...]

Each pair is its sentence with both mentions marked, and each directed relation is a class. The first labels are
random. After each round the encoder is tuned further on all labels so far, and the head is fitted anew.
"""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import Dataset
from entity_markers import marked
from setfit import SetFitModel, Trainer, TrainingArguments

from core.classes import Classes, Label
from core.device import best_device, mixed_precision
from core.formats.native import read_passages
from core.formats.relations import read_relations
from core.metrics import micro_scores
from core.zeroshot.settings import Settings

ROUNDS = (50, 100, 200, 400, 800)
CANDIDATES = 3000
"""Scored in each round, drawn anew: SetFit needs a pass of the encoder for every one."""


def examples(path: Path, classes: Classes) -> tuple[np.ndarray, np.ndarray]:
    texts, labels = [], []
    for passage in read_passages(path):
        answers = passage.answers()
        texts += [marked(pair, ("@", "@", "#", "#")) for pair in passage.pairs()]
        labels += [Label(answers[pair.first, pair.second]) for pair in passage.pairs()]
    return np.array(texts), classes.targets(labels).true


def tune(model: SetFitModel, texts: np.ndarray, labels: np.ndarray, options: argparse.Namespace) -> None:
    with TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        arguments = TrainingArguments(
            output_dir=scratch,
            num_iterations=20,
            max_steps=max(options.steps * len(texts) // 100, 1),
            body_learning_rate=options.learning_rate,
            seed=options.seed,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        trainer = Trainer(model, arguments, train_dataset=Dataset.from_dict({"text": texts.tolist(), "label": labels}))
        # SetFit has no setting for bfloat16. Its copies of the weights must not outlast a step.
        precision = mixed_precision(best_device())
        precision._cache_enabled = False
        with precision:
            trainer.train()


def probabilities(model: SetFitModel, texts: np.ndarray) -> np.ndarray:
    with mixed_precision(best_device()):
        return model.predict_proba(texts.tolist(), as_numpy=True, show_progress_bar=False)


def main(options: argparse.Namespace) -> None:
    for folder in (options.data / name for name in options.corpora):
        classes = Classes(read_relations(folder / "relations.json"))
        (texts, true), (judged, truth) = (
            examples(folder / f"{part}.jsonl", classes) for part in ("train", options.part)
        )
        generator, encoder = np.random.default_rng(options.seed), Settings().encoder
        model = SetFitModel.from_pretrained(
            encoder.name, revision=encoder.revision, head_params={"C": options.c, "max_iter": 500}
        )
        answered, curve = generator.choice(len(texts), options.rounds[0], replace=False), {}
        for size in options.rounds:
            if size > len(answered):
                rows = generator.permutation(np.setdiff1d(np.arange(len(texts)), answered))[:CANDIDATES]
                ranked = np.sort(probabilities(model, texts[rows]), axis=1)
                answered = np.append(answered, rows[np.argsort(ranked[:, -1] - ranked[:, -2])[: size - len(answered)]])
            tune(model, texts[answered], true[answered].argmax(axis=1), options)
            if size in (200, options.rounds[-1]):
                said = model.model_head.classes_[probabilities(model, judged).argmax(axis=1)]
                curve[size] = round(100 * micro_scores(said[:, None] == np.arange(len(classes)), truth).f1, 1)
        print(json.dumps({"corpus": folder.name, "strategy": "setfit", "seed": options.seed, "f1": curve}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["conll04", "semeval", "crossre-ai", "crossre-music"])
    parser.add_argument("--part", default="test", choices=["dev", "test"])
    parser.add_argument("--rounds", nargs="+", type=int, default=ROUNDS)
    parser.add_argument("--steps", type=int, default=40, help="Of 16 pairs of sentences, a round, for every 100 labels")
    parser.add_argument("--learning-rate", type=float, default=1e-4)
    parser.add_argument("--c", type=float, default=10, help="The head's inverse regularisation")
    parser.add_argument("--seed", type=int, default=1)
    main(parser.parse_args())
