"""Trained weights on disk: only what training changed, at a byte a weight."""

from functools import reduce
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from core.errors import RelmarkError

_PRETRAINED = "encoder."


def save_delta(model: nn.Module, start: nn.Module, path: Path, rank: int | None = None) -> None:
    """Store the encoder's change from `start`, scaled row by row, and all other weights whole."""
    before = start.state_dict()
    stored = {}
    for name, weight in model.state_dict().items():
        if not name.startswith(_PRETRAINED):
            stored[name] = weight.cpu().half()
        elif ".pooler." not in name and (change := weight.cpu() - before[name].cpu()).any():
            if rank and change.dim() == 2:
                left, strengths, right = torch.linalg.svd(change, full_matrices=False)
                stored |= _in_bytes(f"{name}.right", right[:rank].contiguous())
                change = (left * strengths)[:, :rank].contiguous()
            stored |= _in_bytes(name, change)
    # Written by Python, so that a full disk is an OSError.
    path.write_bytes(save(stored))


def _in_bytes(name: str, values: torch.Tensor) -> dict[str, torch.Tensor]:
    scale = values.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / 127
    return {name: (values / scale).round().to(torch.int8), f"{name}.scale": scale}


def read_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise RelmarkError(f"The weights in {path} are missing or damaged.") from error


def apply_delta(model: nn.Module, path: Path) -> None:
    stored = read_tensors(path)
    for name, weight in model.state_dict().items():
        if not name.startswith(_PRETRAINED):
            weight.copy_(stored[name])
        elif name in stored:
            factors = (stored[key] * stored[f"{key}.scale"] for key in (name, f"{name}.right") if key in stored)
            weight.add_(reduce(torch.matmul, factors).to(weight.device))
