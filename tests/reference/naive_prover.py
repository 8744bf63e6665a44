"""ProPPR done plainly: substitutions, a node for every state, and a linear solve."""

import math
import operator
import re
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from scipy.sparse import coo_array, identity
from scipy.sparse.linalg import spsolve

from proppr_parse.engine.settings import Squash
from proppr_parse.logic.syntax import Either, Variable

RESTART, TRUE_LOOP = ("id", "restart"), ("id", "trueLoop")
_ORDERINGS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_SQUASHES = {
    Squash.RELU: lambda s: s,
    Squash.LRELU: lambda s: max(0.01 * s, s),
    Squash.LINEAR: lambda s: s,
    Squash.TANH: math.tanh,
    Squash.TANH1: lambda s: 1 + math.tanh(s),
    Squash.EXP: math.exp,
    Squash.CLIPEXP: lambda s: math.exp(s) if s < 1 else math.e * s,
    Squash.SIGMOID: lambda s: 1 / (1 + math.exp(-s)),
}


class Unbound(Exception):
    """A feature, a test or a negation needs a variable that has no value."""


class TooManyStates(Exception):
    pass


@dataclass(frozen=True)
class Var:
    """Every other value is a constant (`str`) or a fact's weight (`float`)."""

    number: int


@dataclass
class Graph:
    """Node 0 is the start. An edge is (from, to, {feature: value})."""

    size: int = 0
    edges: list = field(default_factory=list)
    solutions: dict = field(default_factory=dict)

    @property
    def features(self):
        return sorted({name for _, _, features in self.edges for name in features} - {RESTART, TRUE_LOOP})

    def scores(self, weights, function, alpha):
        """Each answer's entry in the p that solves p = alpha * start + (1 - alpha) * p M."""
        sources, targets, labels = zip(*self.edges, strict=True)
        strengths = np.array([_strength(features, weights, function) for features in labels])
        totals = np.bincount(sources, strengths)[list(sources)]
        shares = np.divide(strengths, totals, out=np.zeros(len(totals)), where=totals > 0)
        moves = coo_array((shares, (targets, sources)), shape=(self.size, self.size))
        start = np.zeros(self.size)
        start[0] = alpha
        rank = np.atleast_1d(spsolve((identity(self.size) - (1 - alpha) * moves).tocsc(), start))
        return {answer: rank[node] for answer, node in self.solutions.items()}


def _strength(features, weights, function):
    total = sum(weights.get(name, function.default_weight) * value for name, value in features.items())
    return max(function.floor, _SQUASHES[function.squash](function.offset + total))


def ground(program, facts, name, args, max_depth=200, max_states=3000):
    """`facts` has a list of (row, weight, source) for each signature."""
    prover, graph = _Prover(program, facts), Graph()
    states = [_canonical(args, [(name, args, False, False)])]
    numbers = {states[0]: 0}
    for node, (answer, goals) in enumerate(states):
        if len(states) > max_states:
            raise TooManyStates
        graph.edges.append((node, 0, {RESTART: 1}))
        if not goals:
            graph.edges.append((node, node, {TRUE_LOOP: 1}))
            graph.solutions[tuple(f"X{v.number + 1}" if isinstance(v, Var) else v for v in answer)] = node
        elif len(goals) <= max_depth:
            for state, features in prover.successors(answer, goals):
                if state not in numbers:
                    numbers[state] = len(states)
                    states.append(state)
                graph.edges.append((node, numbers[state], features))
    graph.size = len(states)
    return graph


