"""A sentence as a spaCy `Doc`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proppr_parse.support.extras import require_extra
from proppr_parse.trees.surface import spaced_tokens

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    from proppr_parse.trees.sentence import Sentence


def to_spacy(sentence: Sentence, vocab: Vocab | None = None) -> Doc:
    """Any gap but one space becomes a whitespace token under the word before it, as spaCy has it."""
    require_extra("spacy", "to_spacy", "spacy")
    from spacy.parts_of_speech import IDS
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    parsed = any(token.head is not None for token in sentence.tokens)
    heads = sentence.checked_heads() if parsed else [0] * len(sentence.tokens)
    # Each row is a word, its trailing space, tag, UPOS, relation, and the index of its head in our tokens.
    rows: list[tuple[str, bool, str, str, str, int]] = []
    places = []
    for index, (token, (before, after)) in enumerate(zip(sentence.tokens, _gaps(sentence), strict=True)):
        if before:
            rows.append((before, False, "_SP", "SPACE", "dep", index))
        places.append(len(rows))
        tag = "" if token.tag == "_" else token.tag
        upos = token.upos if token.upos in IDS else ""
        relation = "ROOT" if not heads[index] else "dep" if token.deprel == "_" else token.deprel
        head = heads[index] - 1 if heads[index] else index
        rows.append((token.form, after.startswith(" "), tag, upos, relation, head))
        if rest := after.removeprefix(" "):
            rows.append((rest, False, "_SP", "SPACE", "dep", index))

    doc = Doc(
        Vocab() if vocab is None else vocab,
        words=[row[0] for row in rows],
        spaces=[row[1] for row in rows],
        tags=[row[2] for row in rows],
        pos=[row[3] for row in rows],
        deps=[row[4] for row in rows] if parsed else None,
        heads=[places[row[5]] for row in rows] if parsed else None,
    )
    doc.user_data["sent_id"] = sentence.id
    return doc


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
