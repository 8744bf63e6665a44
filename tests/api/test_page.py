"""docs/api.md lists the whole API, truly, and its examples run."""

import inspect
import pickle
import re
import subprocess
import sys
import typing
from pathlib import Path

import pytest

import proppr_parse as pp

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
EXAMPLES, _, REFERENCE = PAGE.partition("\n## Reference")
PACKAGES = [pp, pp.opinions, pp.sentiment, pp.engine]
SECTIONS = dict(zip(PACKAGES, REFERENCE.split("\n### ")[1:], strict=True))
HELD = {"Parser", "Sentence", "Match", "Extractor", "Classifier", "Engine"}
# What the project's other packages call, and users need not.
INNER = {
    *("Parser.analyse", "Parser.parse_batch", "Parser.prepare"),
    *("Classifier.classify", "Classifier.tree_source", "Extractor.facts"),
}

each_package = pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.__name__)


def methods(owner):
    return {name: each for name, each in inspect.getmembers(owner, inspect.isroutine) if name[0] != "_"}


def functions(package):
    """Each with the name under which it is listed."""
    for name in package.__all__:
        offered = getattr(package, name)
        if inspect.isfunction(offered):
            yield name, offered
        elif name in HELD:
            for method, function in methods(offered).items():
                if f"{name}.{method}" not in INNER and hasattr(function, "__code__"):
                    yield method, function


@each_package
def test_every_name_and_argument_is_listed(package):
    spans = re.findall("`(.*?)`", SECTIONS[package] + EXAMPLES * (package is pp))
    code = " ".join(spans)
    assert [name for name in package.__all__ if not re.search(rf"\b{name}\b", code)] == []
    assert set(package.__all__) <= set(dir(package))
    for name, function in functions(package):
        arguments = [each for each in inspect.signature(function).parameters if each != "self"]
        listed = [re.findall(r"\w+|\.\.\.", each) for each in re.findall(rf"\b{name}\((.*?)\)", code)]
        is_decorator = name.endswith("_predicate")
        assert is_decorator or arguments in listed or any("..." in each for each in listed), (name, arguments)


@each_package
def test_type_hints_resolve(package):
    classes = [each for name in package.__all__ if inspect.isclass(each := getattr(package, name))]
    own = [each for owner in classes for each in (owner.__init__, *methods(owner).values())]
    for each in (*classes, *own, *(function for _, function in functions(package))):
        if getattr(each, "__module__", "").startswith("proppr_parse"):
            hints = typing.get_type_hints(each)
            assert inspect.isclass(each) or "return" in hints, each
    assert typing.get_type_hints(pp.load)["return"] is pp.Parser


def test_the_examples_run(spacy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.raw").write_text("$T$ 很 细腻\n屏幕\n1\n这 块 $T$ 不 耐用\n锂 电池\n-1\n", "utf-8")
    made = {}
    for code in re.findall(r"```python\n(.*?)```", EXAMPLES, re.DOTALL):
        exec(code, made)

    assert made["words"].groupby("id")["form"].sum().to_dict() == made["posts"]["text"].to_dict()
    heads = made["trees"][0].heads
    arcs = {(word, head - 1) for word, head in enumerate(heads) if head}
    loops = {(word, word) for word in range(len(heads))}
    assert set(map(tuple, made["edge_index"].T.tolist())) == arcs | {arc[::-1] for arc in arcs} | loops
    graphs = pickle.loads(Path("train.raw.graph").read_bytes())
    assert {line: (graph.shape, graph.dtype, graph.sum()) for line, graph in graphs.items()} == {
        0: ((3, 3), "float32", 7),
        3: ((6, 6), "float32", 16),
    }


def test_the_packages_are_light_and_the_library_is_quiet():
    script = """
import logging, sys
import proppr_parse as pp, proppr_parse.cli.main
pp.opinions.load, pp.sentiment.load, pp.engine, pp.Sentence
logging.getLogger("proppr_parse.parser").warning("unasked")
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert {"numba", "numpy", "scipy", "spacy", "torch", "yaml"}.isdisjoint(done.stdout.split())
    assert done.stderr == "" and "typer" in done.stdout.split()
