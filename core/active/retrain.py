"""One retrain: from a snapshot of the labels to a prompt-tuned model and the weight that it has earned."""

from dataclasses import dataclass

import numpy as np

from core.active.quality import Snapshot
from core.active.suggester import FewShotOpinion, Suggester, worth_learning
from core.classes import Floats, columns_of
from core.device import best_device, has_gpu
from core.errors import RelmarkError
from core.fewshot.bias import search_bias_weights
from core.fewshot.kshot import k_shot_set
from core.fewshot.model import PromptModel
from core.fewshot.settings import Settings
from core.fewshot.train import train_prompt_model
from core.progress import Progress, share_of, silent

MIN_EXAMPLES = 2
"""Of a relation, for the prompt-tuned model to take it on."""
_USUAL_WEIGHT = 0.4
_WEIGHT_DEVIATION = 0.15


@dataclass(frozen=True)
class Retrained:
    model: PromptModel
    relations: list[int]
    """The index's relations that the model knows, in the model's order."""
    weight: float
    training_labels: int
    validation_labels: int


def default_shots() -> int:
    return 2000 if has_gpu() else 100


def retrain(
    current: Suggester,
    snapshot: Snapshot,
    settings: Settings,
    shots: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Retrained:
    pairs, vectors, targets = snapshot.pairs, snapshot.vectors, snapshot.targets
    suggester = current.untaught()
    surprise = 1 - (suggester.probabilities(vectors) * targets.true).sum(axis=1)
    # The most surprising labels alone would be a poor sample, and would hold every slip of a finger.
    informativeness = (0.5 + surprise) * np.random.default_rng(seed).random(len(pairs), dtype=np.float32)
    split = k_shot_set(targets, [pair.passage.text for pair in pairs], informativeness, shots or default_shots())
    relations = np.flatnonzero(targets.take(split.training).examples_per_relation() >= MIN_EXAMPLES).tolist()
    if not relations:
        raise RelmarkError("There are too few labels to train on. Label a few examples of a relation first.")
    columns = columns_of(relations)
    sizes = f"{len(split.training)} labels of {len(relations)} relations, with {len(split.validation)} held out"
    progress(0, f"Training {settings.encoder.name} on {best_device().type}: {sizes}")

    model = train_prompt_model(
        [suggester.index.relations[number] for number in relations],
        [pairs[row] for row in split.training],
        targets.take(split.training, columns),
        settings,
        seed,
        share_of(progress, 0.02, 0.95),
    )

    progress(0.95, "Validating")
    held_out, truth = [pairs[row] for row in split.validation], targets.take(split.validation)
    search_bias_weights(model, held_out, targets.take(split.validation, columns))
    others = np.setdiff1d(np.arange(len(pairs)), split.validation)
    others = others[worth_learning(targets.classes[others])]
    suggester.learn(vectors[others], targets.take(others))
    log_probabilities = model.log_probabilities(held_out)

    def blended(weight: float) -> Floats:
        return suggester.probabilities(vectors[split.validation], FewShotOpinion(log_probabilities, columns, weight))

    def cost(weight: float) -> float:
        # A few labels barely move the usual weight, but a run that failed is found out by them.
        misfit = -np.log((blended(weight) * truth.true).sum(axis=1) + 1e-3).sum()
        return float(misfit + ((weight - _USUAL_WEIGHT) / _WEIGHT_DEVIATION) ** 2 / 2)

    weight = min((step / 10 for step in range(10)), key=cost)
    return Retrained(model, relations, weight, len(split.training), len(held_out))
