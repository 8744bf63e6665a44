"""Each kernel of the small networks against a plain statement of what it computes."""

import numba
import numpy as np
import pytest

from proppr_parse.distilled import lstm, product, tiles
from proppr_parse.distilled.packed import LARGEST, PackedArrays, pack
from proppr_parse.distilled.readout import ROLE_WIDTH, ROLES, read_out, readout_shapes, zones_of


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("unit", tiles._UNITS, ids=lambda unit: unit.feature or "portable")
def test_products_are_exact_on_each_vector_unit(random, unit, monkeypatch):
    machine = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
    if unit.feature not in " ".join(machine):
        pytest.skip("this processor lacks it")
    monkeypatch.setattr(tiles, "_UNITS", [unit])
    monkeypatch.setattr(product, "multiply", numba.njit(product.multiply.py_func))
    for count, width, outputs in (0, 2, 1), (1, 6, 64), (9, 384, 131):
        rows = random.integers(-128, 128, (count, width))
        matrices = random.integers(-128, 128, (2, outputs, width), np.int8)
        scales = random.random(outputs, np.float32)
        found = product.Product([(matrix, scales) for matrix in matrices]).of(rows)
        expected = (rows @ matrices.swapaxes(1, 2)).astype(np.float32) * (scales / LARGEST)
        np.testing.assert_array_equal(found, expected)


def plain_direction(weights, name, rows, size):
    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    given = weights.floats(f"lstm.weight_ih_{name}", (4 * size, rows.shape[1]))
    recurrent = weights.floats(f"lstm.weight_hh_{name}", (4 * size, size))
    bias = sum(weights.floats(f"lstm.bias_{part}_{name}", (4 * size,)) for part in ("ih", "hh"))
    hidden, cell = np.zeros((2, size))
    for row in rows:
        entering, kept, new, shown = np.split((given @ row + recurrent @ hidden) / LARGEST + bias, 4)
        cell = sigmoid(kept) * cell + sigmoid(entering) * np.tanh(new)
        yield (hidden := np.rint(sigmoid(shown) * np.tanh(cell) * LARGEST))


def test_the_bilstm(random, monkeypatch):
    monkeypatch.setattr(lstm, "_ROWS_AT_ONCE", 30)
    width, size, sizes = 10, 18, np.array([3, 1, 21, 0, 7, 7, 2, 12, 5])
    shapes = {"weight_ih": (4 * size, width), "weight_hh": (4 * size, size)}
    shapes |= dict.fromkeys(("bias_ih", "bias_hh"), (4 * size,))
    weights = PackedArrays()
    weights.packed = pack(
        {
            f"lstm.{name}_l0{side}": random.normal(0, 2 if name == "weight_ih" else 0.2, shape).astype("f")
            for name, shape in shapes.items()
            for side in ("", "_reverse")
        }
    )
    states = random.integers(-127, 128, (sizes.sum(), width))
    expected = [
        [*forward, *backward]
        for rows in np.split(states, np.cumsum(sizes)[:-1])
        for forward, backward in zip(
            plain_direction(weights, "l0", rows, size),
            [*plain_direction(weights, "l0_reverse", rows[::-1], size)][::-1],
            strict=True,
        )
    ]
    errors = np.abs(lstm.ArrayBiLstm(weights, width, size, 1).run(states, sizes) - expected)
    assert errors.max() <= 1  # a half may be rounded the other way
    assert errors.mean() < 0.02


@pytest.mark.parametrize("words", [0, 1, 6, 300])
def test_the_readout(random, words):
    def softmax(scores):
        return np.exp(scores / 1.5) / np.exp(scores / 1.5).sum()

    weights = {
        name: random.normal(0, 0.1, shape).astype("f") for name, shape in readout_shapes(2, 2, 3).items()
    }
    roles = random.normal(size=(words + 1, ROLES * ROLE_WIDTH + 2)).astype("f")
    arcs, labels, tags = read_out([roles], weights, "AB")
    assert tags == ["AB"[int(row[-1] > row[-2])] for row in roles[1:]]
    dependent, head, label_dependent, label_head = np.split(roles[:, :-2].astype(float), ROLES, axis=1)
    for word in range(1, words + 1, 5):
        zones = zones_of(word, np.arange(words + 1))
        wanted = weights["arc.weight"] @ np.tanh(dependent[word]) + weights["arc.bias"]
        scores = np.tanh(head) @ wanted + weights["arc_zones"][zones]
        scores[word] = -np.inf
        own = slice(*arcs.starts[word - 1 : word + 1])
        assert arcs.heads[own].tolist() == np.flatnonzero(softmax(scores) >= 1e-3).tolist()
        np.testing.assert_allclose(arcs.scores[own], softmax(scores)[arcs.heads[own]], rtol=1e-3)
        for at, found in zip(arcs.heads[own], labels[own], strict=True):
            hidden = np.maximum(label_dependent[word] + label_head[at] + weights["label_zones"][zones[at]], 0)
            expected = softmax(weights["label.weight"] @ hidden + weights["label.bias"])
            np.testing.assert_allclose(found, expected, rtol=1e-3)
