"""A repost chain holds posts by several writers. Each part is parsed alone, and the trees are then joined."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from proppr_parse.text.kinds import WORD_KINDS
from proppr_parse.trees.sentence import Sentence

JOINING_LABEL = "parataxis"


def chain_parts(post: Sentence) -> list[Sentence]:
    """The post, cut before each repost marker. The parts share its tokens and its text."""
    cuts = [index for index, token in enumerate(post.tokens) if token.kind == "repost" and index]
    if not cuts:
        return [post]
    bounds = pairwise([0, *cuts, len(post.tokens)])
    return [replace(post, tokens=post.tokens[first:stop], extra_rows=()) for first, stop in bounds]


def join_parts(parts: Sequence[Sentence], label: str) -> None:
    """Count heads over the whole post, and hang the other parts on the root of the first that has a word."""
    if len(parts) == 1:
        return
    main = next((part for part in parts if any(t.kind in WORD_KINDS for t in part.tokens)), parts[0])
    root = offset = 0
    for part in parts:
        if part is main and 0 in part.heads:  # greedy heads may have no root
            root = offset + part.heads.index(0) + 1
        offset += len(part.tokens)
    offset = 0
    for part in parts:
        above = 0 if part is main else root
        for token in part.tokens:
            if not token.head and above:
                token.deprel = "punct" if token.kind in ("punct", "topic") else label
            token.head = token.head + offset if token.head else above
            token.top_heads = tuple((head + offset if head else above, p) for head, p in token.top_heads)
        offset += len(part.tokens)


def part_trees(tree: Sentence) -> list[Sentence]:
    """The reverse of `join_parts`, on copies. A tree whose parts are no subtrees stays whole."""
    parts, trees, offset = chain_parts(tree), [], 0
    if len(parts) == 1:
        return parts
    for part in parts:
        inside = range(offset + 1, offset + len(part.tokens) + 1)
        tokens = [
            replace(token, head=token.head - offset)
            if token.head is not None and token.head in inside
            else replace(token, head=0, deprel="_" if token.deprel == "_" else "root")
            for token in part.tokens
        ]
        trees.append(replace(part, tokens=tokens))
        offset += len(tokens)
    return trees if all(each.heads.count(0) == 1 for each in trees) else [tree]
