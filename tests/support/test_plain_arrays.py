from typing import NamedTuple

import numpy as np

from proppr_parse.support.inlining import plainly_indexed
from proppr_parse.support.jit import inline, kernel


@plainly_indexed
class Arrays(NamedTuple):
    row: np.ndarray
    table: np.ndarray


@inline
def shuffle(arrays):
    tail, column = arrays.row[-2:], arrays.table[:, 1]
    arrays.table[1, 2] = tail[1] + column[1]
    arrays.table[0][0] = arrays.row[np.uint32(2)]
    column[0] = len(tail)
    return arrays.row[0]


@kernel
def compiled_shuffle(arrays):
    return shuffle(arrays)


def test_elements_rows_columns_and_slices_are_those_of_numpy():
    ours, theirs = (Arrays(np.arange(3, 8), np.arange(6.0).reshape(2, 3)) for _ in range(2))
    assert compiled_shuffle(ours) == shuffle(theirs) == 3
    assert ours.table.tolist() == theirs.table.tolist() == [[5, 2, 2], [3, 4, 11]]
