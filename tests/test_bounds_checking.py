"""Shows that `tools/test-bounds` does what it says."""

import os

import numpy as np
import pytest

from proppr_parse.engine.hashing import row_keys


@pytest.mark.skipif(os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="tools/test-bounds runs this")
def test_a_real_kernel_refuses_to_read_past_a_row():
    with pytest.raises(IndexError):
        row_keys(np.zeros((2, 2), np.int32), lengths=np.array([3, 1]))