class _Prover:
    """A goal is (name, terms, whether the last term is a weight, whether it is negated).

    The name of a bracketed goal is the `Either` itself.
    """

    def __init__(self, program, facts):
        self.program, self.facts, self.fresh = program, facts, count(-1, -1)
        self.tables = {}

    def successors(self, answer, goals):
        (name, terms, weighted, _), *rest = goals
        signature = (name, len(terms) - weighted)
        if self.is_test(goals[0]):
            self.require_bound(goals[0], _variables([("", answer, False, False), *rest]))
            dead_end = _canonical((), [("fail", (), False, False)])
            solution = next(self.solve(goals[:1], {}), None)
            yield dead_end if solution is None else _canonical(answer, rest, solution), {("builtin",): 1}
        elif signature in self.facts:
            for bindings, weight, source in self.matches(goals[0], {}):
                yield _canonical(answer, rest, bindings), {source: weight}
        else:
            for ordinal, clause in enumerate(self.clauses(goals[0]), 1):
                names = {}
                bindings = _unify(terms, self.renamed(clause.head, names)[1], {})
                if bindings is not None:
                    features = self.features(clause, names, bindings)
                    if isinstance(name, Either):
                        features = {("builtin",): 1}
                    elif not clause.features:
                        features = {("clause", name, str(len(terms)), str(ordinal)): 1}
                    body = [self.renamed(goal, names) for goal in clause.body]
                    yield _canonical(answer, [*body, *rest], bindings), features or {("_no_features_",): 1}

    def clauses(self, goal):
        name, terms, *_ = goal
        return (
            name.clauses if isinstance(name, Either) else self.program.definitions.get((name, len(terms)), [])
        )

    def renamed(self, atom, names):
        terms = [
            names.setdefault(term, Var(next(self.fresh))) if isinstance(term, Variable) else term
            for term in atom.terms
        ]
        return (
            atom if isinstance(atom, Either) else atom.name,
            tuple(terms),
            atom.weight is not None,
            atom.negated,
        )

    def features(self, clause, names, bindings):
        features = {}
        for group in clause.features:
            goals = [_bound(self.renamed(goal, names), bindings) for goal in group.generator]
            templates = [_bound(self.renamed(template, names), bindings) for template in group.templates]
            self.check_generator(goals, templates)
            for solution in self.solve(goals, {}):
                for name, terms, weighted, _ in (_bound(template, solution) for template in templates):
                    key, value = (terms[:-1], float(terms[-1])) if weighted else (terms, 1)
                    features.setdefault((name, *key), value)
        return features

    def check_generator(self, goals, templates):
        given = {}
        for position, goal in enumerate(goals):
            if self.is_test(goal):
                self.require_bound(_bound(goal, given), _variables([*goals[position + 1 :], *templates]))
            if not goal[3]:
                given |= dict.fromkeys(_variables([goal]), "given")
        if _variables(templates) - set(given):
            raise Unbound

    def solve(self, goals, bindings, table=None):
        """`table` has the answers found so far, while a fixed point is being sought."""
        if not goals:
            yield bindings
            return
        goal = name, terms, weighted, negated = _bound(goals[0], bindings)
        if negated:
            solutions = [] if list(self.solve([(name, terms, weighted, False)], {})) else [bindings]
        elif name == "eq" and _variables([goal]):
            solutions = [_unify(terms[:1], terms[1:], bindings)]
        elif _is_comparison(goal):
            solutions = [bindings] * _compare(name, *terms)
        elif (name, len(terms) - weighted) in self.facts:
            solutions = [extended for extended, _, _ in self.matches(goal, bindings)]
        else:
            call = _canonical((), [goal])[1][0]
            complete = table is None or call in self.tables
            answers = self.all_answers(call) if complete else table.setdefault(call, {})
            solutions = [_unify(terms, self.with_new_variables(answer), bindings) for answer in answers]
        for solution in solutions:
            yield from self.solve(goals[1:], solution, table)

    def all_answers(self, call):
        """Apply every clause to every call met, until nothing is new."""
        if call not in self.tables:
            table, before = {call: {}}, None
            while before != (before := [len(answers) for answers in table.values()]):
                for goal, answers in list(table.items()):
                    for clause in self.clauses(goal):
                        names = {}
                        bindings = _unify(goal[1], self.renamed(clause.head, names)[1], {})
                        body = [self.renamed(each, names) for each in clause.body]
                        for solution in () if bindings is None else self.solve(body, bindings, table):
                            answers[_canonical(goal[1], [], solution)[0]] = None
            self.tables |= table
        return self.tables[call]

    def with_new_variables(self, terms):
        names = {}
        return [
            names.setdefault(term, Var(next(self.fresh))) if isinstance(term, Var) else term for term in terms
        ]

    def matches(self, goal, bindings):
        name, terms, weighted, _ = goal
        for row, weight, source in self.facts[name, len(terms) - weighted]:
            extended = _unify(terms, (*row, weight) if weighted else row, bindings)
            if extended is not None:
                yield extended, weight, source

    def is_test(self, goal):
        return goal[3] or _is_comparison(goal)

    def require_bound(self, goal, used_later):
        free = _variables([goal])
        assigns = goal[0] == "eq" and not goal[3] and sum(isinstance(term, Var) for term in goal[1]) == 1
        if free and not assigns and (_is_comparison(goal) or free & used_later):
            raise Unbound


def true_answers(program, facts, queries):
    """For each (name, arguments), the set of all that the rules imply."""
    prover = _Prover(program, facts)
    return [set(prover.all_answers(_canonical((), [(*query, False, False)])[1][0])) for query in queries]


def _compare(name, left, right):
    a, b = _number(left), _number(right)
    return _ORDERINGS[name](a, b) if name in _ORDERINGS else (left == right or a == b) == (name == "eq")


def _is_comparison(goal):
    return goal[0] in ("eq", "neq", *_ORDERINGS)


def _number(value):
    return float(value) if re.fullmatch(r"-?[0-9.]+", str(value)) else math.nan


def _variables(goals):
    return {term for goal in goals for term in goal[1] if isinstance(term, Var)}


def _value(term, bindings):
    while term in bindings:
        term = bindings[term]
    return term


def _bound(goal, bindings):
    return goal[0], tuple(_value(term, bindings) for term in goal[1]), *goal[2:]


def _unify(left, right, bindings):
    bindings = dict(bindings)
    for pair in zip(left, right, strict=True):
        a, b = (_value(term, bindings) for term in pair)
        if a == b:
            continue
        if not isinstance(a, Var) and not isinstance(b, Var):
            return None
        bindings.update({a: b} if isinstance(a, Var) else {b: a})
    return bindings


def _canonical(answer, goals, bindings=None):
    names = {}

    def rename(terms):
        values = (_value(term, bindings or {}) for term in terms)
        return tuple(names.setdefault(v, Var(len(names))) if isinstance(v, Var) else v for v in values)

    return rename(answer), tuple((name, rename(terms), *marks) for name, terms, *marks in goals)


def loss(scores, signs, kind, margin=0.0):
    """`signs` has 1 for each right answer and -1 for each wrong one."""
    right = [scores[answer] for answer in scores if signs.get(answer, 0) > 0]
    wrong = [scores[answer] for answer in scores if signs.get(answer, 0) < 0]
    if kind == "posneg":
        return sum(map(_surprise, right)) - sum(math.log(1 - score) for score in wrong)
    total = sum(right) + math.exp(margin) * sum(wrong)
    return sum(_surprise(score / total if score > 1e-14 else 0) for score in right) / len(right)


def _surprise(score):
    return -math.log(score if score > 1e-14 else 1e-15)
