"""Random patterns on random trees, against a scan that tries every value for every variable."""

import random
from itertools import product

import pytest

from proppr_parse.query.api import search
from proppr_parse.trees.sentence import Sentence, Token

WORDS, TAGS = ("我", "吃", "饭", "12", "OK"), ("NOUN", "VERB", "ADJ")
LABELS = ("nsubj", "nsubj:pass", "obj", "conj")
RULES = """
joined(A, B) :- joined(A, Middle), joined(Middle, B).
joined(A, B) :- dep(A, B, conj) ; dep(B, A, conj).
odd(A, B) :- head(A, B) ; even(Middle, B), head(A, Middle).
even(A, B) :- odd(A, Middle), head(Middle, B).
leaf(T) :- not head(_, T).
differ(A, B) :- A != B.
child(Head, Label, Dependent) :- dep(Dependent, Head, Label).
"""


def random_tree(rng, name):
    order = rng.sample(range(1, (size := rng.randint(1, 6)) + 1), size)
    heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
    tokens = [
        Token(rng.choice(WORDS), head=heads[word], upos=rng.choice(TAGS), deprel=rng.choice(LABELS))
        for word in range(1, size + 1)
    ]
    for token in tokens:
        token.confidence = rng.choice([None, 0.25, 0.5, 0.9])
    return Sentence(tokens, id=name)


def above(tree, word):
    return [tree[word].head, *above(tree, tree[word].head)] if word else []


def has_label(tree, word, head, label):
    return word and tree[word].head == head and label in (tree[word].deprel, tree[word].deprel.split(":")[0])


def joined(tree, start):
    reached = set()
    for _ in tree:
        for a, b in product([start, *reached], [0, *tree]):
            if has_label(tree, a, b, "conj") or has_label(tree, b, a, "conj"):
                reached.add(b)
    return reached


def random_test(rng, names, depth):
    """A goal, and whether it holds in a tree, given the token of each variable. The root is 0."""
    a, b, c = (rng.choice(names) for _ in range(3))
    word, tag, label, own = rng.choice(WORDS), rng.choice(TAGS), rng.choice(LABELS), f"_{rng.getrandbits(30)}"
    if depth and rng.random() < 0.35:
        (one, first), (two, second) = (random_test(rng, names, depth - 1) for _ in range(2))
        return rng.choice(
            [
                (f"({one} ; {two})", lambda t, v: first(t, v) or second(t, v)),
                (f"not ({one}, {two})", lambda t, v: not (first(t, v) and second(t, v))),
                (f"not ({one} ; {two})", lambda t, v: not (first(t, v) or second(t, v))),
            ]
        )
    tests = {
        f"dep({a}, {b}, '{label}')": lambda t, v: has_label(t, v[a], v[b], label),
        f"child({b}, '{label}', {a})": lambda t, v: has_label(t, v[a], v[b], label),
        f"not dep(_, {a}, '{label}')": lambda t, v: not any(has_label(t, n, v[a], label) for n in t),
        f"dep({a}, _, {own}), dep({b}, _, {own})": lambda t, v: t[v[a]].deprel == t[v[b]].deprel,
        f"head('{word}', {a})": lambda t, v: any((n.form, n.head) == (word, v[a]) for n in t.values()),
        f"upos({a}, '{tag}')": lambda t, v: t[v[a]].upos == tag,
        f"hasword({a}, '{word}')": lambda t, v: t[v[a]].form == word,
        f"matches({own}, '^[1O]'), form({a}, {own})": lambda t, v: t[v[a]].form in ("12", "OK"),
        f"food({own}), hasword({a}, {own})": lambda t, v: t[v[a]].form in ("饭", "OK"),
        f"{own} >= 0.5, confidence({a}, {own})": lambda t, v: (t[v[a]].confidence or 0) >= 0.5,
        f"depth({a}, 1)": lambda t, v: len(above(t, v[a])) == 2,
        f"ancestor({a}, {b})": lambda t, v: v[b] in above(t, v[a]),
        f"odd({a}, {b})": lambda t, v: v[b] in above(t, v[a])[::2],
        f"joined({a}, {b})": lambda t, v: v[b] in joined(t, v[a]),
        f"not joined({a}, {b})": lambda t, v: v[b] not in joined(t, v[a]),
        f"leaf({a})": lambda t, v: all(n.head != v[a] for n in t.values()),
        f"differ({a}, {b})": lambda t, v: v[a] != v[b],
        f"before({a}, {b})": lambda t, v: v[a] < v[b],
        f"next({a}, {b})": lambda t, v: v[a] + 1 == v[b],
        f"between({a}, {b}, {c})": lambda t, v: min(v[a], v[b]) < v[c] < max(v[a], v[b]),
    }
    return rng.choice(list(tests.items()))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rng, folder = random.Random(0), tmp_path_factory.mktemp("random")
    trees = [random_tree(rng, f"s{number}") for number in range(25)]
    (folder / "trees.conllu").write_text("".join(tree.to_conllu() for tree in trees), "utf-8")
    (folder / "rules.ppr").write_text(RULES, "utf-8")
    (folder / "lexicons").mkdir()
    (folder / "lexicons" / "food.tsv").write_text("飯\nok\n", "utf-8")
    return trees, folder


def test_a_search_finds_what_a_scan_finds(corpus):
    trees, folder = corpus
    with_matches = 0
    for seed in range(100):
        rng = random.Random(seed)
        names = rng.sample(["A", "B", "C", "_D"], rng.randint(1, 3))
        tests = dict(random_test(rng, names, 2) for _ in range(rng.randint(1, 3)))
        goals = [*tests, *(f"token({name})" for name in names)]
        rng.shuffle(goals)
        shown = sorted(name for name in names if name != "_D")
        expected = set()
        for sentence in trees:
            tree = dict(enumerate(sentence.tokens, 1))
            for places in product(tree, repeat=len(names)):
                values = dict(zip(names, places, strict=True))
                if all(holds(tree, values) for holds in tests.values()):
                    expected.add((sentence.id, *((values[name], tree[values[name]].form) for name in shown)))
        source = trees if seed % 2 else folder / "trees.conllu"
        matches = search(", ".join(goals), source, rules=folder / "rules.ppr")
        found = [(m.sent_id, *((m.positions[name], m[name]) for name in shown)) for m in matches]
        assert sorted(found) == sorted(expected), goals
        with_matches += bool(found)
    assert with_matches > 50
