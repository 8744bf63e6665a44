import math
import tracemalloc
from functools import cache
from itertools import product

import numpy as np
import pytest

from proppr_parse.parser.predicates import MOST_WORDS
from proppr_parse.trees.arcs import ANY_TREE, GREEDY, NO_HEAD, PROJECTIVE, Arcs, choose_heads, is_projective

every_tree_decoder = pytest.mark.parametrize("method", [PROJECTIVE, ANY_TREE], ids=["projective", "any"])
one_and_many_roots = pytest.mark.parametrize("many_roots", [False, True], ids=["one", "many"])


def reaches_root(heads):
    above = np.r_[0, heads]
    for _ in range(len(heads).bit_length()):
        above = above[above]
    return not above.any()


def crosses(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in spans for c, d in spans)


@cache
def all_trees(length, method, many_roots):
    return [
        heads
        for heads in product(range(length + 1), repeat=length)
        if (many_roots or heads.count(0) == 1)
        and reaches_root(heads)
        and not (method == PROJECTIVE and crosses(heads))
    ]


def arcs_of(*sentences):
    """A sentence is a list of {head: score}, one for each word."""
    words = [word for sentence in sentences for word in sentence]
    return Arcs(
        np.cumsum([0, *map(len, words)]),
        np.array([head for word in words for head in word], np.int32),
        np.array([score for word in words for score in word.values()], np.float64),
    )


def decode(sentences, method, many_roots=False, forbidden=None, forced=None):
    lengths = np.array([len(sentence) for sentence in sentences])
    constraints = (given and arcs_of(*given) for given in (forbidden, forced))
    heads = choose_heads(lengths, arcs_of(*sentences), method, *constraints, many_roots=many_roots)
    return [tuple(part.tolist()) for part in np.split(heads, np.cumsum(lengths)[:-1])]


def random_sentences(random, lengths, share, ties=False):
    def score():
        return random.choice([0.25, 0.5]) if ties else random.uniform(0.001, 1)

    return [
        [
            {head: score() for head in range(length + 1) if head != word and random.random() < share}
            for word in range(1, length + 1)
        ]
        for length in lengths
    ]


def unproved(sentence, heads):
    return sum(head not in word for word, head in zip(sentence, heads, strict=True))


def log_score(sentence, heads):
    return sum(math.log(word[head]) for word, head in zip(sentence, heads, strict=True))


def assert_best_of(trees, sentence, heads):
    assert heads in trees
    assert unproved(sentence, heads) == min(unproved(sentence, tree) for tree in trees)
    if proved := [log_score(sentence, tree) for tree in trees if not unproved(sentence, tree)]:
        assert log_score(sentence, heads) == pytest.approx(max(proved), abs=1e-5)


@pytest.mark.parametrize("length", range(1, 6))
def test_the_enumeration_has_the_known_counts(length):
    assert len(all_trees(length, ANY_TREE, False)) == length ** (length - 1)
    assert len(all_trees(length, ANY_TREE, True)) == (length + 1) ** (length - 1)
    assert len(all_trees(length, PROJECTIVE, False)) == math.comb(3 * length - 2, length - 1) // length
    assert len(all_trees(length, PROJECTIVE, True)) == math.comb(3 * length, length) // (2 * length + 1)


def test_is_projective_finds_every_crossing():
    for heads in all_trees(5, ANY_TREE, True):
        assert is_projective(list(heads)) != crosses(heads)


@every_tree_decoder
@one_and_many_roots
@pytest.mark.parametrize("ties", [False, True], ids=["distinct", "ties"])
@pytest.mark.parametrize("share", [1, 0.6, 0.2])
def test_the_tree_has_the_fewest_unproved_arcs_and_then_the_best_score(method, many_roots, ties, share):
    random = np.random.default_rng(1)
    sentences = random_sentences(random, random.integers(1, 6, 50), share, ties)
    for sentence, heads in zip(sentences, decode(sentences, method, many_roots), strict=True):
        assert_best_of(all_trees(len(sentence), method, many_roots), sentence, heads)


