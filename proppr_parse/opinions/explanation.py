"""Why an opinion was found, or why not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.logic.values import FeatureName, format_atom
from proppr_parse.opinions import predicates as p
from proppr_parse.opinions.decoding import chosen_pairs, confidences
from proppr_parse.opinions.extractor import raw_post
from proppr_parse.opinions.facts import FIRST_SPAN, SpanFacts
from proppr_parse.opinions.opinion import POLARITIES, Span, occurrences, overlap
from proppr_parse.opinions.passes import lexicon_facts
from proppr_parse.opinions.proposals import REACH
from proppr_parse.opinions.taggers.characters import ASPECT, OPINION, ROLES
from proppr_parse.support.errors import InputError

if TYPE_CHECKING:
    from proppr_parse.opinions.extractor import Extractor

_MOST_RIVALS, _MOST_EVIDENCE = 2, 5


@dataclass(frozen=True)
class Evidence:
    """A feature's weight times its value. Above 0 it speaks for the answer."""

    feature: str
    effect: float
    file: str
    line: int


@dataclass(frozen=True)
class Account:
    """`outcome` is found, forced, unsure, displaced, refused or unproposed.

    `taggers` has each tagger's probability for the two spans. The rules judged only the first four outcomes.
    """

    aspect: str
    aspect_span: Span
    opinion: str
    opinion_span: Span
    outcome: str
    reason: str
    taggers: dict[str, dict[str, float]]
    polarity: str | None = None
    confidence: float | None = None
    verdict_evidence: tuple[Evidence, ...] = ()
    polarity_evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class OpinionExplanation:
    text: str
    threshold: float
    accounts: tuple[Account, ...]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        if not self.accounts:
            return "No opinion: the taggers propose no pair. Ask about one with --aspect and --opinion."
        return "\n\n".join("\n".join(_lines(account)) for account in self.accounts)


def explain(extractor: Extractor, text: str, aspect: str | None, opinion: str | None) -> OpinionExplanation:
    for words in (aspect, opinion):
        if words is not None and not occurrences(text, words):
            raise InputError(f"{words!r:.40} is not in the post")
    post = _JudgedPost(extractor, text)
    rows = [
        row
        for row in np.argsort(-post.confidences, kind="stable").tolist()
        if all(
            words in (None, text[slice(*span)])
            for words, span in zip((aspect, opinion), post.pairs[row], strict=True)
        )
    ]
    rivals = [row for row in rows if row not in post.chosen][:_MOST_RIVALS]
    accounts = [post.judged_account(row) for row in (*(row for row in rows if row in post.chosen), *rivals)]
    if not accounts:
        accounts = [post.unjudged_account(*pair) for pair in post.pairs_to_doubt(aspect, opinion)]
    return OpinionExplanation(text, extractor.threshold, tuple(accounts))


