"""Cut English text into tokens, as the English treebanks of Universal Dependencies do.

Every pattern that can fail is bounded in length, so scanning takes linear time.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise

import regex

from proppr_parse.text.graphemes import skeleton
from proppr_parse.text.kinds import leading_kind
from proppr_parse.text.scanner import GAP, URL, Piece
from proppr_parse.trees.sentence import Sentence

JOINTS = frozenset({"clitics", "hyphens"})
"""The places inside a written word where some treebanks cut, and others do not."""

_ALNUM = r"[\p{L}\d]"
_END = rf"(?!{_ALNUM})"
_APOSTROPHE = "['’`´]"
_CLITIC = rf"(?i:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|m|d|re|ve|ll))"
# A capital before a name is an initial, but `I` and `X` more often end a sentence.
_ABBREVIATION = r"""(?i:mrs?|ms|dr|prof|jr|sr|st|mt|ave|blvd|rd|ft|vs|etc|inc|corp|ltd|dept|approx|esp|incl
    |appt|gov|sen|capt|sgt|lt|ph\.d|jan|feb|apr|aug|sept?|oct|nov|dec) | (?i:no)(?=\.\ ?\d)
    | [A-HJ-WYZ](?=\.\ \p{Lu}\p{Ll})"""
_EYE = r"[\^\-><T;*oO0.=@xu]"
_FACE = rf"""(?: [:;=]['’]?[\-^]?(?:\){{1,9}}|\({{1,9}}|D{{1,9}}|[\]\[PpOoSLc3/\\|*]) | </?3{{1,9}} | \^\^
    | (?<!\S)(?: [(\[]-?[:;=] | D: | [xX]D{{1,9}} | \\[om]/
        | {_EYE}_{{1,9}}{_EYE} | [\^\->oO]\.[\^\-<oO] ) ){_END}"""
_PICTURE = r"[\p{Emoji}--[\x00-\xff™]]"

_PATTERNS = {
    # Published corpora hide each link behind a name such as URL12.
    "url": rf"{URL} | URL\d{{1,9}}{_END}",
    "kaomoji": _FACE,
    "mention": r"@(?=\d{0,15}+[A-Za-z_])[A-Za-z0-9_]++",
    "emoji": rf"{_PICTURE}++",
    "latin": rf"""\#(?=\d{{0,15}}+\p{{L}})\w++ | {_CLITIC}{_END} | (?<!{_ALNUM})['’](?i:em|til|n['’]?){_END}
        | (?:{_ABBREVIATION})\.(?!\.) | [A-Za-z](?:\.[A-Za-z]){{1,6}}{_END}(?:\.(?!\.))?
        | (?i:w/o|b/c|s/o|n/a|a/c|i/o|c\+\+|c\#){_END} | [Ww]/
        | \d{{1,9}}(?i:st|nd|rd|th|['’]?s|d|g(?<=\b[2-5]g)){_END}
        | \p{{L}}{_ALNUM}*+(?:(?:{_APOSTROPHE}|[_\-]|(?<=\p{{Lu}})&|[*$]{{1,3}}(?=\p{{L}})
            |(?<=\d)\.(?=\d)){_ALNUM}++)*+ (?:(?<=in)['’]{_END})?""",
    "number": r"(?:(?<!\S)\.)?\d++(?:,\d{3}(?!\d)|[.:/]\d++|-\d{2,4}-\d++)*+",
    "arrow": r"<?[\-=]{1,9}>++ | <[\-=]++",
    "punct": r"""-[LR][RSC]B- | [!?]++ | `` | '' | [\p{Ps}\p{Pe}\p{Pi}\p{Pf}"']
        | (?P<mark>[\p{P}~|`])(?:(?!-[LR][RSC]B-)(?P=mark))*+""",
    "symbol": rf"(?P<sign>[^{GAP}])(?P=sign)*+",
}
_LAST_CLITICS = regex.compile(rf"(?<=\w)(?:({_CLITIC})){{1,3}}$")
# Contractions written without their apostrophe. The group is the first word.
_FUSED = regex.compile(
    r"""(?|(do|does|did|is|are|was|were|has|have|had|ca|wo|ai|could|would|should)nt
    | (i)(?:m|ve) | (you|they)(?:re|ve|ll) | (that|there|what|he|she)s
    | (can)not | (gon|wan)na | (got)ta | (lem|gim)me)""",
    regex.VERBOSE | regex.IGNORECASE,
)
# What follows shows that this is no possessive.
_IT_IS = regex.compile(
    r"""its\ (?:an?|the|not|so|too|just|been|like|all|my|your|really|pretty|still|always|never|also|only
    |about|in|on|at|gonna|going|time|ok|okay|worth|because|that|this|what|no)\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
_PREFIXES = "anti|bi|co|counter|de|ex|inter|mid|mis|multi|neo|non|post|pre|pro|re|semi|sub|un|vice|[ekt]"
_LOOSE_HYPHEN = regex.compile(rf"(?<!(?:^|-)(?:{_PREFIXES}))-", regex.IGNORECASE)
_LONE_CLITIC = regex.compile(_CLITIC)


@cache
def _piece_pattern() -> regex.Pattern[str]:
    """It is slow to compile, and Chinese text never needs it."""
    choices = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
    return regex.compile(choices, regex.VERBOSE | regex.V1)


def scan_english(text: str, joined: frozenset[str] = frozenset()) -> list[Piece]:
    """The tokens of a grapheme skeleton. Words are not cut at the `joined` joints."""
    pieces: list[Piece] = []
    for match in _piece_pattern().finditer(text, concurrent=False):
        (start, end), kind = match.span(), str(match.lastgroup)
        if kind != "latin" or text[start] == "#":
            pieces.append((start, end, "symbol" if kind == "arrow" else kind))
            continue
        hyphens = () if "hyphens" in joined else _LOOSE_HYPHEN.finditer(match[0])
        edges = [start, *(start + edge for hyphen in hyphens for edge in hyphen.span()), end]
        for first, stop in pairwise(edges):
            cuts = () if "clitics" in joined else _clitic_starts(text, first, stop)
            kind = "punct" if text[first] == "-" else "number" if text[first:stop].isdigit() else "latin"
            pieces += [(*span, kind) for span in pairwise([first, *cuts, stop])]
    return pieces


def _clitic_starts(text: str, start: int, end: int) -> Iterator[int]:
    word = text[start:end]
    if not word.isalpha():
        if not word[0].isdigit() and (clitics := _LAST_CLITICS.search(word)):
            yield from (start + place for place in clitics.starts(1))
    elif fused := _FUSED.fullmatch(word):
        yield start + fused.end(1)
    elif _IT_IS.match(text, start):
        yield start + len("it")


@lru_cache(maxsize=1 << 16)
def english_kind(form: str) -> str:
    """The kind of a word that comes already cut."""
    return leading_kind({kind for _, _, kind in scan_english(skeleton(form)[0], JOINTS)})


def learn_joints(sentences: Iterable[Sentence]) -> frozenset[str]:
    """The joints that a treebank leaves inside its words more often than it cuts at them."""
    lead: Counter[str] = Counter()
    for token in (token for sentence in sentences for token in sentence.tokens):
        if token.form == "-":
            lead["hyphens"] -= 1
        elif _LONE_CLITIC.fullmatch(token.form):
            lead["clitics"] -= 1
        elif english_kind(token.form) == "latin":
            lead["hyphens"] += bool(_LOOSE_HYPHEN.search(token.form))
            lead["clitics"] += bool(_LAST_CLITICS.search(token.form))
    return frozenset(+lead)
