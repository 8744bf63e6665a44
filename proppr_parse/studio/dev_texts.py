"""Whether a post would teach a run its own dev sentences."""

from __future__ import annotations

from collections.abc import Iterable

from proppr_parse.studio.corrections import characters
from proppr_parse.text.kinds import WORD_KINDS, kind_of
from proppr_parse.text.normalize import normalize
from proppr_parse.trees.sentence import Sentence

# A shorter text is often part of another by chance.
_SHORTEST_PART = 12


class DevTexts:
    """Texts are compared by their letters and digits as rules see them, so no cut or mark can hide one."""

    def __init__(self, dev: Iterable[Sentence]) -> None:
        self._whole = {text for tree in dev for text in _spellings(tree)}
        self._long = [text for text in self._whole if len(text) >= _SHORTEST_PART]
        self._joined = "\n".join(self._long)

    def overlaps(self, sentence: Sentence) -> bool:
        """Whether it is a dev sentence, holds one, or is part of one."""
        return any(
            text in self._whole
            or (
                len(text) >= _SHORTEST_PART
                and (text in self._joined or any(part in text for part in self._long))
            )
            for text in _spellings(sentence)
        )


def _spellings(sentence: Sentence) -> set[str]:
    """With its emoticons and links, and without, since a treebank may leave those out."""
    words = (
        token for token in sentence.tokens if token.kind in WORD_KINDS and kind_of(token.form) in WORD_KINDS
    )
    texts = [normalize(characters(tokens)) for tokens in (sentence.tokens, words)]
    return {"".join(filter(str.isalnum, text)) or text for text in texts if text}
