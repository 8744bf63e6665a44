"""The kernels that print, against plain Python."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.engine.formats.printing import Speller, Texts
from proppr_parse.engine.formats.solutions import format_solutions
from proppr_parse.engine.weights import encode_names
from proppr_parse.logic.values import Symbols, encode_weight, format_atom

constants = st.text("ab好, (", max_size=40) | st.integers(-(10**9), 10**9).map(str)
scores = st.sampled_from([1.0, 0.5, 0.001, 1e-4, 0.99999999999]) | st.floats(1e-250, 1).map(
    lambda x: float(f"{x:.9e}")
)


@given(st.lists(st.lists(constants, min_size=1, max_size=4).map(tuple), max_size=6))
def test_goals_are_spelt_as_python_spells_them(names):
    symbols = Symbols()
    speller = Speller(symbols)
    for known in (names[:2], names):
        assert speller.spell(encode_names(known, symbols)).strings() == list(map(format_atom, known))


def test_weights_and_line_breaks_are_spelt_on_one_line():
    symbols = Symbols(["p", "a\nb"])
    assert Speller(symbols).spell(np.array([[2, 0, 1]])).strings() == ["p(a\\nb)"]
    assert Speller(symbols).spell(np.array([[2, 0, encode_weight(0.25)]])).strings() == ["p(0.25)"]


@given(st.lists(st.dictionaries(st.text("abc好", min_size=1), scores, max_size=60), min_size=1, max_size=4))
def test_solutions_are_ranked_with_shared_ranks_and_alphabetical_ties(queries):
    starts = np.cumsum([0, *map(len, queries)])
    goals = Texts.of([goal for answers in queries for goal in answers])
    values = np.array([score for answers in queries for score in answers.values()], float)
    written = format_solutions(9, Texts.of(["q"] * len(queries)), starts, goals, values).tobytes().decode()
    expected = []
    for number, answers in enumerate(queries, 9):
        expected.append((f"# proved {number}", "q.", "0 msec"))
        ranked = sorted((-float(f"{score:.9e}"), goal) for goal, score in answers.items())
        expected += [
            (str(1 + sum(other < key for other, _ in ranked)), -key, f"{goal}.") for key, goal in ranked
        ]
    rows = [line.split("\t") for line in written.splitlines()]
    assert [(a, b if a[0] == "#" else float(b), c) for a, b, c in rows] == expected


@pytest.mark.parametrize(
    ("score", "text"), [(1, "1.0"), (0.25, "0.25"), (0.00125, "0.00125"), (1e-5, "1.0E-5"), (1e-320, "0.0")]
)
def test_scores_look_as_in_java(score, text):
    written = format_solutions(
        1, Texts.of(["q"]), np.array([0, 1]), Texts.of(["q"]), np.array([score], float)
    )
    assert written.tobytes().decode().splitlines()[1] == f"1\t{text}\tq."
