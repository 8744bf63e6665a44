"""Small random programs and facts, and one way to put a query to both provers."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from reference import naive_prover
from reference.naive_prover import Var

from proppr_parse.engine.facts import Facts
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.settings import Walk
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.loader import parse_program
from proppr_parse.logic.values import MISSING

CONSTANTS = ["a", "猫", "1", "2"]
_FACT_ARITIES = {"flag": 0, "u": 1, "e": 2, "w": 2, "t": 3}
_SOURCES = [("db", "one"), ("db", "a", "source", "of", "many", "parts")]


@dataclass
class Case:
    """`facts` is as `naive_prover.ground` takes it. A query's arguments are constants and `Var`s."""

    rules: str
    facts: dict
    name: str
    queries: list

    @classmethod
    def of(cls, rules, name, queries, **rows):
        facts = {(p, len(rows[p][0])): [(tuple(row), 1.0, _SOURCES[0]) for row in rows[p]] for p in rows}
        return cls(rules, facts, name, queries)

    @cached_property
    def program(self):
        return parse_program(self.rules)

    def graph(self, query, **limits):
        return naive_prover.ground(self.program, self.facts, self.name, query, **limits)

    def prover(self, fold=True, **walk):
        facts = Facts()
        for (name, arity), entries in self.facts.items():
            for source in dict.fromkeys(source for _, _, source in entries) or _SOURCES:
                own = [entry for entry in entries if entry[2] == source]
                facts.add(name, [e[0] for e in own], [e[1] for e in own], arity=arity, source=source)
        return Prover(self.program, facts, Walk(**walk), fold=fold)

    def encoded(self, prover, queries=None, distinct=False):
        """The queries, which all have their variables in the same places, for the engine."""
        queries = self.queries if queries is None else queries
        pattern = tuple(arg.number if isinstance(arg, Var) else None for arg in queries[0])
        return prover.queries(
            self.name, pattern, encode_rows(prover, queries, len(pattern)), distinct=distinct
        )

    def answers(self, prover, weights=None, queries=None, jobs=1):
        """Each query's scores by answer, and the problems by query."""
        weights = Weights() if weights is None else weights
        return read_answers(prover, prover.answer(self.encoded(prover, queries), weights, jobs=jobs))


def encode_rows(prover, rows, arity):
    values = [[MISSING if isinstance(arg, Var) else prover.symbols[arg] for arg in row] for row in rows]
    return np.array(values, np.int32).reshape(len(rows), arity)


def read_answers(prover, stretches):
    scores, problems = [], {}
    for answers in stretches:
        problems |= {problem.query: problem for problem in answers.problems}
        rows = [tuple(map(prover.symbols.text, row)) for row in answers.args.tolist()]
        for first, end in zip(answers.starts[:-1], answers.starts[1:], strict=True):
            scores.append(dict(zip(rows[first:end], answers.scores[first:end].tolist(), strict=True)))
            assert len(scores[-1]) == end - first, "an answer came twice"
    return scores, problems


def distance(scores, expected):
    return sum(abs(scores.get(answer, 0) - expected.get(answer, 0)) for answer in {*scores, *expected})


def random_case(seed, recursive=False):
    """Rules call only later predicates; if `recursive`, their last goal may call any."""
    rng = random.Random(seed)
    arities = {"p0": rng.choice([0, 1, 2, 2, 2, 3]), "p1": rng.randint(1, 2), "p2": rng.randint(0, 3)}
    clauses = [
        _ClauseWriter(rng, arities, recursive).clause(name)
        for name in arities
        for _ in range(rng.randint(1, 3))
    ]
    places = [rng.choice([None, None, Var(0), Var(1)]) for _ in range(arities["p0"])]
    queries = [tuple(place or rng.choice(CONSTANTS) for place in places) for _ in range(2)]
    return Case("\n".join(clauses), _random_facts(rng), "p0", list(dict.fromkeys(queries)))


def _random_facts(rng):
    facts = {}
    for name, arity in _FACT_ARITIES.items():
        count = rng.choice([0, *[4**arity // (1 + arity // 3 * 2)] * 9])
        rows = dict.fromkeys(tuple(rng.choices(CONSTANTS, k=arity)) for _ in range(count))
        weights = [0.25, 0.5, 1.0, 2.0] if name == "w" else [1.0]
        sources = _SOURCES[: rng.randint(1, 2)]
        entries = [(row, rng.choice(weights), rng.choice(sources)) for row in rows]
        facts[name, arity] = sorted(entries, key=lambda entry: _SOURCES.index(entry[2]))
    return facts


class _ClauseWriter:
    def __init__(self, rng, arities, recursive):
        self.rng, self.arities, self.recursive = rng, arities, recursive

    def clause(self, name):
        rng, seen = self.rng, []
        head = self.atom(name, self.arities[name], seen)
        groups = [self.group(list(seen), number) for number in range(rng.choice([0, 1, 1, 2]))]
        later = [other for other in self.arities if other > name]
        body = []
        for _ in range(rng.choice([0, 1, 1, 2, 2, 3])):
            body += [self.call(later, seen)] if later and rng.random() < 0.45 else self.lookups(seen, "V")
        if self.recursive and body and rng.random() < 0.6:
            body.append(self.call([other for other in self.arities if other <= name], seen))
        features = "; ".join(groups)
        features = features and rng.choice([f"{{{features}}}", f"# {features}"])
        return f"{head} :- {', '.join(body)} {features}."

    def call(self, names, seen):
        name = self.rng.choice(names)
        return self.atom(name, self.arities[name], seen)

    def atom(self, name, arity, seen, choices="XYZXYZXYZ_"):
        args = [self.rng.choice(CONSTANTS if self.rng.random() < 0.15 else choices) for _ in range(arity)]
        seen += [arg for arg in args if arg in ("X", "Y", "Z")]
        return f"{name}({','.join(args)})" if args else name

    def lookups(self, seen, weight):
        """A fact goal, and now and then a test of what it found."""
        rng, found = self.rng, []
        name = rng.choice(["flag", "u", "e", "e", "w", "t"])
        goals = [self.atom(name, _FACT_ARITIES[name], found)]
        seen += found
        operator = rng.choice(["<", "=<", ">", ">=", "=", "!=", "!="])
        roll = rng.random()
        if name == "w" and roll < 0.3:
            goals = [f"w#{goals[0][1:-1]},{weight})", f"{weight} {operator} {rng.choice(['0.5', '1'])}"]
        elif found and roll < 0.15:
            goals.append(
                f"{rng.choice(['', '', 'not '])}{rng.choice(found)} {operator} {rng.choice([*seen, '1'])}"
            )
        elif found and roll < 0.3:
            goals.append(rng.choice(["not ", "\\+ "]) + self.atom("e", 2, [], [*found, *found, "_"]))
        return goals

    def group(self, given, number):
        rng, found, generator = self.rng, [], []
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            generator += self.lookups(found, "W")
        usable = [*found, *CONSTANTS[:2], *(given if rng.random() < 0.25 else [])]
        templates = [
            self.atom(rng.choice("fg"), rng.randint(0, 2), [], usable) for _ in range(rng.randint(1, 2))
        ]
        roll = rng.random()
        if roll < 0.15:
            # Both arguments name the feature, so that no feature is given two values.
            templates.append(f"v{number}#(A,B,U)")
            generator.append("w#(A,B,U)")
        elif roll < 0.25:
            templates.append(f"c{number}#(a,{rng.choice(['0.5', '2', '-1.5'])})")
        return ", ".join(templates) + (f" : {', '.join(generator)}" if generator else "")