@every_tree_decoder
@one_and_many_roots
def test_constraints_are_obeyed_or_there_is_no_tree(method, many_roots):
    random = np.random.default_rng(2)
    lengths = random.integers(1, 6, 200)
    sentences, forbidden, forced = (random_sentences(random, lengths, share) for share in (0.8, 0.2, 0.15))
    decoded = decode(sentences, method, many_roots, forbidden, forced)
    outcomes = set()
    for sentence, banned, wanted, heads in zip(sentences, forbidden, forced, decoded, strict=True):
        own, crossing = (
            [
                tree
                for tree in all_trees(len(sentence), kind, many_roots)
                if all(
                    h not in no and (h in yes or not yes)
                    for h, no, yes in zip(tree, banned, wanted, strict=True)
                )
            ]
            for kind in (method, ANY_TREE)
        )
        outcomes.add("own" if own else "crossing" if crossing else "none")
        if crossing:
            assert_best_of(own or crossing, sentence, heads)
        else:
            assert heads == (NO_HEAD,) * len(sentence)
    assert outcomes == {"own", "none", "crossing" if method == PROJECTIVE else "own"}


@every_tree_decoder
def test_several_roots_come_only_on_request(method):
    sentence = [{0: 0.9, 2: 0.1}, {0: 0.8, 1: 0.2}, {0: 0.7, 2: 0.3}]
    assert decode([sentence], method) == [(0, 1, 2)]
    assert decode([sentence], method, many_roots=True) == [(0, 0, 0)]


@every_tree_decoder
def test_two_forced_roots_need_many_roots(method):
    sentence, forced = [{2: 1}, {1: 1}], [[{0: 1}, {0: 1}]]
    assert decode([sentence], method, forced=forced) == [(NO_HEAD, NO_HEAD)]
    assert decode([sentence], method, many_roots=True, forced=forced) == [(0, 0)]


def test_greedy_heads_are_each_words_best_allowed_one():
    random = np.random.default_rng(3)
    lengths = random.integers(1, 6, 100)
    sentences, forbidden = (random_sentences(random, lengths, share) for share in (1, 0.3))
    decoded = decode(sentences, GREEDY, forbidden=forbidden)
    for sentence, banned, heads in zip(sentences, forbidden, decoded, strict=True):
        best = tuple(
            max(word.keys() - no.keys(), key=word.get, default=NO_HEAD)
            for word, no in zip(sentence, banned, strict=True)
        )
        assert heads == ((NO_HEAD,) * len(best) if NO_HEAD in best else best)


def test_greedy_heads_may_form_a_cycle_and_a_word_without_proofs_leans_right():
    assert decode([[{2: 0.9, 0: 0.1}, {1: 0.9, 0: 0.1}], [{0: 1}, {}, {1: 1}]], GREEDY) == [(2, 1), (0, 3, 1)]


@pytest.mark.parametrize("method", [GREEDY, PROJECTIVE, ANY_TREE])
def test_empty_sentences_and_batches_have_no_heads(method):
    assert decode([[], [{0: 1}], []], method) == [(), (0,), ()]
    assert len(choose_heads(np.zeros(0, np.int64), Arcs.none(0), method)) == 0


@pytest.mark.parametrize("method", [GREEDY, PROJECTIVE, ANY_TREE])
def test_the_callers_arrays_stay_as_they_were(method):
    random, lengths = np.random.default_rng(4), np.array([5, 3, 4])
    arcs, forbidden, forced = (arcs_of(*random_sentences(random, lengths, share)) for share in (1, 0.1, 0.1))
    arrays = [lengths, *arcs, *forbidden, *forced]
    before = [array.copy() for array in arrays]
    choose_heads(lengths, arcs, method, forbidden, forced)
    assert all(map(np.array_equal, arrays, before))


@every_tree_decoder
@one_and_many_roots
def test_the_longest_sentence_is_decoded_in_bounded_memory(method, many_roots):
    random = np.random.default_rng(5)
    longest = [
        {
            head: random.uniform(0.001, 1)
            for head in (0, *range(max(word - 5, 1), min(word + 5, MOST_WORDS) + 1))
            if head != word
        }
        for word in range(1, MOST_WORDS + 1)
    ]
    short = random_sentences(random, [5] * 50, 1)
    alone = decode(short, method, many_roots)
    tracemalloc.start()
    try:
        heads, *others = decode([longest, *short], method, many_roots)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200e6
    assert others == alone
    assert reaches_root(heads) and not unproved(longest, heads)
    assert (heads.count(0) > 1) == many_roots
    assert is_projective(list(heads)) == (method == PROJECTIVE)
