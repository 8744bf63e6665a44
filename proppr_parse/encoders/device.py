"""Where PyTorch runs, in what precision, and where its random numbers come from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def sent_to(device: torch.device, tensor: torch.Tensor) -> torch.Tensor:
    """A plain copy to a GPU would first wait for all the work that is queued there."""
    return tensor.to(device, non_blocking=tensor.is_cpu)


def has_bfloat16(device: torch.device) -> bool:
    """Only hardware counts: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return cpu_has("avx512_bf16")


def cpu_has(instructions: str) -> bool:
    if not hasattr(torch.cpu, "get_capabilities"):  # older releases cannot tell
        return False
    return bool(torch.cpu.get_capabilities().get(instructions))


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """The caller's own random numbers go on afterwards as if nothing had been drawn."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
