"""The one training loop."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TypeVar

import torch
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from core.errors import RelmarkError
from core.progress import Progress

Batch = TypeVar("Batch")


def optimise(
    model: nn.Module,
    learning_rates: Sequence[tuple[Iterable[nn.Parameter], float]],
    batches: Iterable[Batch],
    loss_of: Callable[[Batch], Tensor],
    *,
    steps: int,
    warmup: float,
    progress: Progress,
) -> None:
    """AdamW with a linear warm-up and decay. Leaves the model in evaluation mode."""
    groups = [{"params": [p for p in group if p.requires_grad], "lr": rate} for group, rate in learning_rates]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(warmup * steps), steps)
    for step, batch in enumerate(islice(batches, steps), 1):
        model.train()
        # Autocast keeps its bfloat16 copies of the weights until the outermost block ends.
        with torch.autocast("cpu", enabled=False):
            loss = loss_of(batch)
        if not loss.isfinite():
            raise RelmarkError(f"Training diverged at step {step}.")
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        model.zero_grad()
        progress(step / steps, "Training", loss.item())
    model.eval()
