"""From arc scores to heads. The decoders know nothing of the model.

`scores[d, h]` is the score of head h for word d. Index 0 is the root, whose row is not read, and
minus infinity rules an arc out. Each decoder fills `heads[1:]` with the best tree, and returns
False if there is none. A tree has exactly one root arc, or with `many_roots` at least one.
"""

from __future__ import annotations

import math

import numpy as np

from proppr_parse.support.jit import inline

_INDEX = 0x7FFFFFFF
# Far more than any tree's score, so that a second root arc is taken only where nothing else is left.
_ROOT_COST = 1e9
_SPAN_LEFT, _SPAN_RIGHT, _ARC = range(3)


@inline
def best_projective_tree(
    scores: np.ndarray, many_roots: bool, heads: np.ndarray, reals: np.ndarray, ints: np.ndarray
) -> bool:
    """Eisner's algorithm (1996), in time n^2 times the longest arc that is not ruled out.

    No arc passes over a root. Needs 2 n^2 `reals` and 6 n `ints`, where n = len(scores).
    """
    size = len(scores)
    # span[h, e]: the best of h with all its dependents out to e. arc[h, d]: the same, with d the last one.
    span, arc = reals[: size * size], reals[size * size :]
    reach = _longest_arc(scores)
    for word in range(size):
        span[word * size + word] = 0
    for width in range(1, size - 1):
        for left in range(1, size - width):
            right = left + width
            if width <= reach:
                inside = -math.inf
                if max(scores[right, left], scores[left, right]) > -math.inf:
                    inside = _best_meeting(span, size, left, right)[0]
                arc[left * size + right] = inside + scores[right, left]
                arc[right * size + left] = inside + scores[left, right]
            span[left * size + right] = _best_last(span, arc, size, left, right, reach)[0]
            span[right * size + left] = _best_last(span, arc, size, right, left, reach)[0]
    # The root is a head like any other, but one root arc is kept alone by letting no phrase end early.
    for word in range(1, size):
        arc[word] = _best_meeting(span, size, 0, word)[0] + scores[word, 0]
        may_end = many_roots or word == size - 1
        span[word] = _best_last(span, arc, size, 0, word, size)[0] if may_end else -math.inf
    if span[size - 1] == -math.inf:
        return False
    top = _remember(ints, 0, _SPAN_RIGHT, 0, size - 1)
    while top:
        top -= 3
        kind, head, end = ints[top], ints[top + 1], ints[top + 2]
        if kind == _ARC:
            heads[end] = head
            left, right = min(head, end), max(head, end)
            meeting = _best_meeting(span, size, left, right)[1]
            top = _remember(
                ints, _remember(ints, top, _SPAN_RIGHT, left, meeting), _SPAN_LEFT, right, meeting + 1
            )
        else:
            last = _best_last(span, arc, size, head, end, reach if head else size)[1]
            top = _remember(ints, _remember(ints, top, _ARC, head, last), kind, last, end)
    return True


@inline
def _longest_arc(scores: np.ndarray) -> int:
    longest = 0
    for word in range(1, len(scores)):
        for head in range(1, len(scores)):
            if scores[word, head] > -math.inf:
                longest = max(longest, abs(head - word))
    return longest


@inline
def _best_meeting(span: np.ndarray, size: int, left: int, right: int) -> tuple[float, int]:
    """Where the dependents of `left` should end and those of `right` begin."""
    best, where = -math.inf, left
    for meeting in range(left, right):
        total = span[(left * size + meeting) & _INDEX] + span[(right * size + meeting + 1) & _INDEX]
        if total > best:
            best, where = total, meeting
    return best, where


@inline
def _best_last(
    span: np.ndarray, arc: np.ndarray, size: int, head: int, end: int, reach: int
) -> tuple[float, int]:
    """Which dependent of `head` should be the one whose phrase runs out to `end`."""
    first, stop = (head + 1, min(end, head + reach) + 1) if end > head else (max(end, head - reach), head)
    best, where = -math.inf, end
    for last in range(first, stop):
        total = arc[(head * size + last) & _INDEX] + span[(last * size + end) & _INDEX]
        if total > best:
            best, where = total, last
    return best, where


