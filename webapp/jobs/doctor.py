"""Checks of an installation. Each does the real thing, in small."""

import shutil
from collections.abc import Callable
from pathlib import Path

import faiss
import numpy as np
import torch

from core.corpus import Entity, Passage
from core.device import best_device, fast_precision, has_gpu
from core.encoder import Encoder
from core.errors import RelmarkError
from core.profiles import SHIPPED_BASES, for_hardware
from core.zeroshot.index import inner_product_index
from core.zeroshot.loading import load_base
from core.zeroshot.vectors import encode
from db import projects, relations
from webapp.home import Home
from webapp.jobs import models
from webapp.jobs.train import few_shot_settings

_MIN_FREE_BYTES = 1 << 30


def _device() -> str:
    device = best_device()
    (torch.ones(2, 2, device=device) @ torch.ones(2, 2, device=device)).cpu()
    return f"{device.type}, {str(fast_precision(device)).removeprefix('torch.')}, torch {torch.__version__}"


def _faiss() -> str:
    vectors = np.eye(4, dtype=np.float32)
    if inner_product_index(vectors).search(vectors, 1)[1].ravel().tolist() != [0, 1, 2, 3]:
        raise RelmarkError("A search gave the wrong result. Install only one of faiss-cpu and faiss-gpu.")
    return (
        f"{faiss.__version__}, on {faiss.get_num_gpus()} GPUs" if faiss.get_num_gpus() else f"{faiss.__version__}, CPU"
    )


def _models() -> str:
    folder = SHIPPED_BASES / for_hardware(has_gpu())
    base, few_shot = load_base(folder), few_shot_settings(folder).encoder
    encode(base, list(Passage("Ada founded Acme.", (Entity(0, 3), Entity(12, 16))).pairs()))
    Encoder(few_shot)
    return f"{base.settings.encoder.name} and {few_shot.name} load"


def _disk(home_path: Path) -> str:
    free = shutil.disk_usage(next(path for path in (home_path, *home_path.resolve().parents) if path.exists())).free
    if free < _MIN_FREE_BYTES:
        raise RelmarkError(f"Only {free >> 20} MB are free for {home_path}.")
    return f"{free >> 30} GB free for {home_path}"


def _database(home: Home) -> str:
    if faults := home.db.faults():
        raise RelmarkError("; ".join(faults[:3]))
    return "sound"


def _trained_models(home: Home) -> str:
    with home.db.read() as connection:
        trained = [(p, relations.offered(connection, p.id)) for p in projects.every(connection) if p.live_run_id]
    for project, offered in trained:
        models.live_few_shot(home, project, offered)
    return f"{len(trained)} in use"


def checks(home_path: Path, open_home: Callable[[], Home]) -> dict[str, Callable[[], str]]:
    return {
        "device": _device,
        "FAISS": _faiss,
        "models": _models,
        "disk": lambda: _disk(home_path),
        "database": lambda: _database(open_home()),
        "trained models": lambda: _trained_models(open_home()),
    }
