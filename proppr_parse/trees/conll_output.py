"""Sentences as CoNLL-U and CoNLL-X."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING

from proppr_parse.trees.escapes import UNWRITABLE, escape, escape_gap, escape_id, one_line, unescape_id
from proppr_parse.trees.surface import spaced_tokens

if TYPE_CHECKING:
    from proppr_parse.trees.sentence import Sentence, Token

KNOWN_COMMENT = re.compile(r"#\s*(sent_id|text|model)\s*=\s*(.*)")

_PARAGRAPH = re.compile(r"#\s*new(?:par|doc)\b")
_REWRITTEN_MISC = ("Confidence=", "TopHeads=", "Escaped=")
_BLANK_ROW = ["_"] * 10
_SPACES = re.compile("[ \xa0\u3000]*")


class _Numerals(dict[int | None, str]):
    """Looking a small number up is quicker than spelling it."""

    def __missing__(self, number: int) -> str:
        return str(number)


NUMERALS = _Numerals({None: "_"} | {number: str(number) for number in range(1000)})


def format_conllu(sentence: Sentence) -> str:
    tokens = sentence.tokens
    if not tokens:
        return ""
    forms = _written_forms(tokens)
    if sentence.text is not None and not [t for t in tokens if t.columns is not None or t.start is None]:
        rows, text = _rows_from_text(sentence.text, tokens, forms, sentence.ends_post)
    else:
        rows, text = _rows_as_read(sentence, forms), None
    for words_before, columns in reversed(sentence.extra_rows):
        rows.insert(words_before, "\t".join(columns))
    return "\n".join(_comments(sentence, text) + rows) + "\n\n"


def format_conllx(sentence: Sentence) -> str:
    rows = []
    for number, (token, form) in enumerate(
        zip(sentence.tokens, _written_forms(sentence.tokens), strict=True), 1
    ):
        given = token.columns or _BLANK_ROW
        coarse = token.tag if token.upos == "_" and token.columns is None else token.upos
        head = "_" if token.head is None else token.head
        rows.append(
            f"{number}\t{form}\t{given[2]}\t{coarse}\t{_xpos(token, given)}\t{given[5]}\t"
            f"{head}\t{token.deprel}\t_\t_\n"
        )
    return "".join(rows) + "\n" if rows else ""


def _written_forms(tokens: list[Token]) -> list[str]:
    forms = [token.form for token in tokens]
    return list(map(_written_form, forms)) if UNWRITABLE.search("".join(forms)) else forms


def _written_form(form: str) -> str:
    return escape(form) if UNWRITABLE.search(form) else form


def _xpos(token: Token, given: list[str]) -> str:
    """A tag that was borrowed from column 4 is not copied into column 5."""
    return "_" if given[4] == "_" and token.tag == given[3] == token.upos else token.tag


def _rows_from_text(
    text: str, tokens: list[Token], forms: list[str], ends_post: bool
) -> tuple[list[str], str]:
    """Rows with each token's spacing and offsets, and the text for the comment."""
    rows, shown, numerals = [], forms.copy(), NUMERALS
    next_starts = [token.start for token in tokens[1:]] + [None]
    before = f"SpacesBefore={escape_gap(text[: tokens[0].start])}|" if tokens[0].start else ""
    for number, token, form, next_start in zip(count(1), tokens, forms, next_starts):
        if token.end == next_start or not (gap := text[token.end : next_start]):
            spacing = "" if next_start is None and ends_post else "SpaceAfter=No|"  # UD's rule for paragraphs
        elif next_start is None:
            spacing = f"SpacesAfter={escape_gap(gap)}|"
        else:
            spacing = "" if gap == " " else f"SpacesAfter={escape_gap(gap)}|"
            shown[number - 1] += _shown_gap(gap)
        rows.append(
            f"{numerals[number]}\t{form}\t_\t{token.upos}\t{token.tag}\t_\t{numerals[token.head]}\t"
            f"{token.deprel}\t_\t{before}{spacing}TokenRange={numerals[token.start]}:{numerals[token.end]}"
            f"{_own_misc(token, form)}"
        )
        before = ""
    return rows, "".join(shown)


