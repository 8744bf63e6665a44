"""What the dev trees share with the training trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from proppr_parse.logic.syntax import Place
from proppr_parse.logic.warnings import RuleWarning
from proppr_parse.text.normalize import normalize
from proppr_parse.trees.sentence import Sentence


@dataclass(frozen=True)
class Repeat:
    """A dev sentence that training has too."""

    file: str
    line: int
    train_file: str
    train_line: int
    tokens: int


@dataclass(frozen=True)
class Overlap:
    """`sentences` and `tokens` count the dev trees. `new_tokens` are those whose word training lacks."""

    sentences: int
    tokens: int
    new_tokens: int
    new_tags: list[str]
    repeats: list[Repeat]

    def warnings(self) -> list[RuleWarning]:
        """One, at the first repeat, if there is any."""
        if not self.repeats:
            return []
        first = self.repeats[0]
        cause = (
            f"training has this sentence too, at {first.train_file}:{first.train_line}; such sentences "
            f"hold {sum(repeat.tokens for repeat in self.repeats) / self.tokens:.1%} of the dev tokens"
        )
        return [RuleWarning("dev-overlap", Place(first.file, first.line, 1), cause)]


def normalized_words(sentence: Sentence) -> tuple[str, ...]:
    """The words as rules see them, so that a copy in traditional characters is still a copy."""
    return tuple(normalize(token.form) for token in sentence.tokens)


def measure_overlap(train: Sequence[Sentence], dev: Sequence[Sentence]) -> Overlap:
    first_with = {normalized_words(tree): tree for tree in reversed(train)}
    known_words = {word for words in first_with for word in words}
    known_tags = {token.tag for tree in train for token in tree.tokens}
    dev_words = [word for tree in dev for word in normalized_words(tree)]
    repeats = [
        Repeat(tree.file or "", tree.line or 1, twin.file or "", twin.line or 1, len(tree.tokens))
        for tree in dev
        if (twin := first_with.get(normalized_words(tree))) is not None
    ]
    return Overlap(
        sentences=len(dev),
        tokens=len(dev_words),
        new_tokens=sum(word not in known_words for word in dev_words),
        new_tags=sorted({token.tag for tree in dev for token in tree.tokens} - known_tags),
        repeats=repeats,
    )
