import numpy as np

from proppr_parse.engine.feature_memory import FeatureMemory
from proppr_parse.engine.hashing import row_keys

KEYS = row_keys(np.arange(300)[:, None])


def test_a_full_memory_keeps_the_most_important():
    memory = FeatureMemory(100, name_width=1)
    order = np.random.default_rng(0).permutation(300)
    for part in np.split(order, 10):
        memory.add(KEYS[part], part[:, None].astype("f"), np.ones((30, 1), "f"), part[:, None])
        assert len(memory) <= 100
    rows = memory.find(KEYS)
    held = np.flatnonzero(rows >= 0)
    assert set(range(230, 300)) <= set(held) and len(held) == len(memory)
    assert memory.values[rows[held], 0].tolist() == memory.names[rows[held], 0].tolist() == held.tolist()


def test_admitted_keys_always_have_rows_and_new_ones_start_at_zero():
    memory, known = FeatureMemory(100, columns=2), {}
    for part in np.random.default_rng(0).integers(300, size=(20, 60)):
        was_held = memory.find(KEYS[part]) >= 0
        memory.admit(KEYS[part])
        rows = memory.find(KEYS[part])
        assert (rows >= 0).all()
        assert memory.values[rows, 1].tolist() == [
            known[n] if held else 0 for n, held in zip(part, was_held, strict=True)
        ]
        memory.values[rows, 1] = memory.squares[rows, 1] = part + 1
        known |= dict(zip(part, part + 1, strict=True))
