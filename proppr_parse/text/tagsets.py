"""How jieba's tags, the Penn Chinese Treebank's (CTB), token kinds and universal tags (UPOS) correspond."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from proppr_parse.trees.sentence import Token


def _inverted(groups: dict[str, str]) -> dict[str, str]:
    return {member: group for group, members in groups.items() for member in members.split()}


_CTB_BY_UPOS = {
    "ADJ": "JJ VA OD",
    "ADP": "P LC BA",
    "ADV": "AD",
    "AUX": "VC AS SB LB",
    "CCONJ": "CC",
    "DET": "DT",
    "INTJ": "IJ ON",
    "NOUN": "NN NT M",
    "NUM": "CD",
    "PART": "DEC DEG DER DEV SP MSP ETC",
    "PRON": "PN",
    "PROPN": "NR",
    "PUNCT": "PU",
    "SCONJ": "CS",
    "SYM": "EM URL",
    "VERB": "VV VE",
    "X": "FW",
}
UPOS = frozenset(_CTB_BY_UPOS)
UPOS_OF_CTB = _inverted(_CTB_BY_UPOS)
# The English Penn Treebank's tags, less those that mean the same in CTB.
_UPOS_OF_PENN = _inverted(
    {
        "ADJ": "JJR JJS",
        "ADP": "IN RP",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "DET": "PDT WDT",
        "INTJ": "UH",
        "NOUN": "NNS",
        "PART": "POS TO",
        "PRON": "EX PRP PRP$ WP WP$",
        "PROPN": "NNP NNPS",
        "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
        "SYM": "$ #",
        "VERB": "VB VBD VBG VBN VBP VBZ",
    }
)

CTB_OF_JIEBA = _inverted(
    {
        "AD": "d ad df dg vd",
        "AS": "ul uz ug",
        "CC": "c",
        "CD": "m mg mq",
        "DEG": "uj",
        "DER": "ud",
        "DEV": "uv",
        "IJ": "e o",
        "JJ": "b",
        "LC": "f",
        "M": "q",
        "MSP": "u",
        "NN": "n ng an vn s j k eng",
        "NR": "nr nrfg nrt ns nt nz",
        "NT": "t tg",
        "P": "p",
        "PN": "r rg rr rz",
        "SP": "y",
        "VA": "a ag z",
        "VV": "v vg vi vq i l",
    }
)

TAGS_OF_KIND = {
    "word": ("NN", "NOUN"),
    "latin": ("NN", "NOUN"),
    "number": ("CD", "NUM"),
    "mention": ("NR", "PROPN"),
    "punct": ("PU", "PUNCT"),
    "topic": ("PU", "PUNCT"),
    "symbol": ("PU", "SYM"),
    "repost": ("PU", "SYM"),
    "emoticon": ("EM", "SYM"),
    "emoji": ("EM", "SYM"),
    "kaomoji": ("EM", "SYM"),
    "url": ("URL", "SYM"),
}
"""The tag and the UPOS of a token of which only the kind is known."""


def usual_upos(tag: str) -> str:
    return tag if tag in UPOS else UPOS_OF_CTB.get(tag) or _UPOS_OF_PENN.get(tag, "X")


def learn_upos(tokens: Iterable[Token]) -> dict[str, str]:
    """Each tag, commonest first, with the UPOS that the treebank most often gives it, else the usual one."""
    tagged = [token for token in tokens if token.tag != "_"]
    upos_of = {tag: usual_upos(tag) for tag, _ in Counter(token.tag for token in tagged).most_common()}
    pairs = Counter((token.tag, token.upos) for token in tagged if token.upos in UPOS)
    return upos_of | dict(pair for pair, _ in reversed(pairs.most_common()))
