"""A parse as the user mends it: its heads, its words, and the form in which it is saved."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from proppr_parse.explain.wording import token_name
from proppr_parse.parser import predicates as p
from proppr_parse.parser.pipeline import Parser, Post
from proppr_parse.studio.history import digest
from proppr_parse.support.errors import InputError
from proppr_parse.text.punctuation import attach_asides
from proppr_parse.trees.sentence import Sentence, Token


def unspaced(text: str) -> str:
    return "".join(text.split())


def characters(tokens: Iterable[Token]) -> str:
    """What stays the same however a post is cut."""
    return unspaced("".join(token.form for token in tokens))


def word_spans(tokens: Iterable[Token]) -> list[tuple[int, int]]:
    """Where each token lies in `characters`."""
    return list(pairwise(accumulate((len(unspaced(token.form)) for token in tokens), initial=0)))


def parse_one(parser: Parser, post: Post) -> Sentence:
    parsed, *others = parser.parse([post])
    if others:
        raise InputError(f"the post has over {p.MOST_WORDS:,} words, too many for one tree; paste a part")
    return parsed


def placed(tokens: list[Token], post: str) -> Sentence:
    """The tokens with their offsets in the post. A word that was joined across a space takes no room."""
    position = 0
    for token in tokens:
        found = post.find(token.form, position)
        token.start, position = (position, position) if found < 0 else (found, found + len(token.form))
        token.end = position
    return Sentence(tokens, post)


def with_heads(parsed: Sentence, corrections: dict[int, int], kinds: Collection[str]) -> Sentence:
    """A copy with these tokens' heads changed. `kinds` are the kinds of token that the rules parse."""
    tokens = [replace(token) for token in parsed.tokens]
    words = {number for number, token in enumerate(tokens, 1) if token.kind in kinds}
    for number, head in corrections.items():
        if number not in words or head == number or (head and head not in words):
            raise InputError(
                f"token {number} cannot have the head {head}: both must be words, or it the root"
            )
        token = tokens[number - 1]
        if head != token.head:
            token.head, token.deprel = head, "dep" if head else "root"
        token.confidence = None
    sentence = replace(parsed, tokens=tokens)
    return with_asides_attached(sentence, kinds) if corrections else sentence


def reopened(saved: Sentence, parsed: Sentence, parser: Parser) -> Sentence:
    """A saved tree, with the tokens that were set aside taken from a parse of its post."""
    kinds, shows_upos = parser.analyzer.parsed_kinds, parser.model.settings.tags == "upos"
    words = [
        Token(t.form, t.upos if shows_upos else t.tag, t.head, upos=t.upos, deprel=t.deprel)
        for t in saved.tokens
    ]
    ends = [end for _, end in word_spans(words)]
    asides: dict[int, list[Token]] = defaultdict(list)
    offset = 0
    for token in parsed.tokens:
        if token.kind in kinds:
            offset += len(unspaced(token.form))
        else:
            asides[offset].append(replace(token))
    parsed_words = (token for token in parsed.tokens if token.kind in kinds)
    if characters(parsed_words) != characters(words) or not asides.keys() <= {0, *ends}:
        asides.clear()
    tokens, numbers = asides.pop(0, []), [0]
    for word, end in zip(words, ends, strict=True):
        numbers.append(len(tokens) + 1)
        tokens += [word, *asides.pop(end, [])]
    for word in words:
        word.head = numbers[word.head or 0]
    return with_asides_attached(placed(tokens, parsed.text or ""), kinds)


def with_words(sentence: Sentence, forms: Sequence[str], parser: Parser, keep_arcs: bool) -> Sentence:
    """The same characters cut into other words, which are parsed.

    With `keep_arcs`, the other words stay as they are, and the new ones take the place of those they replace.
    """
    tokens = [Token(form) for form in forms]
    if characters(tokens) != characters(sentence.tokens) or not all(map(unspaced, forms)):
        raise InputError("words can be split and joined, but their characters are those of the post")
    earlier = dict(zip(word_spans(sentence.tokens), sentence.tokens, strict=True))
    unchanged = {at: earlier[span] for at, span in enumerate(word_spans(tokens)) if span in earlier}
    for at, token in unchanged.items():
        tokens[at] = Token(token.form, token.tag if keep_arcs else "_", kind=token.kind)
    parsed = parse_one(parser, placed(tokens, sentence.text or ""))
    if not keep_arcs:
        return parsed
    for at, token in unchanged.items():
        parsed.tokens[at].kind, parsed.tokens[at].upos = token.kind, token.upos
    _carry_arcs(sentence.tokens, parsed.tokens, parser.analyzer.parsed_kinds)
    return with_asides_attached(parsed, parser.analyzer.parsed_kinds)


