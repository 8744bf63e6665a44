"""Leaving without waiting for standard output."""

from __future__ import annotations

import os
import sys
from contextlib import suppress


def discard_pending_output() -> None:
    """Python flushes on its way out, which would hang on a stalled pipe and complain on a full disk."""
    with suppress(OSError, ValueError):  # a stand-in for standard output may have no descriptor
        descriptor = sys.stdout.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
