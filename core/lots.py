"""Drawing lots that come out the same in every process and on every day."""

from hashlib import blake2b


def lot(purpose: str, key: object) -> float:
    """A number in [0, 1). Lots for different purposes are independent."""
    return int.from_bytes(blake2b(f"{purpose}/{key}".encode(), digest_size=6).digest()) / 2**48


AUDIT_SHARE = 0.08


def is_audit(text: str) -> bool:
    """Audit sentences are served at random and never trained on, so they can tell how good the models are."""
    return lot("audit", text) < AUDIT_SHARE
