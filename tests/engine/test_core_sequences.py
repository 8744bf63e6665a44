"""Each relation on sequences, in each binding mode, against its rows written out."""

import random
from itertools import product

import numpy as np
import pytest
from reference import naive_prover
from reference.naive_prover import Var
from reference.random_programs import distance, read_answers

from proppr_parse.engine.facts import Table
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.sequences import Sequences, item_values
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.logic import relations as rel
from proppr_parse.logic.loader import parse_program
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_ITEM, MISSING

# Each sequence's values, the anchor's first. None is a missing value.
TEXTS = [["top", "a", "b", None, "a", "b", "b"], ["top"], [None, "b"], ["a", "a", "c", "a"]]
VALUE = [value for text in TEXTS for value in text]
HOME = [number for number, text in enumerate(TEXTS) for _ in text]
PLACE = [place for text in TEXTS for place in range(len(text))]
ITEMS = range(len(VALUE))
WORDS = ["a", "b", "c", "top"]
NUMBERS = range(-3, 8)
# The first of a pair is never an anchor.
PAIRS = [(a, b) for a in ITEMS for b in ITEMS if HOME[a] == HOME[b] and PLACE[a]]


def item(number):
    return f"<item {number}>"


def between(a, b):
    return range(min(a, b) + 1, max(a, b)) if PLACE[b] else []


def value_at(a, offset):
    place, text = PLACE[a] + offset, TEXTS[HOME[a]]
    if not PLACE[a]:
        return VALUE[a]
    return "<start>" if place < 1 else "<end>" if place >= len(text) else text[place]


def gap(relation, arity):
    def value(a, b):
        radius = len(relation.values) // 2
        return relation.values[radius + max(-radius, min(radius, b - a))] if PLACE[b] else relation.to_anchor

    return relation, [(item(a), item(b), value(a, b))[:arity] for a, b in PAIRS if value(a, b)], 2, None


def nearest(step):
    rows = {}
    for a, b in PAIRS[::-step]:
        if PLACE[b] and (b - a) * step > 0:
            rows[a, VALUE[b]] = (item(a), VALUE[b], item(b))
    return rel.Nearest(1, step), list(rows.values()), 1, 1


# A relation, its rows, how many leading items range over the query's sequence, and what must be given.
RELATIONS = {
    "column": (rel.Column(1), [(item(a), VALUE[a]) for a in ITEMS], 1, None),
    "column at": (rel.ColumnAt(1), [(item(a), str(n), value_at(a, n)) for a in ITEMS for n in NUMBERS], 1, 1),
    "next": gap(rel.Gap((None, None, None, "y", None)), 2),
    "adjacent": gap(rel.Gap((None, "y", None, "y", None)), 2),
    "itself": gap(rel.Gap((None, "y", None)), 2),
    "anchor": gap(rel.Gap((None,), "y"), 2),
    "onwards": gap(rel.Gap((None, None, "y")), 2),
    "side": gap(rel.Gap(("left", None, "right"), "top"), 3),
    "distance": gap(rel.Gap(("far", "-1", "0", "1", "far")), 3),
    "within": (
        rel.Within(),
        [(item(a), item(b), str(n)) for a, b in PAIRS for n in NUMBERS if PLACE[b] and 0 < abs(a - b) <= n],
        2,
        2,
    ),
    "between": (
        rel.Between(),
        [(item(a), item(b), item(x)) for a, b in PAIRS for x in between(a, b)],
        2,
        None,
    ),
    "value between": (
        rel.Between(1),
        [
            (item(a), item(b), word)
            for a, b in PAIRS
            for word in WORDS
            if word in [VALUE[x] for x in between(a, b)]
        ],
        2,
        None,
    ),
    "count": (
        rel.CountBetween(1, 1),
        [
            (item(a), item(b), word, str(min(1, [VALUE[x] for x in between(a, b)].count(word))))
            for a, b in PAIRS
            for word in [*WORDS, "0", "1"]
        ],
        2,
        2,
    ),
    "nearest after": nearest(1),
    "nearest before": nearest(-1),
}


def encode(prover, text):
    if isinstance(text, Var) or text is None:
        return MISSING
    return FIRST_ITEM + int(text[6:-1]) if text.startswith("<item ") else prover.symbols[text]


def sequences_for(prover):
    sequences = Sequences([len(text) - 1 for text in TEXTS], 2)
    sequences.column(1)[:] = [encode(prover, value) for value in VALUE]
    return sequences


def ask(prover, queries, sequences, weights):
    pattern = tuple(arg.number if isinstance(arg, Var) else None for arg in queries[0])
    args = np.array([[encode(prover, arg) for arg in query] for query in queries])
    return read_answers(prover, prover.answer(prover.queries("q", pattern, args), weights, sequences))


def modes(arity):
    """Every choice of given arguments (None), and of free ones that may be the same variable."""
    found = {}
    for mode in product([None, 0, 1, 2, 3], repeat=arity):
        variables = list(dict.fromkeys(n for n in mode if n is not None))
        found[tuple(n if n is None else Var(variables.index(n)) for n in mode)] = True
    return list(found)


