"""Why a parser chose a head or a label, and why not another."""

from __future__ import annotations

from dataclasses import replace

from proppr_parse.explain.contrast import main_contrast
from proppr_parse.explain.explanation import Candidate, Explanation, Failure, Note
from proppr_parse.explain.failures import attempt_arc
from proppr_parse.explain.labels import with_label_evidence
from proppr_parse.explain.notes import (
    HeadChoice,
    notes_on_attempt,
    notes_on_choice,
    scores_of,
)
from proppr_parse.explain.proofs import MOST_PROOFS, Proofs
from proppr_parse.explain.tracing import ParsedPost, Trace
from proppr_parse.explain.wording import token_name
from proppr_parse.parser import predicates as p
from proppr_parse.parser.hard_rules import WRITTEN_LABELS
from proppr_parse.parser.pipeline import Parser, Post, as_sentence
from proppr_parse.parser.reposts import chain_parts
from proppr_parse.support.errors import InputError
from proppr_parse.text.punctuation import attach_asides
from proppr_parse.trees.sentence import Sentence

__all__ = ["Explanation", "explain"]

_MOST_TOKENS_LISTED = 60


def explain(
    parser: Parser,
    post: Post,
    token: int,
    head: int | None = None,
    *,
    label: str | bool = False,
    draft: bool = False,
    decoder: str = "tree",
) -> Explanation:
    """Why `token` got its head when `post` was parsed, and not `head`. Tokens count from 1; 0 is the root.

    With `label=True` it is why the token's arc got its label, and with a label's name why not that one.
    With `draft`, the first pass of a two-pass program is explained in place of the second.
    """
    if draft and not parser.passes.defines(p.DRAFT):
        raise InputError("this model has no first pass to explain: its rules do not define draft/2")
    has_labels = p.RELATION.name in parser.weights or parser.model.training.get(WRITTEN_LABELS)
    if label and not has_labels:
        raise InputError("this model gives no labels: that needs rules for relation/3")
    if label and (draft or head is not None):
        raise InputError("labels are chosen for the finished tree, so ask about one without a head or draft")
    (sentence,) = parser.parse([post], decoder=decoder)
    _check_numbers(sentence, token, head)
    is_parsed = [each.kind in parser.analyzer.parsed_kinds for each in sentence.tokens]
    part, own = _part_with(parser.prepare([as_sentence(post, 1)])[0], token)
    # A later part of a repost chain has the post's root above it.
    above = next(
        (head for head in sentence.checked_heads()[own.start - 1 : own.stop - 1] if head not in own), 0
    )
    numbers = [above, *(number for number in own if is_parsed[number - 1])]
    analysis = parser.analyse([part], decoder == "greedy")
    query, batch, arcs, heads = p.EDGE, analysis.batch, analysis.arcs, analysis.heads
    if draft:
        query, arcs = p.DRAFT, parser.passes.arcs(p.DRAFT, batch, parser.weights[p.DRAFT.name])
        heads = parser.passes.heads(batch, arcs)
        for number, place, score in zip(numbers[1:], heads, arcs.score_of(heads).tolist(), strict=True):
            word = sentence.tokens[number - 1]
            word.head, word.confidence = numbers[place], score
            word.deprel = "dep" if word.head else "root"
        attach_asides(sentence.tokens, is_parsed)

    bare = Explanation(sentence, query.name, token, sentence.checked_heads()[token - 1], head, ())
    if has_labels and not draft:
        bare = replace(bare, label=sentence.tokens[token - 1].deprel)
    if token not in numbers:
        return replace(bare, notes=(_aside_note(sentence, token),))
    parsed = ParsedPost(parser, batch, [token_name(sentence, number) for number in numbers])
    place = numbers.index(token)
    if label:
        # Greedy heads may run in circles, and the facts about a tree need a tree.
        tree = parser.passes.heads(batch, arcs) if decoder == "greedy" else heads
        parser.passes.show_tree(batch, tree, parser.model.labels)
        bare = replace(bare, query=p.RELATION.name, asked_label=None if label is True else label)
        return with_label_evidence(bare, parsed, place, int(heads[place - 1]))
    return _with_evidence(
        bare, HeadChoice(parsed, query, place, scores_of(arcs, place), heads.tolist()), numbers
    )


def _part_with(post: Sentence, token: int) -> tuple[Sentence, range]:
    """The part of a repost chain that holds a token, and the numbers of its tokens."""
    own = range(1, 1)
    for part in chain_parts(post):
        own = range(own.stop, own.stop + len(part.tokens))
        if token in own:
            break
    return part, own


def _with_evidence(bare: Explanation, choice: HeadChoice, numbers: list[int]) -> Explanation:
    """`numbers` has the token number of each place among the parsed words."""
    parsed, query, place = choice.parsed, choice.query, choice.place
    trace = Trace(parsed, query, place, parsed.parser.weights[query.name])
    proofs = Proofs(trace, place)
    candidates = tuple(
        Candidate(numbers[head], score, choice.allows(head), *proofs.of(head, MOST_PROOFS))
        for head, score in choice.scores.items()
    )
    asked = numbers.index(bare.asked) if bare.asked in numbers else None
    notes = [*notes_on_choice(choice, asked), *(Note("budget", f"{cut.error}.") for cut in trace.problems)]
    if bare.asked is not None and asked is None:
        name = token_name(bare.sentence, bare.asked)
        cause = "is set aside before the rules run, so it can head no word"
        if not bare.asked or bare.sentence.tokens[bare.asked - 1].kind in parsed.parser.analyzer.parsed_kinds:
            cause = "is outside this part of the repost chain, and each part is parsed alone"
        notes.append(Note("aside", f"{name} {cause}."))

    failures: tuple[Failure, ...] = ()
    doubted = choice.head if bare.asked is None else asked
    if doubted is not None and doubted not in choice.scores:
        attempt = attempt_arc(parsed, query, place, doubted)
        notes += notes_on_attempt(choice, doubted, attempt)
        failures = attempt.furthest
    return replace(
        bare,
        notes=tuple(notes),
        candidates=candidates,
        total=proofs.total,
        contrast=main_contrast(candidates, bare.head, bare.asked),
        failures=failures,
    )


def _aside_note(sentence: Sentence, token: int) -> Note:
    return Note(
        "aside",
        f"No rule scores this arc. Tokens of the kind {sentence.tokens[token - 1].kind!r} are set aside, and "
        "the punctuation rule attaches them afterwards: an opening mark to the largest phrase that starts "
        "after it, and any other to the largest phrase that ends before it.",
    )


def _check_numbers(sentence: Sentence, token: int, head: int | None) -> None:
    count = len(sentence.tokens)
    if not count:
        raise InputError("the post has no tokens to explain")
    listed = " ".join(token_name(sentence, n) for n in range(1, min(count, _MOST_TOKENS_LISTED) + 1))
    listed += " ..." * (count > _MOST_TOKENS_LISTED)
    if not 1 <= token <= count:
        raise InputError(f"the token must be from 1 to {count}, not {token}: {listed}")
    if head is not None and not 0 <= head <= count:
        raise InputError(f"the head must be 0 for the root, or from 1 to {count}, not {head}: {listed}")
    if head == token:
        raise InputError(f"a token cannot be its own head; choose another of: {listed}")
