"""The two training stages (section 2.4)."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import datasets
import numpy as np
import torch
from torch import Tensor

from core.classes import Targets
from core.corpus import Pair, Relation
from core.device import best_device
from core.encoder import pool
from core.fewshot import losses
from core.fewshot.model import PromptModel
from core.fewshot.prompts import pair_prompts
from core.fewshot.settings import Settings
from core.progress import Progress, share_of, silent
from core.training import optimise

Row = Any
"""A Prompt with its `true` and `known` classes."""

_BATCHES_SORTED_TOGETHER = 4


def train_prompt_model(
    relations: Sequence[Relation],
    pairs: Sequence[Pair],
    targets: Targets,
    settings: Settings,
    seed: int,
    progress: Progress = silent,
) -> PromptModel:
    torch.manual_seed(seed)
    generator = np.random.default_rng(seed)
    model = PromptModel(settings, relations).to(best_device())
    model.start_from_descriptions()
    prompts = pair_prompts(model.encoder, pairs, settings)
    model.centre.copy_(model.relation_vectors(prompts[:: math.ceil(len(prompts) / 64)]).relu().mean(dim=0))
    rows = zip(prompts, targets.true.tolist(), targets.known.tolist(), strict=True)
    dataset = datasets.Dataset.from_list([{**p, "true": true, "known": known} for p, true, known in rows])
    batches = _batches(dataset, settings.batch_size, generator)

    per_epoch = len(pairs) / settings.batch_size
    steps = int(np.clip(settings.epochs * per_epoch, settings.min_steps, settings.max_steps))
    prompt_steps = math.ceil(steps * settings.prompt_epochs / settings.epochs)
    turning_point = prompt_steps / (prompt_steps + steps)

    model.encoder.requires_grad_(False)
    optimise(
        model,
        [(model.parameters(), settings.prompt_learning_rate)],
        batches,
        lambda batch: knowledge_loss(model, batch, generator),
        steps=prompt_steps,
        warmup=0.0,
        progress=share_of(progress, 0, turning_point),
    )

    model.type_tokens.requires_grad_(False)
    tuned = model.encoder.tune_above(settings.frozen_share)
    optimise(
        model,
        [
            (tuned.parameters(), settings.learning_rate),
            (model.output.parameters(), 10 * settings.learning_rate),
        ],
        batches,
        lambda batch: losses.mask_loss(model.classify(model(batch).relation), *_masks(model, batch)),
        steps=steps,
        warmup=0.1,
        progress=share_of(progress, turning_point, 1),
    )
    return model


def knowledge_loss(model: PromptModel, batch: Sequence[Row], generator: np.random.Generator) -> Tensor:
    """Eq. 11."""
    settings, reading = model.settings, model(batch)
    true, known = _masks(model, batch)
    draws = torch.from_numpy(generator.random(true.shape, dtype=np.float32)).to(true.device)
    true_answer, wrong_answer = (model.answers[(draws * mask).argmax(dim=1)] for mask in (true, known & ~true))

    def random_spans() -> Tensor:
        length = reading.states.shape[1]
        starts = [generator.integers(1, row["text_end"]) for row in batch]
        spans = [
            range(number * length + start, number * length + min(start + 3, row["text_end"]))
            for number, (start, row) in enumerate(zip(starts, batch, strict=True))
        ]
        return pool(reading.states.flatten(0, 1), spans)

    matching = losses.matching_loss(reading.relation, true_answer, wrong_answer, settings.matching_margin)
    structure = losses.structure_loss(
        (reading.sub, reading.relation, reading.obj), (random_spans(), true_answer, random_spans())
    )
    classification = losses.mask_loss(model.classify(reading.relation), true, known)
    return classification + settings.matching_weight * matching + settings.structure_weight * structure


def _masks(model: PromptModel, batch: Sequence[Row]) -> tuple[Tensor, Tensor]:
    true, known = torch.tensor([[row["true"], row["known"]] for row in batch]).to(model.encoder.device).unbind(1)
    return true, known


def _batches(dataset: datasets.Dataset, size: int, generator: np.random.Generator) -> Iterator[list[Row]]:
    """Endless shuffled epochs. Rows of like length share a batch, which saves on padding."""
    while True:
        shuffled = dataset.shuffle(generator=generator, keep_in_memory=True)
        count = math.ceil(len(dataset) / (size * _BATCHES_SORTED_TOGETHER))
        for shard in range(count):
            rows = sorted(shuffled.shard(count, shard, keep_in_memory=True), key=lambda row: len(row["ids"]))
            parts = np.array_split(np.arange(len(rows)), math.ceil(len(rows) / size))
            for part in generator.permutation(len(parts)):
                yield [rows[index] for index in parts[part]]
