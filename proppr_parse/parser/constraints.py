"""Rules that are given to a trained parser, and obeyed without retraining."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from proppr_parse.engine.facts import Facts
from proppr_parse.logic.syntax import Signature
from proppr_parse.parser import predicates as p
from proppr_parse.parser.constraint_files import ConstraintRules
from proppr_parse.parser.hard_rules import single_labels
from proppr_parse.parser.labelling import Choice, WrittenLabels
from proppr_parse.parser.passes import Batch, Passes
from proppr_parse.parser.settings import Settings
from proppr_parse.trees.arcs import Arcs
from proppr_parse.trees.sentence import Sentence


class Constraints:
    """They are a program of their own, so their helpers and the model's cannot clash."""

    def __init__(self, rules: ConstraintRules, settings: Settings) -> None:
        lexicons = rules.lexicons.copy() if rules.lexicons else Facts()
        self._passes = Passes(rules.program, lexicons, settings, projective=False)
        self._labels = WrittenLabels(self._passes, lexicons) if self._passes.defines(p.RELATION) else None
        self.rules = rules
        self.single_labels, self.digest = single_labels(rules.program), rules.digest

    @property
    def wanted(self) -> frozenset[Signature]:
        return frozenset(self._passes.wanted)

    @property
    def touch_labels(self) -> bool:
        return bool(self._labels or self.single_labels)

    def impose(self, batch: Batch, sentences: Sequence[Sentence], kinds: Collection[str]) -> None:
        """Forbid what either program forbids. Where both force a word's head, these rules decide."""
        own = self._passes.begin(sentences, kinds=kinds)
        self._passes.constrain(own)
        batch.forbidden = _together(batch.forbidden, own.forbidden)
        undecided = np.diff(own.forced.starts) == 0
        batch.forced = _together(batch.forced.select(undecided[batch.forced.words]), own.forced)

    def label_choices(
        self, sentences: Sequence[Sentence], kinds: Collection[str], tree: np.ndarray, heads: np.ndarray
    ) -> Iterator[Choice]:
        if self._labels:
            own = self._passes.begin(sentences, kinds=kinds)
            self._passes.show_tree(own, tree, ())
            yield from self._labels.choices(own, heads, precedence=0)


def _together(one: Arcs, other: Arcs) -> Arcs:
    order = np.argsort(np.r_[one.words, other.words], kind="stable")
    heads, scores = np.r_[one.heads, other.heads], np.r_[one.scores, other.scores]
    return Arcs(one.starts + other.starts, heads[order], scores[order])