class _JudgedPost:
    def __init__(self, extractor: Extractor, text: str) -> None:
        self.extractor, self.text, self.passes = extractor, text, extractor.passes
        self.facts: SpanFacts = extractor.facts([raw_post(text, 1)], parse_all=True)
        self.judged = self.passes.judge(self.facts, extractor.weights)
        self.confidences = confidences(self.judged)
        self.chosen = chosen_pairs(self.facts, self.judged, extractor.threshold)
        self.pairs = [tuple(map(self.facts.offsets, pair)) for pair in self.judged.pairs.tolist()]

    def judged_account(self, row: int) -> Account:
        spans, threshold = self.pairs[row], self.extractor.threshold
        confidence, polarity = float(self.confidences[row]), POLARITIES[self.judged.polarities[row].argmax()]
        if self.judged.forced[row]:
            return self._account(spans, "forced", "a clause of force/3 holds", polarity, confidence)
        chances = self.judged.verdicts[row], self.judged.polarities[row].max()
        parts = "{:.2f} for the pair times {:.2f} for its polarity".format(*chances)
        outcome, reason = "found", f"its confidence, {parts}, reaches the threshold of {threshold:g}"
        if confidence < threshold:
            outcome, reason = "unsure", f"its confidence, {parts}, is below the threshold of {threshold:g}"
        elif row not in self.chosen:
            rival = next(
                self.pairs[other]
                for other in self.chosen
                for role, theirs in enumerate(self.pairs[other])
                if any(
                    overlap(ours, theirs) and (own, ours) != (role, theirs) for own, ours in enumerate(spans)
                )
            )
            outcome, reason = "displaced", f"it cuts across the surer {' → '.join(map(self._words, rival))}"
        runner_up = POLARITIES[np.argsort(-self.judged.polarities[row], kind="stable")[1]]
        evidence = self._evidence(p.VERDICT, row, p.YES), self._evidence(p.POLARITY, row, polarity, runner_up)
        return self._account(spans, outcome, reason, polarity, confidence, *evidence)

    def pairs_to_doubt(self, aspect: str | None, opinion: str | None) -> list[tuple[Span, Span]]:
        """The asked words, with the likeliest span in place of any that were not given."""
        if aspect is None and opinion is None:
            return [
                (self.facts.offsets(a), self.facts.offsets(o))
                for a, o in self.facts.proposed[:_MOST_RIVALS].tolist()
            ]
        options = []
        for role, words in ((ASPECT, aspect), (OPINION, opinion)):
            ranked = np.argsort(-self.facts.proposals.probabilities(role, self.facts.spans).mean(axis=0))
            options.append(
                occurrences(self.text, words) if words else list(map(self.facts.offsets, ranked[:3].tolist()))
            )
        pairs = [(one, other) for one in options[0] for other in options[1]]
        near = (lambda pair: abs(pair[0][1] - pair[1][0])) if aspect and opinion else (lambda pair: 0)
        return sorted(pairs, key=lambda pair: (overlap(*pair), near(pair)))[:1]

    def unjudged_account(self, aspect: Span, opinion: Span) -> Account:
        spans = (aspect, opinion)
        numbers = self.facts.numbers_of(np.array(spans))
        if (self.facts.proposed == numbers).all(axis=1).any():
            return self._account(spans, "refused", "; ".join(self._failed_goals(numbers)))
        likely = self.facts.proposals.likely
        doubts = [
            f"the taggers do not take {self._words(span)} for an {ROLES[role]}"
            for role, span in enumerate(spans)
            if list(span) not in likely[role].tolist()
        ]
        reason = " and ".join(doubts) or (
            f"the spans are unlikely together, overlap, or are parted by a repost or {REACH} characters"
        )
        return self._account(
            spans, "unproposed", f"{reason}; --aspects or a clause of force/3 can overrule them"
        )

    def _account(self, spans: tuple[Span, ...], outcome: str, reason: str, *judged: Any) -> Account:
        proposals = self.facts.proposals
        taggers = {
            ROLES[role]: dict(
                zip(
                    proposals.lattices,
                    proposals.probabilities(role, np.array([span]))[:, 0].round(3).tolist(),
                    strict=True,
                )
            )
            for role, span in enumerate(spans)
        }
        aspect, opinion = spans
        return Account(
            self._words(aspect), aspect, self._words(opinion), opinion, outcome, reason, taggers, *judged
        )

    def _words(self, span: Span) -> str:
        return self.text[slice(*span)]

    def _evidence(
        self, query: Signature, row: int, answer: str, rival: str | None = None
    ) -> tuple[Evidence, ...]:
        """The strongest features on the way to one answer, each less its twin on the way to a rival."""
        effects = self._effects(query, row, answer)
        for name, effect in self._effects(query, row, rival).items() if rival else ():
            twin = tuple(answer if part == rival else part for part in name)
            effects[twin] = effects.get(twin, 0.0) - effect
        templates = reversed(list(self.passes.program.templates()))
        places = {(each.name, 1 + len(each.args)): each.place for each in templates}
        written = (name for name in effects if effects[name] and (name[0], len(name)) in places)
        return tuple(
            Evidence(format_atom(name), round(effects[name], 3), *places[name[0], len(name)][:2])
            for name in sorted(written, key=lambda name: -abs(effects[name]))[:_MOST_EVIDENCE]
        )

    def _effects(self, query: Signature, row: int, answer: str) -> dict[FeatureName, float]:
        args = np.array([[*(FIRST_SPAN + self.judged.pairs[row]), self.facts.symbols[answer]]])
        prover, weights = self.passes.prover, self.extractor.model.weights[query.name]
        asked = prover.queries(query.name, (None, None, None), args)
        graph, _ = prover.graph_of(asked, self.extractor.weights[query.name], self.facts)
        effects: dict[FeatureName, float] = defaultdict(float)
        for label in graph.step_label[: graph.counts[at.STEPS]].tolist():
            for feature in range(*graph.label_features[label : label + 2]):
                length, *values = graph.feature_name[feature].tolist()
                name = tuple(map(self.facts.symbols.text, values[:length]))
                effects[name] += weights.get(name, 0.0) * float(graph.feature_value[feature])
        return effects

    def _failed_goals(self, pair: np.ndarray) -> Iterator[str]:
        """For each clause of `candidate`, the first goal past which no proof gets."""
        program = self.passes.program
        others = [clause for clause in program.clauses if clause.head.signature != p.CANDIDATE]
        for clause in program.definitions[p.CANDIDATE]:
            for count, goal in enumerate(clause.body, 1):
                facts = lexicon_facts(self.extractor.model.lexicons, self.passes.prover.symbols.names)
                shortened = Program([*others, replace(clause, body=clause.body[:count])])
                prover = Prover(shortened, facts, checked=self.passes.prover.relations)
                asked = prover.queries(p.CANDIDATE.name, (None, None), FIRST_SPAN + pair[None], distinct=True)
                if not any(
                    len(part.args)
                    for part in prover.answer(asked, Weights(symbols=facts.symbols), self.facts)
                ):
                    yield f"{goal} fails at {goal.place.file}:{goal.place.line}"
                    break


def _lines(account: Account) -> Iterator[str]:
    is_found = account.outcome in ("found", "forced")
    judged = f": {account.polarity}, {account.confidence:.2f}" if account.polarity else ""
    yield f"{account.aspect} → {account.opinion}{judged}"
    yield f"  {'Found' if is_found else 'Not found'}: {account.reason}."
    for role, chances in account.taggers.items():
        yield f"  As an {role}: " + ", ".join(f"{tagger} {chance:.2f}" for tagger, chance in chances.items())
    sections = {"the pair": account.verdict_evidence, account.polarity: account.polarity_evidence * is_found}
    for title, evidence in sections.items():
        if evidence:
            yield f"  For and against {title}:"
            yield from (f"    {e.effect:+6.2f}  {e.feature}  ({e.file}:{e.line})" for e in evidence)
