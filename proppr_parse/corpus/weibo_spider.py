"""Records from the `.txt` files of dataabc/weiboSpider, which set labelled lines under each post."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from proppr_parse.corpus.lines import BadLine, corpus_lines
from proppr_parse.corpus.records import Record, RecordTable, Reject, Row, json_text
from proppr_parse.support.files import FilePath, display_name

_PROFILE = "用户信息："
_POSTS = ("微博内容：", "原创微博内容：")
_LABELS = ("微博位置", "发布时间", "点赞数", "转发数", "评论数", "发布工具")


def is_weibo_spider_text(path: FilePath, encoding: str | None) -> bool:
    if not Path(path).is_file():
        return False
    lines = [line for _, line in islice(corpus_lines(path, encoding, lenient=True), 2)]
    return len(lines) == 2 and lines[0] == _PROFILE and lines[1].startswith("用户昵称：")


def weibo_spider_table(path: FilePath, encoding: str | None, lenient: bool) -> RecordTable:
    return RecordTable(display_name(path), _rows(path, encoding, lenient))


def _rows(path: FilePath, encoding: str | None, lenient: bool) -> Iterator[Record[Row] | Reject]:
    """Each run of the crawler appends the profile again, and then its posts."""
    file, in_profile, start = display_name(path), False, 0
    text: list[str] = []
    labelled: Row = {}

    def record() -> Record[Row]:
        row = {"微博正文": "\n".join(text)} | labelled
        return Record(row, file, start, json_text(row))

    for number, line in corpus_lines(path, encoding, lenient=lenient):
        label, _, value = line.partition("：")
        if isinstance(line, BadLine):
            yield line.reject(file, number)
        elif in_profile or (line == _PROFILE and not text):
            in_profile = line not in _POSTS
        elif label == _LABELS[len(labelled)]:
            labelled[label], start = value, start or number
            if len(labelled) == len(_LABELS):
                yield record()
                text, labelled, start = [], {}, 0
        elif line or text:
            text.append(line)
            start = start or number
    if text:
        yield record()