def _rows_as_read(sentence: Sentence, forms: list[str]) -> list[str]:
    rows, numerals, stale_graph = [], NUMERALS, _has_stale_graph(sentence)
    for number, token, form in zip(count(1), sentence.tokens, forms):
        given = token.columns or _BLANK_ROW
        misc = _own_misc(token, form) if given[9] == "_" else _kept_misc(given[9]) + _own_misc(token, form)
        deps = _basic_arc(token) if stale_graph else given[8]
        rows.append(
            f"{numerals[number]}\t{form}\t{given[2]}\t{token.upos}\t{_xpos(token, given)}\t{given[5]}\t"
            f"{numerals[token.head]}\t{token.deprel}\t{deps}\t{misc[1:] or '_'}"
        )
    return rows


def _own_misc(token: Token, form: str) -> str:
    """With a bar before each item."""
    misc = "" if token.confidence is None else f"|Confidence={token.confidence:.4f}"
    if token.top_heads:
        misc += "|TopHeads=" + ",".join(f"{head}:{score:.4f}" for head, score in token.top_heads)
    return misc if form is token.form else f"|Escaped=Yes{misc}"


@lru_cache(maxsize=1024)
def _shown_gap(gap: str) -> str:
    """The text comment may hold only spaces between its tokens, so MISC alone has any other gap."""
    return gap if _SPACES.fullmatch(gap) else " "


def _has_no_misc(token: Token) -> bool:
    return token.columns is not None and token.columns[9] == "_"


def _kept_misc(misc: str) -> str:
    return "".join(f"|{item}" for item in misc.split("|") if not item.startswith(_REWRITTEN_MISC))


def _has_stale_graph(sentence: Sentence) -> bool:
    """Whether the input had an enhanced graph, and its tree has changed since."""
    read = [(token, token.columns) for token in sentence.tokens if token.columns]
    return any(columns[8] != "_" for _, columns in read) and any(
        str(token.head) != columns[6] or token.deprel != columns[7] for token, columns in read
    )


def _basic_arc(token: Token) -> str:
    """Blanking DEPS instead would cut off the empty nodes, which exist only in the enhanced graph."""
    if token.head is None:
        return "_"
    relation = token.deprel if token.deprel != "_" else "dep" if token.head else "root"
    return f"{token.head}:{relation}"


def _comments(sentence: Sentence, text: str | None) -> list[str]:
    """The comments as read, with one each of sent_id, text and model. A raw post is a paragraph."""
    name = sentence.id or str(sentence.line or 1)
    lines = ["# newpar"] if text is not None and sentence.starts_post else []
    places: dict[str, int] = {}
    given: dict[str, str] = {}
    for comment in sentence.comments:
        if _PARAGRAPH.match(comment) and not sentence.starts_post:
            continue
        if known := KNOWN_COMMENT.fullmatch(comment):
            given[known[1]] = known[2]
            if places.setdefault(known[1], len(lines)) < len(lines):
                lines[places[known[1]]] = one_line(comment)
                continue
        lines.append(one_line(comment))

    fresh = {}
    if unescape_id(given.get("sent_id", "")) != name:
        fresh["sent_id"] = escape_id(name)
    if text is not None:
        fresh["text"] = text
    elif "text" not in given and not sentence.extra_rows and all(map(_has_no_misc, sentence.tokens)):
        fresh["text"] = " ".join(_written_forms(sentence.tokens)).rstrip()  # the usual treebank, made quick
    elif "text" not in given:
        spaced = (
            _written_form(token.form) + _shown_gap(after) for _, token, after in spaced_tokens(sentence)
        )
        fresh["text"] = "".join(spaced).rstrip()
    if sentence.model is not None:
        fresh["model"] = one_line(sentence.model)
    for key, value in fresh.items():
        if key in places:
            lines[places[key]] = f"# {key} = {value}"
        else:
            lines.append(f"# {key} = {value}")
    return lines
