"""Running a network over many rows, in batches that fit the device."""

from collections.abc import Callable, Sequence

import torch

from core.device import is_out_of_memory

# A processor is fastest while a batch stays in its cache.
_CPU_TOKENS = 2048
_GPU_TOKENS = 32_768
# Training batches are few and mixed in length, so smaller ones save more padding than they cost.
_CPU_TRAINING_TOKENS = 640


def in_batches[Result](
    lengths: Sequence[int], device: torch.device, run: Callable[[list[int]], Result]
) -> list[tuple[list[int], Result]]:
    """Rows of like length share a batch, which saves on padding. Batches shrink when memory runs out."""
    on_processor = _CPU_TRAINING_TOKENS if torch.is_grad_enabled() else _CPU_TOKENS
    tokens = on_processor if device.type == "cpu" else _GPU_TOKENS
    order, start, results = sorted(range(len(lengths)), key=lengths.__getitem__), 0, []
    while start < len(order):
        stop = start + 1
        while stop < len(order) and (stop + 1 - start) * lengths[order[stop]] <= tokens:
            stop += 1
        try:
            results.append((order[start:stop], run(order[start:stop])))
            start = stop
        except RuntimeError as error:
            if stop - start == 1 or not is_out_of_memory(error):
                raise
            tokens = (stop - start) * lengths[order[stop - 1]] // 2
    return results
