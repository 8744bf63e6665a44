"""Why an arc has its label, and why not another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proppr_parse.explain.contrast import main_contrast
from proppr_parse.explain.explanation import Candidate, Explanation, Note
from proppr_parse.explain.failures import attempt_arc, clause_giving
from proppr_parse.explain.notes import notes_on_search
from proppr_parse.explain.proofs import MOST_PROOFS, Proofs
from proppr_parse.explain.tracing import ParsedPost, Trace
from proppr_parse.explain.wording import token_name
from proppr_parse.parser import predicates as p
from proppr_parse.parser.hard_rules import single_labels
from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.trees.scoring import same_label

_ROOT_NOTE = Note("root", "The root always gets the label root, and no other word does.")


def with_label_evidence(bare: Explanation, parsed: ParsedPost, place: int, head: int) -> Explanation:
    """`place` and `head` count the parsed words. The batch must have been shown its tree."""
    if bare.head and not head:
        joined = "This word heads a part of a repost chain. No rule labels the arc that joins the parts."
        return replace(bare, notes=(Note("repost", joined),))
    is_learned = p.RELATION.name in parsed.parser.weights
    found = (_learned if is_learned else _written)(bare, parsed, place, head)
    asked = bare.asked_label
    if asked is None or asked in (bare.label, *(each.label for each in found.candidates)):
        return found
    attempt = attempt_arc(parsed, p.RELATION, place, head, asked)
    notes = tuple(notes_on_search(asked, attempt)) if is_learned or not attempt.proved else ()
    return replace(found, notes=found.notes + notes, failures=attempt.furthest)


def _learned(bare: Explanation, parsed: ParsedPost, place: int, head: int) -> Explanation:
    known, chosen, asked = parsed.parser.model.labels, str(bare.label), bare.asked_label
    trace = Trace(parsed, p.RELATION, place, parsed.parser.weights[p.RELATION.name], head=head)
    proofs = Proofs(trace, place)
    scores = proofs.label_scores()
    if asked is not None and asked not in (*known, *scores, chosen):
        hint = did_you_mean(asked, known) or f"; it has {', '.join(known)}"
        raise InputError(f"this model has no label {asked}{hint}")

    def allows(label: str) -> bool:
        return "root" not in known or (label == "root") == (head == 0)

    notes = [Note("budget", f"{cut.error}.") for cut in trace.problems]
    if not all(map(allows, filter(None, (next(iter(scores), None), asked)))):
        notes.append(_ROOT_NOTE)
    best = next(filter(allows, scores), None)
    if best is not None and scores[best] > scores.get(chosen, 0):
        cause = _overruling(bare, parsed, best, "a constraint overruled it")
        notes.append(Note("constraint", f"{best} scores highest, but {cause}."))
    elif chosen not in scores and head:
        notes.append(Note("unproved", f"No rule proves a label that this arc may have, so it is {chosen}."))
    candidates = tuple(
        Candidate(bare.head, score, allows(label), *proofs.of(label, MOST_PROOFS), label)
        for label, score in scores.items()
    )
    contrast = main_contrast(candidates, chosen, asked)
    return replace(bare, notes=tuple(notes), candidates=candidates, total=proofs.total, contrast=contrast)


def _written(bare: Explanation, parsed: ParsedPost, place: int, head: int) -> Explanation:
    def notes(chosen: str, asked: str | None) -> Iterator[Note]:
        if giving := clause_giving(parsed, place, head, chosen):
            yield Note("written", f"Labels are written, not learned. The rule at {giving} gives {chosen}.")
        else:
            yield Note("unproved", f"No rule gives a label that this arc may have, so it is {chosen}.")
        if asked and asked != chosen and (giving := clause_giving(parsed, place, head, asked)):
            cause = _overruling(bare, parsed, asked, "an earlier clause wins")
            yield Note("written", f"The rule at {giving} gives {asked}, but {cause}.")

    return replace(bare, notes=tuple(notes(str(bare.label), bare.asked_label)) if head else (_ROOT_NOTE,))


def _overruling(bare: Explanation, parsed: ParsedPost, label: str, otherwise: str) -> str:
    is_single = not single_labels(parsed.parser.passes.program).isdisjoint((label, label.partition(":")[0]))
    for number, token in enumerate(bare.sentence.tokens, 1):
        if is_single and token.head == bare.head and number != bare.token and same_label(token.deprel, label):
            return f"atmostone leaves it to {token_name(bare.sentence, number)}, which has the same head"
    return otherwise