def why_no_tree(sentence: Sentence, parser: Parser) -> str | None:
    kinds = parser.analyzer.parsed_kinds
    heads = {n: token.head or 0 for n, token in enumerate(sentence.tokens, 1) if token.kind in kinds}
    roots = [word for word, head in heads.items() if head == 0]
    if not heads:
        return "The post has no words."
    if strays := [word for word, head in heads.items() if head and head not in heads]:
        return f"These words have no word as their head: {_names(sentence, strays)}."
    if len(roots) > 1 and parser.model.settings.roots == "one":
        return f"A tree has one root, but this has several: {_names(sentence, roots)}."
    for start in heads:
        path = _ancestors(sentence.tokens, start)
        if head := heads[path[-1]]:
            return f"These words head each other in a circle: {_names(sentence, path[path.index(head) :])}."
    return None


def treebank_form(sentence: Sentence, parser: Parser) -> Sentence:
    """Just the parsed tokens. A model would take the others for kinds that the treebank annotates."""
    if fault := why_no_tree(sentence, parser):
        raise InputError(fault)
    kinds = parser.analyzer.parsed_kinds
    words = {number: token for number, token in enumerate(sentence.tokens, 1) if token.kind in kinds}
    places = {number: place for place, number in enumerate((0, *words))}
    text, tokens, last_end = "", [], None
    for word in words.values():
        text += " " * (last_end not in (None, word.start))
        start, text, last_end = len(text), text + word.form, word.end
        head = places[word.head or 0]
        tag = "_" if parser.model.settings.tags == "upos" else word.tag
        tokens.append(Token(word.form, tag, head, None, start, len(text), word.kind, word.upos, word.deprel))
    return Sentence(tokens, text, f"studio-{digest([token.form for token in tokens])[:12]}")


def with_asides_attached(sentence: Sentence, kinds: Collection[str]) -> Sentence:
    attach_asides(sentence.tokens, [token.kind in kinds for token in sentence.tokens])
    return sentence


def _carry_arcs(old: list[Token], new: list[Token], kinds: Collection[str]) -> None:
    """Between two cuts that both sides share, the top new word takes the arc of the top old word."""
    cuts = sorted({end for _, end in word_spans(old)} & {end for _, end in word_spans(new)})

    def stretches(tokens: list[Token]) -> dict[int, int]:
        numbered = enumerate(zip(tokens, word_spans(tokens), strict=True), 1)
        return {
            number: bisect_left(cuts, end) for number, (token, (_, end)) in numbered if token.kind in kinds
        }

    old_stretch, new_stretch = stretches(old), stretches(new)
    outward = [
        word for word, stretch in new_stretch.items() if new_stretch.get(new[word - 1].head or 0) != stretch
    ]
    new_top = {new_stretch[word]: word for word in outward}
    deepest_first = sorted(old_stretch, key=lambda word: -len(_ancestors(old, word)))
    old_top = {old_stretch[word]: old[word - 1] for word in deepest_first}
    for word in outward:
        token, stretch = new[word - 1], new_stretch[word]
        if word != new_top[stretch]:
            token.head, token.deprel = new_top[stretch], token.deprel if token.head else "dep"
        elif was := old_top.get(stretch):
            token.head = new_top.get(old_stretch.get(was.head, -1), token.head) if was.head else 0
            token.deprel = was.deprel


def _ancestors(tokens: Sequence[Token], word: int) -> list[int]:
    """The word and those above it, until the root or until they would repeat."""
    path = {word: None}
    while (word := tokens[word - 1].head or 0) and word not in path:
        path[word] = None
    return list(path)


def _names(sentence: Sentence, numbers: Sequence[int]) -> str:
    return ", ".join(token_name(sentence, number) for number in numbers)
