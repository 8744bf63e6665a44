"""Cut a post into the pieces that can be told by their shape. Chinese words are left to the segmenter.

Every pattern that can fail is bounded in length, so scanning takes linear time.
"""

from __future__ import annotations

import regex

from proppr_parse.text.kaomoji import KAOMOJI

Piece = tuple[int, int, str]
"""A start, an end and a token kind, or `HAN`."""

HAN = "han"
"""The kind of a run of Chinese characters that has not been segmented yet."""

_HAN = r"[\p{Han}&&[\p{L}\p{Nl}]]"
_LETTER = r"[\p{Latin}&&\p{L}]"
_ALNUM = rf"[{_LETTER}\d]"
GAP = r"\p{Z}\p{Cc}\p{Cf}"

# Weibo ends a name at a space or a mark. Where the writer left neither, the name runs into the
# sentence, and guessing a short name loses fewer words than swallowing them all.
_IN_NAME = rf"[{_HAN}{_ALNUM}_\-·]"
_NAME = rf"""(?: {_IN_NAME}{{1,30}}+(?=[:：]) | {_IN_NAME}{{1,20}}+(?!{_IN_NAME})
    | [{_ALNUM}_\-]{{1,30}}+ | {_IN_NAME}{{3}} )"""

_DOMAIN = r"(?:[A-Za-z0-9\-]{1,40}+\.){1,4}(?:com|cn|net|org|edu|gov|io|cc|tv|hk|tw|jp|uk|ly)(?![A-Za-z0-9])"
_URL_TAIL = r"(?:[.,:;!?~]{0,3}+(?!//@)[A-Za-z0-9/_\-=&%+]|\#(?=[A-Za-z0-9/!]))"
URL = rf"""(?i:https?://|ftp://|www\.)(?=[A-Za-z0-9]){_URL_TAIL}++
    | (?:[A-Za-z0-9][A-Za-z0-9._\-]{{0,40}}+@|//)?{_DOMAIN}(?:(?=/){_URL_TAIL}++)?"""

# A dash is a sign unless it joins two things, as in 3天-5天, 北京-2023 or 手机+2个壳.
_SIGN = rf"""(?<![{_ALNUM}%％℃°\p{{Pe}}\p{{Pd}}+＋] | \d[%％℃°{_HAN}]{{1,2}}(?<![为是到至]))
    (?: (?<![{_HAN}--[为是到至有了达约于温幅率零]]) | (?=.\d++(?:\.\d|[%％‰℃°度])) )
    [\-−－+＋](?!\d++{_LETTER})"""
_TOPIC_CLASS = r"\[(?:超话|超話|话题|話題|地点|音乐|电影|图书)\]"

_PATTERNS = {
    HAN: rf"{_HAN}++",
    "repost": rf"[/／]{{2}}[@＠]{_NAME}[:：]?",
    "url": URL,
    "topic": rf"(?:{_TOPIC_CLASS})?[\#＃]",
    "emoticon": rf"\[(?!\d{{1,8}}\])[{_HAN}A-Za-z0-9]{{1,8}}\]",
    "kaomoji": KAOMOJI,
    "mention": rf"[@＠]{_NAME}",
    "emoji": r"[\p{Emoji}--[\x00-\xff™]]",
    "latin": rf"""(?:[A-Za-z]\.){{2,6}}(?!{_ALNUM}) | [Cc]\+\+ | [Cc](?=\#)(?<!\#[^\#]{{0,40}})\#
        | \d*+{_LETTER}{_ALNUM}*+(?:(?:['’&_\-]|(?<=\d)\.(?=\d)){_ALNUM}++)*+""",
    "number": rf"(?:(?=[\-−－+＋]\d){_SIGN})?\d++(?:,\d{{3}}(?!\d)|[.．:：/\-]\d++)*+[%％‰]?",
    "word": r"[\p{L}--\p{Han}--\p{Latin}]++",
    "punct": r"[!?！？]++ | [\p{Ps}\p{Pe}\p{Pi}\p{Pf}\"'] | (?P<mark>[\p{P}~～|｜`])(?:(?!//@)(?P=mark))*+",
    "symbol": rf"(?P<sign>[^{GAP}])(?P=sign)*+",
}
_ANY_PIECE = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
# Most pieces are plain Chinese or one of its marks, which need not wait for every other pattern to fail.
_COMMON_PIECE = rf"""(?P<{HAN}>[\u4e00-\u9fa5]++{_HAN}*+)
    | (?P<punct>[，。、：；…](?![，。、：；…]) | [！？][!?！？]*+ | [“”《》【】])"""
_PIECE = regex.compile(rf"{_COMMON_PIECE} | (?!\x20)(?:{_ANY_PIECE})", regex.VERBOSE | regex.V1)
_UNBROKEN = regex.compile(rf"[^{GAP}]+")


def scan(text: str) -> list[Piece]:
    """The pieces of a grapheme skeleton in order. Only spaces and invisible characters lie between them."""
    pieces: list[Piece] = []
    for match in _PIECE.finditer(text, concurrent=False):
        kind = match.lastgroup or ""
        if kind == "kaomoji":
            # A face may be drawn with spaces, and a token may not hold one.
            pieces += [(*part.span(), kind) for part in _UNBROKEN.finditer(text, *match.span())]
        else:
            pieces.append((match.start(), match.end(), kind))
    return pieces
