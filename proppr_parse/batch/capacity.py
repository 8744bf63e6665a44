"""How many workers that each hold a neural network fit on this machine."""

from __future__ import annotations

import os
import shutil

_BYTES_OF_LIBRARIES = 1_000_000_000
_COPIES_WHILE_LOADING = 5


def torch_workers(model_bytes: int) -> int:
    """One where there is a GPU, since each would claim memory on it."""
    if shutil.which("nvidia-smi") or not hasattr(os, "sysconf"):
        return 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(memory // (_BYTES_OF_LIBRARIES + _COPIES_WHILE_LOADING * model_bytes), 1)
