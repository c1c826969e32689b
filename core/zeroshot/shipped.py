"""The base that comes with Relmark."""

import hashlib
from functools import cache
from pathlib import Path

from core.zeroshot.model import Ufsc

SHIPPED_BASE = Path(__file__).parent / "base"


@cache
def shipped_base() -> Ufsc:
    return Ufsc.load(SHIPPED_BASE)


@cache
def base_digest() -> str:
    """Vectors are only good for the weights that made them, and are stored under this."""
    return hashlib.sha256((SHIPPED_BASE / "weights.safetensors").read_bytes()).hexdigest()[:12]
