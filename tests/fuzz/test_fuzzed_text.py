"""Every damaged text file is refused with a message, or else is read and can be used."""

import math
from dataclasses import replace

import pytest
from reference.mutator import damaged_text, fuzz

from proppr_parse.corpus.conll import read_conll, read_treebank
from proppr_parse.engine import Engine, Learning, Params, Walk, evaluate_solutions, learn_grounded
from proppr_parse.logic.waivers import unwaived
from proppr_parse.parser.checking import check_parser_rules
from proppr_parse.parser.lexicons import read_lexicons
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.predicates import BUILT_IN
from proppr_parse.parser.settings import load_settings
from proppr_parse.parser.warnings import parser_warnings

RULES = r"""% allow-file: duplicate-goal
draft(D, H) :- candidate(D, H).
edge(D, H) :- shortlist(D, H), D \= H, fits(D, H), not haspos(H, 'PU') # kept.
forbid(D, H) :- hasword(D, "吧"), root(D, H).
candidate(D, H) :- within(D, H, 3), position(D, N), N >= 1 {near}.
candidate(D, H) :- root(D, H).
fits(D, H) :- { pair(A, B, Z) : haspos(D, A), posat(H, -1, B), zone(D, H, Z);
    count#(N) : countbetween(D, H, 'AD', N); kin(K, C) : kinship(D, H, K), haschar(D, C) }.
"""
RULE_WORDS = [*sorted({name for name, _ in BUILT_IN}), "_", "force", "relation", "include", "not ", ":-"]
TREES = """# sent_id = a%20b
# text = 西瓜很甜
1-2\t西瓜很\t_\t_\t_\t_\t_\t_\t_\t_
1\t西瓜\t_\tNOUN\tNN\t_\t3\tnsubj\t_\tSpaceAfter=No
2\t很\t_\tADV\tAD\t_\t3\tdep\t_\tConfidence=0.5|TopHeads=3:0.5,1:0.25
2.1\t是\t_\t_\t_\t_\t_\t_\t3:cop\t_
3\t甜\t_\tADJ\tVA\t_\t0\troot\t_\t_

1\t好\\u2028\t_\tADJ\tVA\t_\t0\troot\t_\tEscaped=Yes|SpacesAfter=\\s\\n|TokenRange=0:2
2\t！\t_\tPUNCT\tPU\t_\t1\tpunct\t1\tpunct
"""
SETTINGS = 'format: 1\nsquash: exp\nepochs: 3\nrate: 0.5\nfacts: [a.tsv, "b\\u0041.tsv"]\nencoder: ""\n'
PROGRAM = """
near(A,B) :- link(A,B) {direct}.
near(A,C) :- link(A,B), near(B,C) {far(K), size#(K,V) : kind#(A,K,V)}.
"""
ENGINE_FILES = {
    "kinds.cfacts": "# kinds\nkind#\ta\tx\t0.5\nkind#\tb\t的\t-2\nkind\tc\t7\nlone\n",
    "links.graph": "link\ta\tb\t2\nlink\tb\tc\nlink\tc\ta\t0.5\nlink\ta\td\n",
    "train.examples": "near(a,X)\t+near(a,c)\t-near(a,d)\nnear('b',Y)\t+near(b,a)\t-near(b,c)\n",
    "start.params": "#! squashingFunction=exponential\ndirect\t0.5\nfar(x)\t-1e-2\nsize(7)\t2\n",
}
WALK, LEARNING = Walk(epsilon=1e-3), Learning(epochs=1)


def test_rules(small_parser, saved):
    def use(content):
        program = check_parser_rules(saved("mine.ppr", content))
        unwaived(program, parser_warnings(program))
        (tree,) = Parser(replace(small_parser.model, sources=program.sources)).parse("西瓜很甜吧")
        assert tree.checked_heads().count(0) == 1

    fuzz(200, lambda chance: damaged_text(chance, RULES, RULE_WORDS), use)


