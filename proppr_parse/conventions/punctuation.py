"""Punctuation, attached so that its arcs cross no other."""

from __future__ import annotations

from proppr_parse.conventions.tree import Tree, Word

_CLOSERS = dict(zip('（(《〈“‘「『【[〔"', '）)》〉”’」』】]〕"', strict=True))


def attach_punctuation(tree: Tree) -> None:
    """A pair of marks goes to the head of what it encloses, and any other to the phrase that it sets off."""
    marks = [word for word in tree if word.label == "punct" and not tree.children(word)]
    placed = [word for word in tree if word not in marks]
    for opener, closer in _pairs(marks):
        inside = [word for word in placed if opener.place < word.place < closer.place]
        tops = [word for word in inside if word.head not in inside]
        reached = {word.head for word in placed if word not in inside and word.head in inside}
        if len(tops) == 1 and reached <= {tops[0]}:
            opener.head = closer.head = tops[0]
            placed += (opener, closer)
    for mark in marks:
        if mark not in placed:
            mark.head = _phrase_at(mark, placed) or tree.root


def _pairs(marks: list[Word]) -> list[tuple[Word, Word]]:
    """Inner pairs come first."""
    pairs, unclosed = [], list[Word]()
    for mark in marks:
        if unclosed and _CLOSERS[unclosed[-1].form] == mark.form:
            pairs.append((unclosed.pop(), mark))
        elif mark.form in _CLOSERS:
            unclosed.append(mark)
    return pairs


def _phrase_at(mark: Word, placed: list[Word]) -> Word | None:
    """The dependent of the shortest arc over the mark, unless that is in the next sentence."""
    over = [
        (abs(word.place - word.head.place), word.place, word)
        for word in placed
        if word.head and (word.place < mark.place) != (word.head.place < mark.place)
    ]
    if not over:
        return None
    word = min(over)[2]
    ends_sentence = mark.form[0] in "。！？!?" and not word.precedes_head
    return word.head if word.label == "punct" or ends_sentence else word