@pytest.mark.parametrize("name", RELATIONS)
def test_a_relation_has_just_its_rows_in_every_mode(name):
    relation, rows, leading, needed = RELATIONS[name]
    rows, rng = [row for row in rows if None not in row], random.Random(0)
    arity = len(rows[0])
    args = ",".join("ABCD"[:arity])
    # The goal leads an edge, follows in one, is negated, and is a generator. S only sets the sequence.
    rules = f"q({args},S) :- r({args}). q({args},S) :- pass, r({args}) {{f({args}) : r({args})}}. pass."
    negation = f"q({args},S) :- not r({args}) {{none}}."
    function, answered = EdgeFunction(), 0
    for mode in modes(arity):
        if needed is not None and mode[needed] is not None:
            continue
        program = parse_program(rules if any(mode) else rules + negation)
        prover = Prover(program, built_in={Signature("r", arity): relation})
        strays = ["a", "1", *map(item, ITEMS)]
        queries = []
        for row in rng.choices(rows, k=24):
            column = [rng.choice(rows)[at] for at in range(arity)]
            stray = [rng.choice(strays[:2] if at == needed else strays) for at in range(arity)]
            given = [rng.choices(choices, [6, 2, 1])[0] for choices in zip(row, column, stray, strict=True)]
            queries.append((*(mode[at] or given[at] for at in range(arity)), item(rng.choice(ITEMS))))
        scores, problems = ask(prover, queries, sequences_for(prover), Weights())
        assert not problems
        for query, found in zip(queries, scores, strict=True):
            own = {item(n) for n in ITEMS if HOME[n] == HOME[int(query[-1][6:-1])]}
            visible = [row for row in rows if row[0] in own] if all(mode[:leading]) else rows
            facts = {("r", arity): [(row, 1.0, rel.SEQUENCE_SOURCE) for row in visible]}
            expected = naive_prover.ground(program, facts, "q", query).scores({}, function, 0.1)
            assert distance(found, expected) < 1e-12, query
            answered += bool(found)
    assert answered > 25


@pytest.mark.parametrize("name", [name for name in RELATIONS if RELATIONS[name][3] is not None])
def test_an_argument_that_must_be_given_is_named(name):
    relation, rows, _, needed = RELATIONS[name]
    goal = f"r({','.join('ABCD'[: len(rows[0])])})"
    prover = Prover(parse_program(f"q(S) :- {goal}."), built_in={Signature("r", len(rows[0])): relation})
    _, problems = ask(prover, [(item(1),)], sequences_for(prover), Weights())
    assert str(problems[0].error) == f"<rules>:1:9: {'ABCD'[needed]} has no value yet when {goal} is reached"


LINK = Signature("link", 2)


@pytest.mark.parametrize("weighted", [False, True])
def test_each_batch_brings_its_own_tables(weighted):
    program = parse_program("q(A,C) :- link(A,B), link(C,B) {f#(B,W) : link#(A,B,W)}.")
    prover = Prover(program, built_in={LINK: rel.Stored(weighted=weighted)})
    for seed, count in enumerate([30, 0, 12]):
        rng = random.Random(seed)
        links = rng.sample(PAIRS, count)
        weights = [rng.choice([0.5, 2.0]) if weighted else 1.0 for _ in links]
        sequences = sequences_for(prover)
        rows = item_values(np.array(links, int).reshape(count, 2))
        sequences.tables = {LINK: Table(rows, np.array(weights) if weighted else None)}
        entries = zip(links, weights, strict=True)
        facts = {LINK: [((item(a), item(b)), weight, rel.SEQUENCE_SOURCE) for (a, b), weight in entries]}
        queries = [(item(n), Var(0)) for n in ITEMS]
        scores, _ = ask(prover, queries, sequences, Weights())
        assert any(scores) == bool(count)
        for query, found in zip(queries, scores, strict=True):
            expected = naive_prover.ground(program, facts, "q", query).scores({}, EdgeFunction(), 0.1)
            assert distance(found, expected) < 1e-12


@pytest.mark.parametrize("tables", [{}, {LINK: Table(np.zeros((1, 2), np.int32))}])
def test_a_table_unlike_its_declaration_is_refused(tables):
    prover = Prover(parse_program("q(A,B) :- link(A,B)."), built_in={LINK: rel.Stored(weighted=True)})
    sequences = sequences_for(prover)
    sequences.tables = tables
    with pytest.raises(ValueError, match="no table for link/2 of the kind that was declared"):
        ask(prover, [(item(1), Var(0))], sequences, Weights())


def test_an_item_outside_the_sequences_is_refused():
    prover = Prover(parse_program("q(A)."))
    with pytest.raises(ValueError, match="an item that is not in the sequences"):
        ask(prover, [(item(len(ITEMS)),)], sequences_for(prover), Weights())