@inline
def _remember(stack: np.ndarray, top: int, kind: int, head: int, end: int) -> int:
    if head == end:
        return top
    stack[top], stack[top + 1], stack[top + 2] = kind, head, end
    return top + 3


@inline
def best_tree(
    scores: np.ndarray, many_roots: bool, heads: np.ndarray, reals: np.ndarray, ints: np.ndarray
) -> bool:
    """Chu, Liu and Edmonds's algorithm in Tarjan's dense form (1977), in time n^2. Arcs may cross.

    Needs n^2 + n `reals` and n^2 + 10 n `ints`, where n = len(scores).
    """
    size = len(scores)
    # A group is a word or a contracted cycle. It keeps the row of one member: for each head, the
    # gain of entering the group from there, and the word at which that is best done.
    gain, entry = reals[: size * size], ints[: size * size]
    taken, rest = reals[size * size :], ints[size * size :]
    row_of, path, group_in_row = rest[:size], rest[size : 2 * size], rest[2 * size : 3 * size]
    rooted, parent = rest[3 * size : 4 * size], rest[4 * size : 6 * size]
    arc_word, arc_head = rest[6 * size : 8 * size], rest[8 * size : 10 * size]
    for word in range(size):
        row_of[word] = group_in_row[word] = word
        rooted[word], parent[word] = word == 0, 0
        for head in range(size):
            gain[word * size + head] = scores[word, head] - (
                _ROOT_COST if head == 0 and not many_roots else 0.0
            )
            entry[word * size + head] = word
    groups = size
    for start in range(1, size):
        row, length = row_of[start], 0
        while not rooted[row]:
            head = _best_outsider(gain[row * size : (row + 1) * size], row_of, row)
            if head < 0:
                return False
            group = group_in_row[row]
            arc_word[group], arc_head[group], taken[row] = (
                entry[row * size + head],
                head,
                gain[row * size + head],
            )
            path[length] = row
            length += 1
            row = row_of[head]
            for place in range(length):
                if path[place] == row:
                    for member in path[place:length]:
                        parent[group_in_row[member]] = groups
                        _merge_row(member, row, taken[member], gain, entry, row_of)
                    group_in_row[row], parent[groups] = groups, 0
                    groups, length = groups + 1, place
                    break
        for member in path[:length]:
            rooted[member] = True
    return _unpack_groups(groups, parent, arc_word, arc_head, heads) == 1 or many_roots


@inline
def _best_outsider(gains: np.ndarray, row_of: np.ndarray, row: int) -> int:
    best, where = -math.inf, -1
    for head in range(len(gains)):
        if gains[head] > best and row_of[head] != row:
            best, where = gains[head], head
    return where


@inline
def _merge_row(
    member: int, row: int, taken: float, gain: np.ndarray, entry: np.ndarray, row_of: np.ndarray
) -> None:
    """Entering a cycle at a member gives up the arc that the member had taken. `row` is merged first."""
    size = len(row_of)
    for head in range(size):
        offer = gain[member * size + head] - taken
        if member == row or offer > gain[row * size + head]:
            gain[row * size + head], entry[row * size + head] = offer, entry[member * size + head]
        if row_of[head] == member:
            row_of[head] = row


@inline
def _unpack_groups(
    groups: int, parent: np.ndarray, arc_word: np.ndarray, arc_head: np.ndarray, heads: np.ndarray
) -> int:
    """Outer groups first: each one's arc replaces those of the groups that it passes into. Counts roots."""
    roots = 0
    for group in range(groups - 1, 0, -1):
        word = arc_word[group]
        if word > 0:
            heads[word] = arc_head[group]
            roots += arc_head[group] == 0
            while word != group:
                arc_word[word], word = 0, parent[word]
    return roots
