"""Training a base (section 3.5)."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random

import torch
from torch import Tensor

from core.device import best_device
from core.progress import Progress, silent
from core.training import optimise
from core.zeroshot import losses
from core.zeroshot.batches import Batch, BatchDrawer
from core.zeroshot.model import Ufsc, directed, joined
from core.zeroshot.settings import Settings
from core.zeroshot.sources import Topic

_STEPS_BETWEEN_RETRIEVALS = 200


def train_base(
    topics: Sequence[Topic],
    settings: Settings,
    seed: int,
    progress: Progress = silent,
    checkpoint: Callable[[Ufsc], None] | None = None,
) -> Ufsc:
    torch.manual_seed(seed)
    model = Ufsc(settings).to(best_device())
    tuned = list(model.encoder.tune_above(settings.frozen_share).parameters())
    pretrained = [weight.detach().clone() for weight in tuned]
    # Learning the markers would take the gradient through the frozen layers too.
    model.markers.requires_grad_(not settings.frozen_share)
    drawer = BatchDrawer(topics, settings, Random(seed))

    def batches() -> Iterator[Batch]:
        for round_number in count():
            if checkpoint and round_number:
                checkpoint(model)
            with torch.no_grad():
                parts = model.eval().relations([topic.wordings[0] for topic in topics])
            vectors = joined(parts, settings.entity_weight)
            aggregation = vectors @ vectors.T
            for _ in range(_STEPS_BETWEEN_RETRIEVALS):
                yield drawer.draw(aggregation)

    heads = [weight for name, weight in model.named_parameters() if not name.startswith("encoder.")]
    optimise(
        model,
        [(tuned, settings.learning_rate), (heads, settings.head_learning_rate)],
        batches(),
        lambda batch: batch_loss(model, batch),
        steps=settings.steps,
        warmup=settings.warmup,
        progress=progress,
    )
    for weight, start in zip(tuned, pretrained, strict=True):
        weight.data.lerp_(start, 1 - settings.kept_change)
    return model


def batch_loss(model: Ufsc, batch: Batch) -> Tensor:
    """The paper takes a step for each loss in turn; one step on their sum costs a third as much."""
    settings = model.settings
    states, described = model.pairs(batch.pairs), model.relations(batch.relations)
    both_ways = directed(states.parts)
    descriptions = joined(described, settings.entity_weight)
    scores = (joined(both_ways, settings.entity_weight) @ descriptions.T).flatten(1)  # eq. 10
    true, wrong = (mask.flatten(1).to(scores.device) for mask in (batch.true, batch.wrong))
    loss = settings.softmax_weight * losses.softmax_loss(settings.scale * scores, states.unrelated, true, wrong)
    loss = loss + settings.homogenisation_weight * losses.homogenisation_loss(
        descriptions @ descriptions.T, settings.aggregation_margin
    )
    if true.any():
        pair, direction, relation = batch.true.nonzero().unbind(1)
        similarity = losses.similarity_loss(both_ways[pair, direction, 0], described[relation, 0])
        margin = losses.margin_loss(scores, true, wrong, settings.interval)
        loss = loss + settings.similarity_weight * similarity + settings.margin_weight * margin
    return loss
