"""The one training loop."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from math import ceil, isfinite
from typing import Protocol, Self

import torch
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from core.device import fast_precision, is_out_of_memory
from core.errors import RelmarkError
from core.progress import Progress


class Rows(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> Self: ...


def optimise[Batch: Rows](
    model: nn.Module,
    learning_rates: Sequence[tuple[Iterable[nn.Parameter], float]],
    batches: Iterable[Batch],
    loss_of: Callable[[Batch], Tensor],
    *,
    steps: int,
    warmup: float,
    progress: Progress,
) -> None:
    """AdamW with a linear warm-up and decay. Leaves the model in evaluation mode.

    When memory runs out, batches are taken in smaller parts, whose gradients add up.
    """
    groups = [{"params": [p for p in group if p.requires_grad], "lr": rate} for group, rate in learning_rates]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(warmup * steps), steps)
    device = next(model.parameters()).device
    scaler = torch.GradScaler(device.type, enabled=fast_precision(device) == torch.float16)
    parts = 1

    def gradients(batch: Batch) -> float:
        # Freed gradients would be allocated anew at each step, and fresh pages are slow.
        model.zero_grad(set_to_none=False)
        size, total = ceil(len(batch) / parts), 0.0
        for part in (batch[start : start + size] for start in range(0, len(batch), size)):
            # Autocast keeps its 16-bit copies of the weights until the outermost block ends.
            with torch.autocast("cpu", enabled=False):
                loss = loss_of(part) * len(part) / len(batch)
            scaler.scale(loss).backward()
            total += loss.item()
        return total

    for step, batch in enumerate(islice(batches, steps), 1):
        model.train()
        loss = None
        while loss is None:
            try:
                loss = gradients(batch)
            except RuntimeError as error:
                if parts >= len(batch) or not is_out_of_memory(error):
                    raise
                parts *= 2
        if not isfinite(loss):
            raise RelmarkError(f"Training diverged at step {step}.")
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimiser)
        scaler.update()
        schedule.step()
        progress(step / steps, "Training", loss)
    model.zero_grad()
    model.eval()
