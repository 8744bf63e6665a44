"""Whatever besides the scores decided a head, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from proppr_parse.explain.explanation import Note
from proppr_parse.explain.failures import Attempt, clause_behind
from proppr_parse.explain.tracing import ParsedPost
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_ITEM
from proppr_parse.parser import predicates as p
from proppr_parse.trees.arcs import Arcs, is_projective


class HeadChoice(NamedTuple):
    """One word's head in one pass. Words and heads are places among the parsed words."""

    parsed: ParsedPost
    query: Signature
    place: int
    scores: dict[int, float]
    heads: list[int]

    @property
    def head(self) -> int:
        return self.heads[self.place - 1]

    def allows(self, head: int) -> bool:
        batch = self.parsed.batch
        forced = scores_of(batch.forced, self.place)
        return head not in scores_of(batch.forbidden, self.place) and (not forced or head in forced)


def scores_of(arcs: Arcs, place: int) -> dict[int, float]:
    """A word's heads, best first."""
    rows = slice(arcs.starts[place - 1], arcs.starts[place])
    pairs = zip(arcs.heads[rows].tolist(), arcs.scores[rows].tolist(), strict=True)
    return dict(sorted(pairs, key=lambda pair: (-pair[1], pair[0])))


def notes_on_choice(choice: HeadChoice, asked: int | None) -> Iterator[Note]:
    names, scores, chosen = choice.parsed.names, choice.scores, choice.head
    best = next(iter(scores), None)
    for head in dict.fromkeys((best, asked)):
        if head is not None and not choice.allows(head):
            subject = names[head] + (" scores highest, but" if head == best else " is ruled out:")
            yield Note("constraint", f"{subject} {_constraint_on(choice, head)}.")

    greedy = next(filter(choice.allows, scores), None)
    if greedy is not None and scores[greedy] > scores.get(chosen, 0):
        overruled = f"The tree decoder overruled the greedy choice, {names[greedy]}"
        yield Note("decoder", f"{overruled}: {_why_not_in_tree(choice, greedy)}.")
    reads_shortlist = p.SHORTLIST in choice.parsed.parser.passes.program.reachable(choice.query)
    if list(scores) == [chosen] and reads_shortlist:
        listed = choice.parsed.batch.facts.tables[p.SHORTLIST].rows[:, 0] == FIRST_ITEM + choice.place
        if listed.sum() == 1:
            yield Note("unrivalled", "The first pass left no other head. Explain the draft to see why.")
    if chosen not in scores:
        need = "every token needs a head" if greedy is None else "the tree needs it"
        yield Note("unproved", f"No rule proves the arc to {names[chosen]}. It was made because {need}.")


def notes_on_attempt(choice: HeadChoice, asked: int, attempt: Attempt) -> Iterator[Note]:
    """Why a head has no score."""
    parsed, name = choice.parsed, choice.parsed.names[asked]
    passes = parsed.parser.passes
    yield from notes_on_search(name, attempt)
    if any(goal.signature in p.TREE for goal in attempt.failures) and passes.defines(p.DRAFT):
        draft = passes.arcs(p.DRAFT, parsed.batch, parsed.parser.weights[p.DRAFT.name])
        score, least = scores_of(draft, choice.place).get(asked), passes.settings.least_listed()
        if (score is None or score < least) and passes.heads(parsed.batch, draft)[choice.place - 1] != asked:
            cause = "it has no proof" if score is None else f"its score, {score:.2g}, is below {least:g}"
            kept_off = f"The first pass kept {name} off the shortlist: there {cause}"
            yield Note("shortlist", f"{kept_off}. Explain the draft to see why.")


def notes_on_search(name: str, attempt: Attempt) -> Iterator[Note]:
    """Whatever kept an answer from a score, other than goals that failed."""
    if attempt.proved:
        cause = "push or a budget stopped before it, or one of its steps has no strength"
        yield Note("unreached", f"{name} has a proof, but the walk never got there: {cause}.")
    elif not attempt.exhausted:
        yield Note("budget", f"The search for a proof of {name} was cut short, so a long one may exist.")
    elif not attempt.failures:
        yield Note("circular", f"Every attempt to prove {name} runs in a circle.")


def _constraint_on(choice: HeadChoice, head: int) -> str:
    parsed, place = choice.parsed, choice.place
    if head in scores_of(parsed.batch.forbidden, place):
        return f"the rule at {clause_behind(parsed, p.FORBID, place, head)} forbids it"
    forced = list(scores_of(parsed.batch.forced, place))
    wanted = " or ".join(parsed.names[other] for other in forced)
    return f"the rule at {clause_behind(parsed, p.FORCE, place, forced[0])} forces {wanted}"


def _why_not_in_tree(choice: HeadChoice, head: int) -> str:
    """What would be wrong with the tree if this one arc were swapped in."""
    heads, names = choice.heads, choice.parsed.names
    if head == 0 and choice.parsed.parser.passes.settings.roots == "one":
        return f"the tree has one root, and that is {names[heads.index(0) + 1]}"
    above = head
    for _ in heads:
        if above == choice.place:
            return f"{names[head]} is itself under {names[choice.place]}, so that arc would close a cycle"
        above = above and heads[above - 1]
    if not is_projective([head if word == choice.place else own for word, own in enumerate(heads, 1)]):
        return "that arc would cross another"
    return "the tree as a whole scores no better with it"
