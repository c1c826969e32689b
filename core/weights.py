"""Trained weights on disk: only what training changed, at a byte a weight."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from core.errors import RelmarkError

_PRETRAINED = "encoder."


def save_delta(model: nn.Module, start: nn.Module, path: Path) -> None:
    """Store the encoder's change from `start`, scaled row by row, and all other weights whole."""
    before = start.state_dict()
    stored = {}
    for name, weight in model.state_dict().items():
        if not name.startswith(_PRETRAINED):
            stored[name] = weight.cpu().half()
        elif ".pooler." not in name and (change := weight.cpu() - before[name].cpu()).any():
            scale = change.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / 127
            stored[name] = (change / scale).round().to(torch.int8)
            stored[f"{name}.scale"] = scale
    # Written by Python, so that a full disk is an OSError.
    path.write_bytes(save(stored))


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
            weight.add_((stored[name] * stored[f"{name}.scale"]).to(weight.device))
