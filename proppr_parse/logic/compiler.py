"""Rules to bytecode: one routine for each shape of proof state, which lists that state's edges.

Only states where proofs may part or meet become nodes. A run of states with one way forward each
is folded into a single edge of several *steps*, so a long clause body costs no more than its lookups.
A recursive program may have endless shapes, so routines are compiled as the engine asks for them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from itertools import count

from proppr_parse.logic import opcodes as op
from proppr_parse.logic.assembler import Assembler, Label
from proppr_parse.logic.lookup_memo import LookupMemo
from proppr_parse.logic.lookups import Lookup, matches_once, register_of
from proppr_parse.logic.relations import AFTER_LAST, BEFORE_FIRST, TESTS, Gap, Relations, Test
from proppr_parse.logic.states import JOIN, Bindings, Bound, Call, Free, State, Value, chosen_in, resolve
from proppr_parse.logic.syntax import Atom, Clause, FeatureGroup, Place, Program, Signature, Term, Variable
from proppr_parse.logic.values import BUILTIN, Symbols
from proppr_parse.support.errors import InputError

_LONGEST_EDGE = 400
# Effort counts steps and shapes, and the goals that wait at each. These allow a few seconds' worth.
_EFFORT = 2_000_000
_EFFORT_PER_ATOM = 2_000
_EFFORT_PER_STEP = 20
_STEPS_PER_SHAPE = 3
_AHEAD_SHARE = 20

# For each argument of a query: None if it is given, else the number of its variable.
Pattern = tuple[int | None, ...]
_Instantiate = Callable[[Atom], Call]


class Compiler:
    """`relations` must not name a predicate that the rules define; `visible_relations` sees to that."""

    def __init__(
        self,
        program: Program,
        relations: Relations,
        symbols: Symbols,
        *,
        max_depth: int = 200,
        fold: bool = True,
    ) -> None:
        self.program = program
        self.relations = relations
        self.asm = Assembler(symbols)
        self.shapes = [State((), ())]
        self.entries = [0]
        self._lookup_memo = LookupMemo(self.asm, relations)
        self.binding_faults: list[InputError] = []
        self._max_depth = max_depth
        self._fold = fold
        self._shape_numbers: dict[State, int] = {}
        self._successors: dict[int, list[int]] = {}
        self._reached: list[int] = []
        self._query_goals: dict[Signature, Atom] = {}
        self._variable_numbers = count(-1, -1)
        self._effort = 0
        atoms = sum(1 + len(clause.goals) for clause in program.clauses)
        self._most_effort = _EFFORT + _EFFORT_PER_ATOM * atoms

    def add_constants(self) -> None:
        """Give every constant its value now, so that a routine compiled late agrees with facts made early."""
        atoms = [atom for clause in self.program.clauses for atom in (clause.head, *clause.goals)]
        gaps = (self.relations.get(atom.signature) for atom in atoms)
        texts = [term for atom in (*atoms, *self.program.templates()) for term in atom.terms]
        texts += [
            text for gap in gaps if isinstance(gap, Gap) for text in (*gap.values, gap.to_anchor) if text
        ]
        for text in (BEFORE_FIRST, AFTER_LAST, *texts):
            if isinstance(text, str):
                self.asm.symbols[text]

    def query_shape(self, name: str, pattern: Pattern) -> int:
        """The shape of a query's first state. Its slots are the given arguments."""
        signature = Signature(name, len(pattern))
        clauses = self.program.definitions.get(signature)
        goal = clauses[0].head if clauses else Atom(name, ("_",) * len(pattern), Place("<query>", 1, 1))
        args = tuple(Bound(at) if variable is None else Free(variable) for at, variable in enumerate(pattern))
        return self._shape_number(State(args, (Call(self._query_goals.setdefault(signature, goal), args),)))

    def compile_from(self, shape: int, most: int) -> None:
        """Compile a shape and, nearest first, up to `most` shapes that it leads to."""
        waiting, seen = deque([shape]), {op.SOLUTION_SHAPE, shape}
        # Guessing ahead takes a share of the effort that is left, so needed shapes get the rest.
        enough = self._effort + max(self._most_effort - self._effort, 0) // _AHEAD_SHARE
        while waiting and most >= 0 and self._effort <= enough:
            number = waiting.popleft()
            if not self.entries[number]:
                self._compile_shape(number)
                most -= 1
            waiting += (successor for successor in self._successors[number] if successor not in seen)
            seen.update(self._successors[number])
        if self._effort > self._most_effort:
            # All at once, or the engine would stop to ask for each of them in turn.
            for number in range(op.SOLUTION_SHAPE + 1, len(self.shapes)):
                if not self.entries[number]:
                    self._compile_shape(number)

    def next_goal(self, shape: int) -> Atom:
        return next(filter(None, self.shapes[shape].calls)).goal

    def is_too_deep(self, shape: int) -> bool:
        return sum(call is not JOIN for call in self.shapes[shape].calls) > self._max_depth

    def before_step(self, call: Call, clause: Clause | None) -> None:
        """A hook for subclasses: the step that proves `call`, by a clause or else a relation, comes next."""

    def before_features(self) -> None:
        """A hook for subclasses: the features of one solution of a generator come next."""

    def _shape_number(self, state: State) -> int:
        shape = state.shape()
        self._effort += _STEPS_PER_SHAPE * (_EFFORT_PER_STEP + len(state.calls))
        if shape not in self._shape_numbers:
            self._shape_numbers[shape] = len(self.shapes)
            self.shapes.append(shape)
            self.entries.append(0)
        return self._shape_numbers[shape]

    def _compile_shape(self, number: int) -> None:
        asm, shape = self.asm, self.shapes[number]
        self.entries[number] = asm.begin_routine()
        self._reached = self._successors[number] = []
        if self.is_too_deep(number) or self._effort > self._most_effort:
            asm.emit(op.TOO_DEEP)
            return
        registers = {slot: Bound(asm.temporary(), slot.chosen) for slot in shape.slots()}
        asm.emit(op.LOAD, len(registers), *(register.number for register in registers.values()))
        state = shape.renamed(dict(registers.items()))
        for clause in self._ways_forward(state):
            with asm.ending_at() as done:
                self._edges(state, clause, done)
        asm.emit(op.RETURN)

    def _ways_forward(self, state: State) -> Sequence[Clause | None]:
        """The clauses that may prove the first goal, or just None if a relation decides it."""
        call = _first(state)
        if call.goal.signature in self.relations:
            return [None]
        clauses = self.program.definitions.get(call.goal.signature, [])
        return [clause for clause in clauses if not any(map(_clash, call.args, clause.head.args))]

    def _edges(self, state: State, clause: Clause | None, done: Label) -> None:
        """Emit the edges that leave a node by one clause, or by the matches of its first goal."""
        asm, dead_end, retry = self.asm, Label(), done
        self._lookup_memo = LookupMemo(asm, self.relations)
        try:
            chosen = chosen_in(state.values())
            state, retry = self._step(state, clause, done, dead_end, chosen)
            for _ in range(_LONGEST_EDGE):
                if self._is_node(state, chosen):
                    break
                state, _ = self._step(state, self._ways_forward(state)[0], dead_end, dead_end, chosen)
            self._reach(state, retry)
        except InputError as fault:
            self.binding_faults.append(fault)
            asm.emit(op.FAULT, asm.fault(fault))
        asm.mark(dead_end)
        asm.emit(op.DEAD_END, retry)

    def _is_node(self, state: State, chosen: set[Bound]) -> bool:
        if not self._fold or not state.calls or state.calls[0] is JOIN:
            return True
        if chosen - set(state.values()):
            return True  # proofs that differed only in the forgotten choice meet here
        call = _first(state)
        relation = self.relations.get(call.goal.signature)
        if relation is not None:
            return not matches_once(call, relation)
        return call.goal.signature in self.program.recursive or len(self._ways_forward(state)) != 1

    def _reach(self, state: State, retry: Label) -> None:
        asm = self.asm
        while state.calls and state.calls[0] is JOIN:
            state = State(state.answer, state.calls[1:])
        if state.calls:
            shape, slots = self._shape_number(state), [slot.number for slot in state.slots()]
            self._reached.append(shape)
        else:
            free = state.free()
            shape = op.SOLUTION_SHAPE
            names = (
                f"X{free.index(value) + 1}" if isinstance(value, Free) else value for value in state.answer
            )
            slots = [register_of(asm, name) for name in names]
        asm.emit(op.REACH, retry, shape, len(slots), *slots)

    def _step(
        self, state: State, clause: Clause | None, no_step: Label, dead_end: Label, chosen: set[Bound]
    ) -> tuple[State, Label]:
        """Prove the first goal one way. Returns the next state, and where to jump for the next way."""
        call, rest = _first(state), State(state.answer, state.calls[1:])
        self._effort += _EFFORT_PER_STEP + len(state.calls)
        if clause is not None:
            return self._apply(clause, call, rest, no_step), no_step
        if self._is_test(call):
            self.before_step(call, None)
            self.asm.emit(op.SHARED_STEP, self.asm.shared(BUILTIN))
            self._test(call, dead_end, set(rest.free()))
            return rest, no_step
        lookup = Lookup(self.asm, call, self.relations[call.goal.signature], no_step)
        self.before_step(call.bind(lookup.bindings), None)
        lookup.emit_step()
        chosen |= chosen_in(lookup.bindings.values())
        return rest.bind(lookup.bindings), lookup.retry

    def _is_test(self, call: Call) -> bool:
        return call.goal.negated or isinstance(self.relations[call.goal.signature], Test)

    def _test(self, call: Call, fail: Label, used_later: set[Free]) -> None:
        goal, relation = call.goal, self.relations[call.goal.signature]
        if not goal.negated:
            Lookup(self.asm, call, relation, fail)
            return
        for term, value in zip(goal.terms, call.args, strict=True):
            if value in used_later:
                raise goal.place.fault(
                    f"{term} has no value yet when {goal} is reached; move that goal later"
                )
        with self.asm.ending_at() as no_match:
            Lookup(self.asm, call, relation, no_match)
            self.asm.emit(op.JUMP, fail)

    def _apply(self, clause: Clause, call: Call, rest: State, mismatch: Label) -> State:
        variables: dict[Variable, Value] = {}
        bindings: Bindings = {}

        def value_of(term: Term) -> Value:
            if isinstance(term, str):
                return term
            if term not in variables:
                variables[term] = Free(next(self._variable_numbers))
            return resolve(variables[term], bindings)

        def instantiate(atom: Atom) -> Call:
            return Call(atom, tuple(map(value_of, atom.terms)))

        for given, term in zip(call.args, clause.head.args, strict=False):
            self._unify(resolve(given, bindings), value_of(term), bindings, mismatch)
        self.before_step(call.bind(bindings), clause)
        self._label(clause, instantiate)
        alternatives = len(self.program.definitions[call.goal.signature]) > 1
        join = (JOIN,) if alternatives and rest.calls and rest.calls[0] is not JOIN else ()
        rest = rest.bind(bindings)
        return State(rest.answer, (*map(instantiate, clause.body), *join, *rest.calls))

    def _unify(self, given: Value, own: Value, bindings: Bindings, mismatch: Label) -> None:
        if given == own:
            return
        if isinstance(own, Free):
            bindings[own] = given
        elif isinstance(given, Free):
            # In a slot, so that clauses that differ only in a constant share the code that follows.
            bindings[given] = Bound(self.asm.symbol(own), chosen=True) if isinstance(own, str) else own
        else:
            self.asm.emit(op.SAME, register_of(self.asm, given), register_of(self.asm, own), mismatch)

    def _label(self, clause: Clause, instantiate: _Instantiate) -> None:
        """Emit the step that carries a clause's features."""
        asm, groups = self.asm, clause.features
        templates = [template for group in groups for template in group.templates]
        if not templates:
            (name, arity), ordinal = clause.head.signature, self.program.ordinals[clause]
            asm.emit(op.SHARED_STEP, asm.shared(("clause", name, str(arity), str(ordinal))))
        elif len(templates) == 1 and not groups[0].generator and _is_constant(templates[0]):
            asm.emit(op.SHARED_STEP, asm.shared((templates[0].name, *map(str, templates[0].args))))
        else:
            repeats = []
            for group in groups:
                with asm.ending_at() as done:
                    repeats.append(self._generate(group, instantiate, done))
            twins = len({template.signature for template in templates}) < len(templates)
            asm.emit(op.END_STEP, any(repeats) or twins)

    def _generate(self, group: FeatureGroup, instantiate: _Instantiate, done: Label) -> bool:
        """Emit one group's features. Returns whether it may make the same feature twice."""
        retry = done
        calls = [instantiate(atom) for atom in (*group.generator, *group.templates)]
        bindings, solved = self._lookup_memo.solve_leading(calls[: len(group.generator)], done)
        for position in range(solved, len(group.generator)):
            call = calls[position].bind(bindings)
            if call.goal.signature not in self.relations:
                raise call.goal.place.fault(f"a generator cannot call the rule {call.goal.signature}")
            if self._is_test(call):
                self._test(call, retry, set(State((), tuple(calls[position + 1 :])).free()))
            else:
                lookup = Lookup(self.asm, call, self.relations[call.goal.signature], retry)
                bindings |= lookup.bindings
                retry = lookup.retry
        features = [call.bind(bindings) for call in calls[len(group.generator) :]]
        self.before_features()
        self._emit_features(features)
        if retry is not done:
            self.asm.emit(op.JUMP, retry)
        choices = chosen_in(bindings.values())
        return any(choices - set(feature.args[: len(feature.goal.args)]) for feature in features)

    def _emit_features(self, features: list[Call]) -> None:
        asm = self.asm
        for template, args in features:
            for term, value in zip(template.terms, args, strict=True):
                if isinstance(term, Variable) and isinstance(value, Free):
                    raise (term.place or template.place).fault(
                        f"{term} has no value yet when the feature {template} is made: features are made "
                        "before the body runs, so move this one to a clause of its own that the body calls"
                    )

        def operands(feature: Call) -> list[int]:
            args = [register_of(asm, arg) for arg in feature.args if not isinstance(arg, Free)]
            arity = len(feature.goal.args)
            return [1 + arity, asm.symbols[feature.goal.name], *args[:arity]]

        plain = [operands(feature) for feature in features if feature.goal.weight is None]
        if plain:
            asm.emit(op.FEATURES, len(plain), *(word for words in plain for word in words))
        for feature in features:
            if feature.goal.weight is not None and not isinstance(value := feature.args[-1], Free):
                fault = feature.goal.place.fault(f"the value of {feature.goal} is not a weight or an integer")
                asm.emit(op.FEATURES, 1, *operands(feature))
                asm.emit(op.SET_VALUE, register_of(asm, value, numeric=True), asm.fault(fault))


def visible_relations(program: Program, facts: Relations, built_in: Relations) -> Relations:
    """Facts hide rules, as in ProPPR. Rules hide built-ins, so that a new built-in breaks no rule file."""
    offered = {**TESTS, **built_in}
    return {
        **{name: relation for name, relation in offered.items() if name not in program.definitions},
        **facts,
    }


def _first(state: State) -> Call:
    call = state.calls[0]
    assert call is not JOIN
    return call


def _clash(given: Value, term: Term) -> bool:
    return isinstance(given, str) and isinstance(term, str) and given != term


def _is_constant(template: Atom) -> bool:
    return template.weight is None and all(isinstance(arg, str) for arg in template.args)
