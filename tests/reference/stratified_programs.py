"""Small random programs with "or", negated rules, rules in generators, and recursion anywhere in a body.

Every variable has a value where it needs one, so no query may fail.
"""

import random

from reference.naive_prover import Var
from reference.random_programs import CONSTANTS, Case

_FACTS = {"u": 1, "e": 2, "t": 3}


def stratified_case(seed, recursive_walk=False):
    """`low` and `high` are strata of helpers. The walk calls them only to test or to generate."""
    rng = random.Random(seed)
    low, high = ({f"{name}{n}": rng.randint(1, 2) for n in range(2)} for name in ("low", "high"))
    walked = {"p0": 2, "p1": rng.randint(1, 2)}
    writers = {name: _Writer(rng, low, {}) for name in low} | {
        name: _Writer(rng, low | high, low) for name in high
    }
    for name in walked:
        callable_ = {other: n for other, n in walked.items() if recursive_walk or other > name}
        writers[name] = _Writer(rng, callable_, low | high, featured=True)
    clauses = [
        writers[name].clause(name, arity, facts_only=number == 0 and (recursive_walk or name not in walked))
        for name, arity in (walked | high | low).items()
        for number in range(2)
    ]
    places = rng.choice([(None, Var(0)), (None, Var(0)), (Var(0), Var(1)), (Var(0), Var(0)), (Var(0), None)])
    query = tuple(place or rng.choice(CONSTANTS) for place in places)
    rows = {
        name: list(dict.fromkeys(tuple(rng.choices(CONSTANTS, k=arity)) for _ in range(2 * arity + 1)))
        for name, arity in _FACTS.items()
    }
    return Case.of("\n".join(clauses), "p0", [query], **rows)


class _Writer:
    def __init__(self, rng, callable_, negatable, featured=False):
        self.rng, self.callable, self.negatable, self.featured = rng, callable_, negatable, featured
        self.variables = 0

    def clause(self, name, arity, facts_only):
        rng, bound = self.rng, []
        body = self.goals(bound, {} if facts_only else self.callable, depth=2)
        head = ",".join(rng.choice([*bound * 4, *CONSTANTS[:1]]) for _ in range(arity))
        features = ""
        if self.featured and rng.random() < 0.7:
            found = []
            generator = self.goals(found, self.negatable, depth=1)
            features = f" {{f({rng.choice([*found * 3, 'a'])}) : {generator}}}"
        return f"{name}({head}) :- {body}{features}."

    def goals(self, bound, rules, depth):
        return ", ".join(
            self.goal(bound, rules, depth) for _ in range(self.rng.choice([1, 2, 2] + [3] * (depth > 1)))
        )

    def goal(self, bound, rules, depth):
        rng, roll = self.rng, self.rng.random()
        if bound and roll < 0.2:
            return "not " + self.atom(list(bound), self.negatable or _FACTS)
        if bound and depth and roll < 0.3:
            return f"\\+ ({self.goals(list(bound), self.negatable, depth - 1)})"
        if depth and 0.3 < roll < 0.42:
            shared, branches = self.new_variable(), []
            for _ in range(2):
                inner = list(bound)
                goals = self.goals(inner, rules, depth - 1)
                branches.append(f"{goals}, {shared} = {rng.choice([*inner, 'a'])}")
            bound.append(shared)
            return f"({' ; '.join(branches)})"
        return self.atom(bound, rules if rules and rng.random() < 0.6 else _FACTS)

    def atom(self, bound, predicates):
        rng = self.rng
        name, args = rng.choice(list(predicates)), []
        for _ in range(predicates[name]):
            roll = rng.random()
            if bound and roll < 0.5:
                args.append(rng.choice(bound))
            elif roll > 0.85:
                args.append(rng.choice(["_", *CONSTANTS]))
            else:
                bound.append(self.new_variable())
                args.append(bound[-1])
        return f"{name}({','.join(args)})"

    def new_variable(self):
        self.variables += 1
        return f"V{self.variables}"
