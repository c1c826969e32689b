"""Where the models run, and in what precision."""

import torch


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_gpu() -> bool:
    return best_device().type != "cpu"


def fast_precision(device: torch.device) -> torch.dtype:
    """Emulated bfloat16 is slower than float32, so only native support counts."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    precision = fast_precision(device)
    return torch.autocast(device.type, precision, enabled=precision != torch.float32)


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has a class for it. MPS and the processor raise a plain RuntimeError.
    words = ("out of memory", "allocate memory")
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(some in str(error) for some in words)
