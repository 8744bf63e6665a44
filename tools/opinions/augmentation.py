"""More labelled posts for the small network: given ones with other words in their spans, and plain ones.

Two domains alone would teach it their words. These teach it the places where any aspect and opinion stand.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from proppr_parse.corpus.datasets import installed_split
from proppr_parse.opinions.opinion import LabelledPost, Opinion, Span, overlap
from proppr_parse.text.normalize import normalize

DEGREES = (
    "很",
    "很",
    "很",
    "太",
    "挺",
    "非常",
    "特别",
    "有点",
    "比较",
    "超",
    "真",
    "十分",
    "好",
    "蛮",
    "",
    "",
)
NEGATIONS = ("不", "不", "不太", "不够", "很不", "不是很", "一点都不")
JOINTS = ("，", "，", "，", "，", " ", "，但是", "，就是", "，而且", "，不过", "。")
OPPOSITE = {"positive": "negative", "negative": "positive"}
# Things are named without being judged.
MENTIONS = (
    *("我买了{}", "刚换了{}", "今天点了{}和{}", "{}在{}旁边", "{}里有{}", "他们有{}、{}和{}"),
    *("{}是昨天到的", "准备去看看{}", "{}的{}是多少", "把{}放进{}", "这是{}的{}", "{}分为两种"),
    *("朋友送来一些{}", "{}用的是{}", "明天再说{}的事", "先上的是{}"),
)
_JUDGING = re.compile(
    "[很太挺真好最超蛮更不没差烂棒赞爱美丑贵快慢高低大小多少强弱难坑]|非常|特别|有点|比较|喜欢|可以"
)


class Words:
    """Common words from jieba's dictionary. NTUSD gives adjectives and idioms their polarity."""

    def __init__(self) -> None:
        source = Path(find_spec("jieba").origin).with_name("dict.txt")
        rows = [line.split() for line in source.read_text("utf-8").splitlines()]
        self.tags = {word: tag for word, _, tag in rows}
        self.nouns = [
            w for w, uses, tag in rows if tag in ("n", "vn") and 1 < len(w) < 5 and int(uses) >= 100
        ]
        self.polarities = {
            normalize(word): polarity
            for polarity in OPPOSITE
            for word in installed_split("ntusd", polarity).read_text("cp950", "ignore").split()
        }
        self.nouns = [noun for noun in self.nouns if noun not in self.polarities]
        judging = (w for w, uses, tag in rows if tag in ("a", "an", "ad", "z", "i") and int(uses) >= 30)
        self.adjectives = [word for word in judging if word in self.polarities and len(word) < 5]

    def is_plain(self, clause: str) -> bool:
        parts = (clause[start : start + size] for size in (2, 4) for start in range(len(clause) - 1))
        judges = (part in self.polarities or self.tags.get(part) == "a" for part in parts)
        return not _JUDGING.search(clause) and not any(judges)


class Augmenter:
    """`others` lend the words of their spans, and not their sentences."""

    def __init__(
        self,
        posts: Sequence[LabelledPost],
        others: Sequence[LabelledPost],
        raw: Sequence[str],
        words: Words,
        seed: int,
    ) -> None:
        self.chance, self.words = random.Random(seed), words
        self.frames = [post for post in posts if post.opinions and len(post.text) < 45]
        self.known: dict[str | None, list[Opinion]] = {}
        for post in posts:
            self.known.setdefault(post.source, []).extend(post.opinions)
        self.lent = [each for post in others or posts for each in post.opinions]
        clauses = (
            part for post in raw for part in re.split("[，。！？ ]", normalize(post).replace(",", "，"))
        )
        self.plain = [clause for clause in clauses if 4 < len(clause) < 25 and words.is_plain(clause)]

    def post(self) -> LabelledPost:
        choice, draw = self.chance.choice, self.chance.random()
        if draw < 0.17:
            return self._plain_post()
        first = self._varied(choice(self.frames))
        if draw < 0.65 or len(first.text) > 25:
            return first
        parts = [first, self._varied(choice(self.frames)) if draw < 0.87 else self._plain_post()]
        self.chance.shuffle(parts)
        before = parts[0].text.rstrip("。") + choice(JOINTS)
        if any(each.opinion_span[1] > len(before) - 1 for each in parts[0].opinions):
            return first
        text = before + parts[1].text
        later = (_moved(each, text, lambda edge: edge + len(before)) for each in parts[1].opinions)
        return LabelledPost(text, (*parts[0].opinions, *later))

    def _plain_post(self) -> LabelledPost:
        choice = self.chance.choice
        if self.chance.random() < 0.7:
            return LabelledPost(choice(self.plain) + choice(("", "", "。")), ())
        things = (self._aspect(choice(list(self.known))) for _ in range(3))
        return LabelledPost(choice(MENTIONS).format(*things) + choice(("", "。")), ())

    def _aspect(self, source: str | None) -> str:
        choice, draw = self.chance.choice, self.chance.random()
        if draw < 0.55:
            return choice(self.known[source] if draw < 0.3 else self.lent).aspect
        return choice(self.words.nouns)

    def _opinion(self, source: str | None) -> tuple[str, str]:
        choice, draw = self.chance.choice, self.chance.random()
        if draw < 0.55:
            other = choice(self.known[source] if draw < 0.3 else self.lent)
            return other.opinion, other.polarity
        word = choice(self.words.adjectives)
        polarity = self.words.polarities[word]
        if polarity == "positive" and len(word) < 3 and not word.startswith("不") and draw > 0.88:
            return choice(NEGATIONS) + word, OPPOSITE[polarity]
        return (choice(DEGREES) if len(word) < 4 else "") + word, polarity

    def _varied(self, post: LabelledPost) -> LabelledPost:
        new: dict[Span, str] = {}
        polarities: dict[Span, str] = {}
        spans = {
            span for o in post.opinions for span in (o.aspect_span, o.opinion_span, o.product_span) if span
        }
        alone = {span for span in spans if sum(overlap(span, other) for other in spans) == 1}
        for each in post.opinions:
            if each.aspect_span in alone and self.chance.random() < 0.55:
                new[each.aspect_span] = self._aspect(post.source)
            if each.product_span in alone and self.chance.random() < 0.3:
                new[each.product_span] = self.chance.choice(self.lent).product or self.chance.choice(
                    self.words.nouns
                )
            # Only a predicate can give way to any other.
            is_predicate = each.aspect_span[1] == each.opinion_span[0] or each.opinion.startswith(
                DEGREES[:-2]
            )
            if each.opinion_span in alone and is_predicate and self.chance.random() < 0.55:
                new[each.opinion_span], polarities[each.opinion_span] = self._opinion(post.source)
        text = post.text
        for (start, end), words in sorted(new.items(), reverse=True):
            text = text[:start] + words + text[end:]

        def place(edge: int) -> int:
            return edge + sum(
                len(words) - (end - start) for (start, end), words in new.items() if end <= edge
            )

        moved = (_moved(each, text, place, polarities.get(each.opinion_span)) for each in post.opinions)
        return LabelledPost(text, tuple(moved))


def _moved(opinion: Opinion, text: str, place: Callable[[int], int], polarity: str | None = None) -> Opinion:
    aspect, words, product = (
        span and (place(span[0]), place(span[1]))
        for span in (opinion.aspect_span, opinion.opinion_span, opinion.product_span)
    )
    return Opinion.at(text, aspect, words, polarity or opinion.polarity, product)
