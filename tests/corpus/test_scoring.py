import io
import json
import random

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner
from udtools import udeval

from proppr_parse.cli.evaluate import evaluate
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.errors import InputError
from proppr_parse.trees.scoring import Scores, score
from proppr_parse.trees.sentence import Sentence, Token


def sentence(words, heads, file=None):
    tokens = [Token(form, "NN", head) for form, head in zip(words.split(), heads, strict=True)]
    return Sentence(tokens, file=file, line=7)


def pieces(items, rng, longest):
    while items:
        size = rng.randint(1, longest)
        yield items[:size]
        items = items[size:]


def random_analysis(text, rng, range_rate):
    lines = []
    for written in pieces(list(pieces(text, rng, 3)), rng, 6):
        words, ranges = [], {}
        for form in written:
            if rng.random() < range_rate:
                parts = rng.choices(["a", "b", "A", "ab"], k=rng.randint(2, 3))
                ranges[len(words) + 1] = f"{len(words) + 1}-{len(words) + len(parts)}\t{form}" + "\t_" * 8
                words += parts
            else:
                words.append(form)
        order = rng.sample(range(1, len(words) + 1), len(words))
        heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
        for number, form in enumerate(words, 1):
            lines += [ranges[number]] if number in ranges else []
            tag, relation = rng.choice("NV"), rng.choice(["obj", "obl", "obl:tmod"])
            lines.append(f"{number}\t{form}\t_\tX\t{tag}\t_\t{heads[number]}\t{relation}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


def assert_agrees_with_the_official_scorer(save, gold, predicted):
    official = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(side), "-", {}) for side in (gold, predicted))
    )
    ours = score(read_treebank(save(gold)), read_treebank(save(predicted)))
    expected = [100 * official[metric].f1 for metric in ("UAS", "LAS", "Words", "XPOS")]
    assert [ours.uas, ours.las, ours.words, ours.tags] == pytest.approx(expected)
    assert ours.tokens == official["Words"].gold_total


@settings(max_examples=400)
@given(st.integers(0, 10**9), st.sampled_from([0, 0.15, 0.6]))
def test_random_analyses_score_as_the_official_scorer_has_it(save, seed, range_rate):
    rng = random.Random(seed)
    text = "".join(rng.choices("ab", k=rng.randint(1, 40)))
    assert_agrees_with_the_official_scorer(save, *(random_analysis(text, rng, range_rate) for _ in range(2)))


def test_real_trees_score_as_the_official_scorer_has_it(shared, save):
    gold = read_treebank(shared / "data/treebanks/UD_English-EWT/en_ewt-ud-dev.conllu")[:300]
    text = "".join(token.form for tree in gold for token in tree.tokens)
    predicted = random_analysis(text, random.Random(0), 0.05)
    assert_agrees_with_the_official_scorer(save, "".join(tree.to_conllu() for tree in gold), predicted)


def test_a_worked_example_without_labels():
    found = score([sentence("西瓜 很 甜", [3, 3, 0])], [sentence("西 瓜 很 甜", [2, 4, 2, 0])])
    assert found == Scores(uas=200 / 7, words=400 / 7, tags=400 / 7, tokens=3, las=None)


def test_invisible_characters_do_not_make_another_text():
    assert score([sentence("很\u200b 甜", [2, 0])], [sentence("很 \u200b 甜", [3, 3, 0])]).uas == 80


@pytest.mark.parametrize(
    ("words", "cause"), [("很 酸", "has '酸' where gold:7 has '甜'"), ("很", "ends where")]
)
def test_another_text_is_an_error_with_both_places(words, cause):
    with pytest.raises(InputError, match=f"mine:7: the texts differ: this {cause}"):
        score([sentence("很 甜", [2, 0], "gold")], [sentence(words, [0] * len(words.split()), "mine")])


def run(*arguments, **options):
    app = typer.Typer()
    app.command()(evaluate)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options).stdout


def test_the_command_scores_greedy_heads_with_a_cycle(save):
    gold, greedy = save(sentence("很 甜", [2, 0]).to_conllx()), sentence("很 甜", [2, 1]).to_conllu()
    expected = {"uas": 50, "words": 100, "tags": 100, "tokens": 2, "las": None}
    assert json.loads(run(gold, "-", "--json", input=greedy)) == expected
    assert run(gold, "-", input=greedy) == "UAS      50.00\nWords   100.00\nTags    100.00\nTokens       2\n"


def test_the_command_names_an_empty_file(save):
    with pytest.raises(InputError, match="empty: there are no sentences"):
        run(save(sentence("好", [0]).to_conllu()), save("", "empty"))