def test_conll(small_parser, saved):
    def use(content):
        path = saved("given.conllu", content)
        parsed = small_parser.parse(read_conll(path))
        written = saved("parsed.conllu", "".join(tree.to_conllu() for tree in parsed))
        assert [tree.heads for tree in read_treebank(written)] == [tree.heads for tree in parsed]
        for tree in read_treebank(path):
            assert tree.to_conllx().count("\n") == len(tree.tokens) + 1

    fuzz(200, lambda chance: damaged_text(chance, TREES), use)


def test_settings(saved):
    def use(content):
        load_settings(saved("mine.yaml", content).with_suffix(".ppr"))

    fuzz(200, lambda chance: damaged_text(chance, SETTINGS, ["[" * 2000, "Uffffffff", "ud800", "0"]), use)


def test_lexicons(saved):
    text = '# degrees\n很\thigh\t2\n"有""点"\tlow\t1\n'
    fuzz(100, lambda chance: damaged_text(chance, text), lambda data: read_lexicons([saved("d.tsv", data)]))


@pytest.fixture
def engine_files(saved):
    return [saved(name, text) for name, text in ENGINE_FILES.items()]


@pytest.mark.parametrize("name", ENGINE_FILES)
def test_engine_inputs(engine_files, saved, tmp_path, name):
    *facts, examples, params = engine_files

    def use(content):
        saved(name, content)
        engine, start = Engine.from_text(PROGRAM, facts, walk=WALK, jobs=1), Params.load(params)
        engine.write_solutions(examples, tmp_path / "solutions.txt", start)
        results = engine.answer(examples, engine.learn(examples, initial=start, learning=LEARNING))
        assert all(0 <= answer.score <= 1 for result in results for answer in result.answers)

    fuzz(60, lambda chance: damaged_text(chance, ENGINE_FILES[name]), use)


@pytest.mark.parametrize("name", ["graphs", "graphs.features", "solutions"])
def test_engine_outputs_read_again(engine_files, saved, tmp_path, name):
    *facts, examples, _ = engine_files
    engine = Engine.from_text(PROGRAM, facts, walk=WALK, jobs=1)
    engine.ground(examples, tmp_path / "graphs")
    engine.write_solutions(examples, tmp_path / "solutions")
    text = (tmp_path / name).read_text("utf-8")

    def use(content):
        saved(name, content)
        assert 0 <= evaluate_solutions(tmp_path / "solutions", examples).mrr <= 100
        learn_grounded(tmp_path / "graphs", learning=LEARNING, jobs=1).save(tmp_path / "learned.params")
        Params.load(tmp_path / "learned.params")

    fuzz(60, lambda chance: damaged_text(chance, text), use)


def test_graphs_that_no_prover_would_make(saved):
    """Well-formed lines, with cycles, loops, unreachable nodes, repeated edges and odd labels."""
    saved("graphs.features", "id(restart)\nid(trueLoop)\nf\ng(a)\n")

    def graph(chance):
        nodes = chance.randint(2, 7)
        inner = chance.randint(1, nodes - 1)

        def edge():
            values = chance.choices(["1", "1", "0", "-2", "1e38"], k=chance.randint(1, 3))
            uses = ",".join(f"{chance.randint(1, 4)}@{value}" for value in values)
            source = chance.randint(1, nodes if chance.random() < 0.05 else inner)
            return f"{source}->{chance.randint(1, nodes)}:{uses}"

        labels = (chance.choices(range(inner + 1, nodes + 1), k=chance.randint(0, 2)) for _ in "+-")
        edges = [edge() for _ in range(chance.randint(0, 12))]
        fields = ["q.", 1, *(",".join(map(str, some)) for some in labels), nodes, len(edges), 0, *edges]
        return "\t".join(map(str, fields)) + "\n"

    def use(case):
        text, squash = case
        params = learn_grounded(saved("graphs", text), squash=squash, learning=Learning(epochs=2), jobs=1)
        assert all(map(math.isfinite, params.values()))

    fuzz(150, lambda chance: (graph(chance) + graph(chance), chance.choice(["exp", "relu", "tanh"])), use)
