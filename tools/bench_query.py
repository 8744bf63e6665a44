"""Times `proppr-parse query` beside spaCy's DependencyMatcher, and checks that they find the same matches.

    python tools/bench_query.py TREES.conllu [--tokens 1000000] [--runs 3]

TREES is the output of `parse -m ud`, repeated or cut to that many tokens.
Each side is one process on one core, which loads its own saved files once, finds three patterns and writes
JSON Lines. spaCy's files hold only the four attributes that the patterns read, and it is kept from
importing PyTorch. Needs the `spacy` extra, on Linux or macOS.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

RULES = """
found(svo, V, S, O) :- upos(V, 'VERB'), dep(S, V, nsubj), dep(O, V, obj).
found(negated, A, S, N) :- upos(A, 'ADJ'), dep(S, A, nsubj), dep(N, A, advmod), form(N, 不).
found(under, V, O, P) :- upos(V, 'VERB'), dep(O, V, obj), ancestor(P, O), upos(P, 'PRON').
"""
SUBJECT = {"DEP": {"IN": ["nsubj", "nsubj:pass", "nsubj:outer"]}}
PATTERNS = {
    "svo": ({"POS": "VERB"}, SUBJECT, ("A", ">"), {"DEP": "obj"}),
    "negated": ({"POS": "ADJ"}, SUBJECT, ("A", ">"), {"DEP": "advmod", "ORTH": "不"}),
    "under": ({"POS": "VERB"}, {"DEP": "obj"}, ("B", ">>"), {"POS": "PRON"}),
}
DOCS_IN_A_FILE = 5000
# With bytecode cached, as pip leaves an installed package.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}


def search_with_spacy(folder: Path) -> None:
    sys.modules["torch"] = None  # type: ignore[assignment]
    from spacy.matcher import DependencyMatcher
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    vocab = Vocab()
    matcher = DependencyMatcher(vocab)
    for name, (first, second, (left, operator), third) in PATTERNS.items():
        nodes = [
            {"RIGHT_ID": "A", "RIGHT_ATTRS": first},
            {"LEFT_ID": "A", "REL_OP": ">", "RIGHT_ID": "B", "RIGHT_ATTRS": second},
            {"LEFT_ID": left, "REL_OP": operator, "RIGHT_ID": "C", "RIGHT_ATTRS": third},
        ]
        matcher.add(name, [nodes])
    docs = (
        doc for file in sorted(folder.glob("*.spacy")) for doc in DocBin().from_disk(file).get_docs(vocab)
    )
    with (folder / "spacy.jsonl").open("w", encoding="utf-8") as output:
        for number, doc in enumerate(docs):
            for key, places in matcher(doc):
                words = {name: doc[place].text for name, place in zip("ABC", places, strict=True)}
                row = {"sent_id": str(number), "Name": vocab.strings[key], **words}
                print(json.dumps(row, ensure_ascii=False), file=output)


def save_corpus(source: Path, tokens: int, folder: Path) -> None:
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    from proppr_parse.corpus.conll import iter_treebank

    def blocks():
        for tree in iter_treebank(source):
            columns = {
                "words": [token.form for token in tree.tokens],
                "pos": [token.upos for token in tree.tokens],
                "deps": [token.deprel for token in tree.tokens],
                "heads": [(token.head or number) - 1 for number, token in enumerate(tree.tokens, 1)],
            }
            lines = (line for line in tree.to_conllu().split("\n") if not line.startswith("# sent_id"))
            yield "\n".join(lines), columns

    vocab, bins = Vocab(), []
    with (folder / "trees.conllu").open("w", encoding="utf-8") as output:
        for number, (block, columns) in enumerate(cycle(blocks())):
            if number % DOCS_IN_A_FILE == 0:
                bins.append(DocBin(attrs=["ORTH", "POS", "HEAD", "DEP"]))
            bins[-1].add(Doc(vocab, **columns))
            output.write(f"# sent_id = {number}\n{block}")
            if (tokens := tokens - len(columns["words"])) <= 0:
                break
    for number, docs in enumerate(bins):
        docs.to_disk(folder / f"{number:05}.spacy")


def measure(command: list[object], runs: int = 1) -> tuple[float, float, float]:
    """The wall seconds, CPU seconds and peak megabytes of the quickest run."""
    results = []
    for _ in range(runs):
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=os.environ | ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {command}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        results.append((time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes))
    return min(results)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("trees", type=Path)
    options.add_argument("--tokens", type=int, default=1_000_000)
    options.add_argument("--runs", type=int, default=3)
    options.add_argument("--save", type=Path, help=argparse.SUPPRESS)
    options.add_argument("--spacy", type=Path, help=argparse.SUPPRESS)
    given = options.parse_args()
    if given.save:
        return save_corpus(given.trees, given.tokens, given.save)
    if given.spacy:
        return search_with_spacy(given.spacy)

    with tempfile.TemporaryDirectory() as name:
        folder, this = Path(name), [sys.executable, __file__, given.trees]
        # In a process of its own, since a child's peak memory counts from its parent's size.
        measure([*this, "--tokens", given.tokens, "--save", folder])
        (folder / "rules.ppr").write_text(RULES, "utf-8")
        ours = [sys.executable, "-m", "proppr_parse", "query", "found(Name, A, B, C)", "--jobs", "1"]
        ours += ["--rules", folder / "rules.ppr", "-o", folder / "ours.jsonl", "-m", "weibo"]
        trees = folder / "trees.conllu"
        measure([*ours, trees])  # compiles, if need be
        results = {
            "query, four times the trees": measure([*ours, *[trees] * 4]),
            "query": measure([*ours, trees], given.runs),
            "DependencyMatcher": measure([*this, "--spacy", folder], given.runs),
        }
        found, expected = (
            sorted((folder / f"{side}.jsonl").read_bytes().splitlines()) for side in ("ours", "spacy")
        )
    if found != expected:
        sys.exit(f"the matches differ: {len(found):,} against spaCy's {len(expected):,}")
    print(f"{given.tokens:,} tokens; both find the same {len(found):,} matches")
    for side, (wall, cpu, megabytes) in results.items():
        print(f"{side:30}{wall:7.2f} s{cpu:7.2f} CPU s{megabytes:6.0f} MB")
    ratios = [
        theirs / own for theirs, own in zip(results["DependencyMatcher"], results["query"], strict=True)
    ]
    print(f"query is {ratios[0]:.1f} times as fast ({ratios[1]:.1f} by CPU time)")


if __name__ == "__main__":
    main()
