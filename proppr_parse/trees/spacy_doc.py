"""A sentence as a spaCy `Doc`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proppr_parse.support.errors import InputError
from proppr_parse.support.extras import require_extra
from proppr_parse.trees.sentence import Sentence, refuse_cycle
from proppr_parse.trees.surface import spaced_tokens

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


def to_spacy(sentence: Sentence, vocab: Vocab | None = None) -> Doc:
    """Any gap but one space becomes a whitespace token under the word before it, as spaCy has it."""
    require_extra("spacy", "to_spacy", "spacy")
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    if sentence.text and not sentence.tokens and sentence.model is None:
        cause = f"sentence {sentence.id or sentence.text!r:.40} has no tree; parse it first"
        raise InputError(cause, sentence.file, sentence.line)
    annotated = spacy_columns(sentence)
    # Each row is a word, its trailing space, tag, UPOS, relation, and the index of its head in our tokens.
    rows: list[tuple[str, bool, str, str, str, int]] = []
    places = []
    for index, (token, (before, after)) in enumerate(zip(sentence.tokens, _gaps(sentence), strict=True)):
        if before:
            rows.append((before, False, "_SP", "SPACE", "dep", index))
        places.append(len(rows))
        rows.append((token.form, after.startswith(" "), *annotated[index]))
        if rest := after.removeprefix(" "):
            rows.append((rest, False, "_SP", "SPACE", "dep", index))

    doc = Doc(
        Vocab() if vocab is None else vocab,
        words=[row[0] for row in rows],
        spaces=[row[1] for row in rows],
        tags=[row[2] for row in rows],
        pos=[row[3] for row in rows],
        deps=[row[4] for row in rows],
        heads=[places[row[5]] for row in rows],
    )
    doc.user_data["sent_id"] = sentence.id
    return doc


def spacy_columns(sentence: Sentence) -> list[tuple[str, str, str, int]]:
    """Each token's tag, UPOS and relation as spaCy has them, and its head's index, which is a root's own."""
    from spacy.parts_of_speech import IDS

    heads = sentence.checked_heads()
    refuse_cycle(sentence)
    return [
        (
            "" if token.tag == "_" else token.tag,
            token.upos if token.upos in IDS else "",
            "ROOT" if not head else "dep" if token.deprel == "_" else token.deprel,
            head - 1 if head else index,
        )
        for index, (token, head) in enumerate(zip(sentence.tokens, heads, strict=True))
    ]


def _gaps(sentence: Sentence) -> list[tuple[str, str]]:
    """What stands before and after each word."""
    tokens, text = sentence.tokens, sentence.text
    if tokens and text is not None and all(token.start is not None for token in tokens):
        next_starts = [token.start for token in tokens[1:]] + [None]
        afters = [text[token.end : start] for token, start in zip(tokens, next_starts, strict=True)]
        return [("" if index else text[: tokens[0].start], after) for index, after in enumerate(afters)]
    return [
        (before if index == token.first else "", after if index == token.stop - 1 else "")
        for before, token, after in spaced_tokens(sentence)
        for index in range(token.first, token.stop)
    ]
