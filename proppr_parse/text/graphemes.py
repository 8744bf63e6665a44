"""One character for each grapheme cluster, so that no pattern can match half of one."""

from __future__ import annotations

from collections.abc import Sequence

import regex

_EXTENDER = r"\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}"
_JOINS = regex.compile(rf"[{_EXTENDER}\p{{GCB=Prepend}}\p{{GCB=RI}}\p{{GCB=L}}\p{{GCB=V}}\p{{GCB=T}}]")
_STRETCH = regex.compile(r"[^\p{Z}\p{Cc}]+|.", regex.DOTALL)
# Flags come first because \X takes quadratic time on a long row of them.
_CLUSTER = regex.compile(rf"\p{{GCB=RI}}{{2}}[{_EXTENDER}]*|\X")
_PLAIN_SIGN_AS_EMOJI = regex.compile(r"[0-9#*©®™][\ufe0f\u20e3]")
_VISIBLE = regex.compile(r"\P{Cf}")


def skeleton(text: str) -> tuple[str, Sequence[int]]:
    """A stand-in for each cluster of `text`, and where each begins, with the text's length at the end."""
    if not _JOINS.search(text):
        return text, range(len(text) + 1)
    stand_ins, offsets = [], [0]
    for stretch in _STRETCH.findall(text):
        for cluster in _CLUSTER.findall(stretch):
            stand_ins.append(cluster if len(cluster) == 1 else _stand_in(cluster))
            offsets.append(offsets[-1] + len(cluster))
    return "".join(stand_ins), offsets


def _stand_in(cluster: str) -> str:
    if _PLAIN_SIGN_AS_EMOJI.match(cluster):
        return "\N{KEYCAP TEN}"
    return (_VISIBLE.search(cluster) or cluster)[0]
