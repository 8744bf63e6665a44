"""A compiler whose steps say where they come from.

It makes the graph that the parser's own compiler makes, with the same strengths, so that even push
goes the same way. Each step just has one more feature, of no weight: a mark that names its place in
the rules and the values of its goal.
"""

from __future__ import annotations

from typing import NamedTuple

from proppr_parse.logic import opcodes as op
from proppr_parse.logic.assembler import Assembler, Label
from proppr_parse.logic.compiler import Compiler
from proppr_parse.logic.relations import Relations
from proppr_parse.logic.states import Bound, Call
from proppr_parse.logic.syntax import Clause, Program
from proppr_parse.logic.values import NO_FEATURES, FeatureName, Symbols

# No rule file can spell these, since a name cannot hold a carriage return.
MARK = "\rstep"
# A step whose generators find nothing must still get NO_FEATURES, though its mark is there. So it
# always gets it, and any real feature brings along this one, whose weight is the opposite.
HAS_FEATURES = "\rfeatures"


class StepSite(NamedTuple):
    """A mark's arguments are the number of its site, then the values of the `Bound` arguments of `call`."""

    call: Call
    clause: Clause | None


class _UnsharingAssembler(Assembler):
    """Gives every step a label of its own, which the mark before it joins."""

    def emit(self, *words: int | Label) -> None:
        if words[0] == op.SHARED_STEP and isinstance(words[1], int):
            _emit_feature(self, self.shared_features[words[1]])
        super().emit(*((op.END_STEP, True) if words[0] in (op.SHARED_STEP, op.END_STEP) else words))


class MarkingCompiler(Compiler):
    assembler = _UnsharingAssembler

    def __init__(
        self, program: Program, relations: Relations, symbols: Symbols, *, max_depth: int, fold: bool
    ) -> None:
        super().__init__(program, relations, symbols, max_depth=max_depth, fold=fold)
        self.sites: list[StepSite] = []

    def before_step(self, call: Call, clause: Clause | None) -> None:
        values = [arg.number for arg in call.args if isinstance(arg, Bound)]
        _emit_feature(self.asm, (MARK, str(len(self.sites))), *values)
        self.sites.append(StepSite(call, clause))
        if clause and clause.features and all(group.generator for group in clause.features):
            _emit_feature(self.asm, NO_FEATURES)

    def before_features(self) -> None:
        clause = self.sites[-1].clause
        if clause and all(group.generator for group in clause.features):
            _emit_feature(self.asm, (HAS_FEATURES,))


def _emit_feature(asm: Assembler, name: FeatureName, *registers: int) -> None:
    asm.features((name[0], [*map(asm.symbol, name[1:]), *registers]))
