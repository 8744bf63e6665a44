"""Every distinct match of some goals in finished trees."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import numpy as np

from proppr_parse.engine.facts import Facts
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.sequences import item_values
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.values import FIRST_INTEGER, FIRST_ITEM, ZERO, BatchSymbols, Symbols
from proppr_parse.parser.predicates import ROOT
from proppr_parse.query import spelling
from proppr_parse.query.facts import FinishedTrees
from proppr_parse.query.kinds import Kind
from proppr_parse.query.match import Match, Value
from proppr_parse.query.plan import Plan, make_plan
from proppr_parse.query.planner import NO_VALUE
from proppr_parse.query.predicates import MATCHES, offered_to_search
from proppr_parse.query.program import placing_faults
from proppr_parse.query.trees import SentenceTrees, Trees
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath
from proppr_parse.support.tally import Tally
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence

_BATCH_TOKENS = 20_000
_MOST_SYMBOLS = 100_000


class Search:
    """Goals, ready to run on one thread. `rules` is a file of the user's own predicates."""

    def __init__(self, goals: str | Plan, rules: FilePath | None = None) -> None:
        self.plan = plan = make_plan(goals, rules) if isinstance(goals, str) else goals
        self.variables = tuple(plan.variables)
        lexicons = plan.lexicons.copy() if plan.lexicons else Facts()
        self._prover = Prover(plan.program, lexicons, built_in=offered_to_search())
        self._weights = Weights(symbols=lexicons.symbols)
        self._wanted = {goal.signature for clause in plan.program.clauses for goal in clause.goals}
        self._symbols, self._tally = BatchSymbols(lexicons.symbols), Tally()

    def matches(self, sentences: Iterable[Sentence]) -> Iterator[Match]:
        """In the order of the sentences, which must have heads."""
        for batch in in_batches(sentences, _BATCH_TOKENS, lambda sentence: len(sentence.tokens) + 1):
            yield from self.find(SentenceTrees(batch), self._tally)

    def notices(self) -> list[str]:
        """Labels and tags of the goals that no token given to `matches` has had."""
        return list(spelling.notices(self.plan.written_values, self._tally))

    def find(self, trees: Trees, tally: Tally) -> list[Match]:
        """A batch's matches, by sentence and then by the variables' places and values."""
        # Batches share most of their words, which are kept for a while, unless a pattern reads them all.
        if self.plan.patterns or len(self._symbols) > _MOST_SYMBOLS:
            self._symbols = BatchSymbols(self._prover.symbols)
        facts = FinishedTrees(trees, self._wanted, self._symbols)
        spelling.note_values(self.plan.written_values, lambda column: facts.texts(column)[0], tally)
        if self.plan.patterns:
            facts.add_table(MATCHES, *self._matching_texts(facts.symbols).T)
        numbers, answers = self._answers(facts)
        if not len(numbers):
            return []
        columns = [
            self._column(facts, numbers, *each) for each in zip(self.variables, answers.T, strict=True)
        ]
        order = np.lexsort([*(ranks for _, _, ranks in reversed(columns)), numbers])
        if self.plan.phrases:  # two tokens may head the same text
            keys = np.column_stack([numbers, *(ranks for _, _, ranks in columns)])[order]
            order = order[np.r_[True, (keys[1:] != keys[:-1]).any(axis=1)]]
        named = list(zip(self.variables, columns, strict=True))
        return [
            Match(
                trees.sent_id(number),
                {name: values[row] for name, (values, _, _) in named},
                {name: places[row] for name, (_, places, _) in named if places[row] >= 0},
                trees,
                number,
            )
            for row, number in zip(order.tolist(), numbers[order].tolist(), strict=True)
        ]

    def _answers(self, facts: FinishedTrees) -> tuple[np.ndarray, np.ndarray]:
        """The number of each answer's sentence, and its values."""
        name, arity = self.plan.query
        args = np.repeat(item_values(facts.anchors)[:, None], arity, axis=1)
        with placing_faults():
            queries = self._prover.queries(name, (None, *range(arity - 1)), args, distinct=True)
            parts = list(self._prover.answer(queries, self._weights, facts))
        for problem in (problem for part in parts for problem in part.problems):
            sentence = facts.trees.sentence(problem.query)
            cause = f"the goals have too many ways to match sentence {sentence.id!r}; tie them together more"
            raise InputError(cause, sentence.file, sentence.line) from problem.error
        numbers = np.concatenate([np.zeros(0, int), *(part.query_of_row for part in parts)])
        return numbers, np.vstack([args[:0], *(part.args for part in parts)])[:, 1:]

    def _matching_texts(self, symbols: Symbols) -> np.ndarray:
        """Each pattern beside each text of the batch, the rules or the lexicons in which it is found."""
        texts = {**self._prover.symbols, **symbols}
        rows = [
            (texts[text], symbols[pattern])
            for pattern in self.plan.patterns
            for text in filter(re.compile(pattern).search, texts)
        ]
        return np.array(rows, np.int32).reshape(-1, 2)

    def _column(
        self, facts: FinishedTrees, numbers: np.ndarray, variable: str, answers: np.ndarray
    ) -> tuple[list[Value], list[int], np.ndarray]:
        """One variable's values, its places (-1 if it is no token), and ranks by which to sort."""
        if variable in self.plan.phrases:
            phrases = facts.phrases(answers - FIRST_ITEM - numbers - 1)
            answers = facts.encode(phrases)
        distinct, rows = np.unique(answers, return_inverse=True)
        items = distinct[distinct >= FIRST_ITEM] - FIRST_ITEM
        is_text = variable in self.plan.phrases or self.plan.variables[variable] is Kind.TEXT
        values = [_value(each, facts.symbols, is_text) for each in distinct[distinct < FIRST_ITEM].tolist()]
        # The numbers of texts depend on the batch, and the order of the matches must not.
        by_value = sorted(range(len(values)), key=lambda n: (isinstance(values[n], str), values[n] or 0))
        ranks = np.r_[np.argsort(by_value), len(values) + np.arange(len(items))]
        places = np.r_[np.full(len(values), -1), items - facts.anchor_of(items)]
        if len(items):
            forms, form_of_token = facts.texts("form")
            form_of_item = np.full(len(facts.items), -1)
            form_of_item[facts.members] = form_of_token
            values += [forms[form] if form >= 0 else ROOT for form in form_of_item[items].tolist()]
        return [values[row] for row in rows.tolist()], places[rows].tolist(), ranks[rows]


def _value(value: int, symbols: Symbols, is_text: bool) -> Value:
    if value >= FIRST_INTEGER and not is_text:
        return value - ZERO
    text = symbols.text(value)
    return float(text) if value < 0 else None if text == NO_VALUE else text
