"""Bases, loaded once a process."""

from functools import lru_cache
from pathlib import Path

from core.zeroshot.model import Ufsc


@lru_cache(maxsize=4)
def load_base(folder: Path) -> Ufsc:
    return Ufsc.load(folder)
