"""Rules to bytecode: one routine for each shape of proof state, which lists that state's edges.

Only states where proofs may part or meet become nodes. A run of states with one way forward each
is folded into a single edge of several *steps*, so a long clause body costs no more than its lookups.
Goals that wait behind a recursive call are kept in `frames`, and so out of the shapes. Some programs
have endless shapes all the same, so routines are compiled as the engine asks for them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

from proppr_parse.logic import opcodes as op
from proppr_parse.logic.assembler import Assembler, Label
from proppr_parse.logic.frames import Frames
from proppr_parse.logic.lookup_memo import LookupMemo
from proppr_parse.logic.lookups import Lookup, matches_once, register_of
from proppr_parse.logic.relations import AFTER_LAST, BEFORE_FIRST, TESTS, Gap, Relations, Test
from proppr_parse.logic.states import JOIN, Bound, Call, Free, Instance, State, chosen_in, may_match
from proppr_parse.logic.syntax import Atom, Clause, Either, FeatureGroup, Program, Signature, Variable
from proppr_parse.logic.tabling import Solver
from proppr_parse.logic.values import BUILTIN, Symbols
from proppr_parse.support.errors import InputError

_LONGEST_EDGE = 400
# Effort counts steps and shapes, and the goals that wait at each. These allow a query a few seconds.
_EFFORT = 2_000_000
_EFFORT_PER_ATOM = 2_000
_EFFORT_PER_STEP = 20
_STEPS_PER_SHAPE = 3
_AHEAD_SHARE = 20

# For each argument of a query: None if it is given, else the number of its variable.
Pattern = tuple[int | None, ...]


class Compiler:
    """`relations` must not name a predicate that the rules define; `visible_relations` sees to that."""

    assembler = Assembler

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
        self.asm = self.assembler(symbols)
        self.shapes = [State((), ())]
        self.entries = [0]
        self.efforts = [0]
        self.binding_faults = self.asm.raised
        self.unfolds_recursion = False
        atoms = sum(1 + len(clause.goals) for clause in program.clauses)
        self.most_effort = self._effort_for_guesses = _EFFORT + _EFFORT_PER_ATOM * atoms
        self._lookup_memo = LookupMemo(self.asm, relations)
        self._solver = Solver(self.asm, program, relations)
        self._frames = Frames(self.asm, program, relations, self._expand, self._reach)
        self._max_depth = max_depth
        self._fold = fold
        self._shape_numbers: dict[State, int] = {}
        self._tabled_goals: dict[Signature, Atom] = {}
        self._variable_numbers = count(-1, -1)
        self._effort = 0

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

    def query_shape(self, name: str, pattern: Pattern, distinct: bool = False) -> int:
        """The shape of a query's first state. Its slots are the given arguments.

        With `distinct`, no proof is walked: that state has one edge to each answer that the rules imply.
        """
        signature = Signature(name, len(pattern))
        goal = self._frames.general_goal(signature)
        if distinct:
            goal = self._tabled_goals.setdefault(signature, Atom(name, goal.args, goal.place))
        args = tuple(Bound(at) if variable is None else Free(variable) for at, variable in enumerate(pattern))
        return self._shape_number(State(args, (Call(goal, args),)))

    def compile_from(self, shape: int, most: int) -> None:
        self.compile([shape], most)

    def compile(self, shapes: Iterable[int], ahead: int) -> None:
        """Compile what one query's budget allows of these shapes, and up to `ahead` that they lead to."""
        first_new, spent = len(self.shapes), 0
        for number in shapes:
            if not self.entries[number] and spent <= self.most_effort:
                spent += self._compile_shape(number)
        # Guesses may be endless, so each round takes a share of what is left for them.
        enough = self._effort_for_guesses - self._effort_for_guesses // _AHEAD_SHARE
        for number in range(first_new, first_new + ahead):
            if number == len(self.shapes) or self._effort_for_guesses <= enough:
                break
            self._effort_for_guesses -= self._compile_shape(number)

    def next_goal(self, shape: int) -> Atom:
        return _first(self.shapes[shape]).goal

    def is_too_deep(self, shape: int) -> bool:
        return self.shapes[shape].waiting() > self._max_depth

    def before_step(self, call: Call, clause: Clause | None) -> None:
        """A hook for subclasses: the step that proves `call`, by a clause or else directly, comes next."""

    def before_features(self) -> None:
        """A hook for subclasses: the features of one solution of a generator come next."""

    def _shape_number(self, state: State) -> int:
        shape = state.shape()
        self._effort += _STEPS_PER_SHAPE * (_EFFORT_PER_STEP + len(state.calls))
        if shape not in self._shape_numbers:
            self._shape_numbers[shape] = len(self.shapes)
            self.shapes.append(shape)
            self.entries.append(0)
            self.efforts.append(_EFFORT_PER_STEP)
        return self._shape_numbers[shape]

    def _compile_shape(self, number: int) -> int:
        """Returns all the effort spent. The shape is not charged for subroutines, which others share."""
        asm, shape, before = self.asm, self.shapes[number], self._effort
        self.entries[number] = asm.begin_routine()
        asm.blame(_first(shape).goal)
        if self.is_too_deep(number):
            asm.emit(op.TOO_DEEP)
            return 0
        registers = {slot: Bound(asm.temporary(), slot.chosen) for slot in shape.slots()}
        asm.emit(op.LOAD, len(registers), *(register.number for register in registers.values()))
        state = shape.renamed(dict(registers.items()))
        call, depth = _first(state), self._frames.check_depth(state, self._max_depth)
        if not self._is_recursive(call):
            self._expand(state)
        elif not self._frames.call(call, state.then(state.calls[1:]).past_joins(), depth):
            self.unfolds_recursion = True
            self._expand(state)
        self.efforts[number] += self._effort - before
        asm.write_subroutines()
        return self._effort - before

    def _expand(self, state: State) -> None:
        for clause in self._ways_forward(state):
            with self.asm.ending_at() as done:
                self._edges(state, clause, done)
        self.asm.emit(op.RETURN)

    def _ways_forward(self, state: State) -> Sequence[Clause | None]:
        """The clauses that may prove the first goal, or just None if it takes one step."""
        call = _first(state)
        if not self._is_walked(call):
            return [None]
        return [clause for clause in self.program.clauses_for(call.goal) if may_match(call.args, clause.head)]

    def _is_walked(self, call: Call) -> bool:
        return not (call.goal.negated or call.goal.signature in self.relations or self._is_tabled(call))

    def _is_tabled(self, call: Call) -> bool:
        return self._tabled_goals.get(call.goal.signature) is call.goal

    def _is_recursive(self, call: Call) -> bool:
        return call.goal.signature in self.program.recursive and self._is_walked(call)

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
            asm.raise_here(fault)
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
        return self._is_recursive(call) or len(self._ways_forward(state)) != 1

    def _reach(self, state: State, retry: Label) -> None:
        asm, state = self.asm, state.past_joins()
        if state.calls:
            shape, slots = self._shape_number(state), [slot.number for slot in state.slots()]
        elif state.framed:
            self._frames.resume(state, retry)
            return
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
        call, rest = _first(state), state.then(state.calls[1:])
        self._effort += _EFFORT_PER_STEP + len(state.calls)
        if clause is not None:
            return self._apply(clause, call, rest, no_step), no_step
        relation = self.relations.get(call.goal.signature)
        if call.goal.negated or isinstance(relation, Test):
            self._plain_step(call)
            return rest.bind(self._solver.solve([call], rest.free(), dead_end)[0]), no_step
        if relation is None:
            bindings, retry = self._solver.solve([call], rest.free(), no_step)
            self._plain_step(call.bind(bindings))
            return rest.bind(bindings), retry
        self.asm.blame(call.goal)
        lookup = Lookup(self.asm, call, relation, no_step)
        self.before_step(call.bind(lookup.bindings), None)
        lookup.emit_step()
        chosen |= chosen_in(lookup.bindings.values())
        return rest.bind(lookup.bindings), lookup.retry

    def _plain_step(self, call: Call) -> None:
        self.before_step(call, None)
        self.asm.emit(op.SHARED_STEP, self.asm.shared(BUILTIN))

    def _apply(self, clause: Clause, call: Call, rest: State, mismatch: Label) -> State:
        asm, instance = self.asm, Instance(self._variable_numbers)
        # A constant goes in a slot, so that clauses that differ only in it share the code that follows.
        for pair in instance.unify_head(call.args, clause.head, lambda text: Bound(asm.symbol(text), True)):
            asm.emit(op.SAME, *(register_of(asm, value) for value in pair), mismatch)
        if isinstance(call.goal, Either):
            self._plain_step(call)
        else:
            self.before_step(call.bind(instance.bindings), clause)
            self._label(clause, instance)
        alternatives = len(self.program.clauses_for(call.goal)) > 1
        join = (JOIN,) if alternatives and rest.calls and rest.calls[0] is not JOIN else ()
        rest = rest.bind(instance.bindings)
        return rest.then((*map(instance.call, clause.body), *join, *rest.calls))

    def _label(self, clause: Clause, instance: Instance) -> None:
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
                    repeats.append(self._generate(group, instance, done))
            twins = len({template.signature for template in templates}) < len(templates)
            asm.emit(op.END_STEP, any(repeats) or twins)

    def _generate(self, group: FeatureGroup, instance: Instance, done: Label) -> bool:
        """Emit one group's features. Returns whether it may make the same feature twice."""
        goals, templates = (list(map(instance.call, atoms)) for atoms in (group.generator, group.templates))
        bindings, solved = self._lookup_memo.solve_leading(goals, done)
        needed = [arg for template in templates for arg in template.args]
        found, retry = self._solver.solve([goal.bind(bindings) for goal in goals[solved:]], needed, done)
        bindings |= found
        features = [template.bind(bindings) for template in templates]
        self.asm.blame(group.templates[0])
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

        def operands(feature: Call) -> tuple[str, list[int]]:
            args = [register_of(asm, arg) for arg in feature.args if not isinstance(arg, Free)]
            return feature.goal.name, args[: len(feature.goal.args)]

        plain = [operands(feature) for feature in features if feature.goal.weight is None]
        asm.features(*plain)
        for feature in features:
            if feature.goal.weight is not None and not isinstance(value := feature.args[-1], Free):
                fault = feature.goal.place.fault(f"the value of {feature.goal} is not a weight or an integer")
                asm.features(operands(feature))
                asm.emit(op.SET_VALUE, register_of(asm, value, numeric=True), asm.fault(fault))


def visible_relations(program: Program, facts: Relations, built_in: Relations) -> Relations:
    """Facts hide rules, as in ProPPR. Rules hide built-ins, so that a new built-in breaks no rule file."""
    offered = {**TESTS, **built_in}
    return {
        **{name: relation for name, relation in offered.items() if name not in program.definitions},
        **facts,
    }


def _first(state: State) -> Call:
    return next(filter(None, state.calls))


def _is_constant(template: Atom) -> bool:
    return template.weight is None and all(isinstance(arg, str) for arg in template.args)
