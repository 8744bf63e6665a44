"""Folders laid out as four crawlers leave them."""

import json
import logging

import pytest

from proppr_parse.corpus.inputs import Reading, read_posts
from proppr_parse.support.errors import InputError

JPEG = b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0\nwords\n"
SPIDER_PROFILE = "用户信息：\n用户昵称：阿明\n用户id：1\n微博数：2\n关注数：0\n粉丝数：0\n\n微博内容：\n"
SPIDER_POST = (
    "{}\n微博位置：无\n发布时间：2024-03-01 08:00\n点赞数：3\n转发数：0\n评论数：0\n发布工具：无\n\n"
)
CRAWLS = {
    "weibo-crawler": {
        "users.csv": "\ufeff用户id,昵称,简介\n1,阿明,爱吃\n",
        "weibodata.db": b"SQLite format 3\0",
        "阿明/1.csv": "\ufeffid,正文,源微博正文\n11\t,好,别人的\n12\t,冷,\n",
        "阿明/1.json": json.dumps({"user": {"id": "1"}, "weibo": [{"text": "好"}, {"text": "冷"}]}),
        "阿明/2024-03/2024-03-01.md": "## 阿明\n好\n",
        "阿明/img/原创微博图片/a.jpg": JPEG,
        "阿明/img/not_downloaded.txt": "11:a.jpg:x\n",
        "阿明/阿明_comments.csv": "id,weibo_id,text\n21,11,困\n",
        "阿明/阿明_11_comments.csv": "id,weibo_id,text\n21,11,困\n",
    },
    "weiboSpider": {
        "阿明/1.csv": "\ufeff微博id,微博正文\nA,好\n微博id,微博正文\nB,冷\n",
        "阿明/1.txt": SPIDER_PROFILE + SPIDER_POST.format("好") + SPIDER_PROFILE + SPIDER_POST.format("冷"),
        "阿芳/2.txt": (SPIDER_PROFILE + SPIDER_POST.format("困")).encode("gbk"),
        "阿芳/video/a.mp4": b"video",
    },
    "WeiboSpider": {
        "fan_20240301.jsonl": '{"_id": "1_2", "fan_info": {"description": "爱吃"}}\n',
        "tweet_spider_20240301.jsonl": '{"_id": "11", "content": "好"}\n{"_id": "12", "content": "冷"}\n',
        "user_spider_20240301.jsonl": '{"_id": "1", "description": "爱吃", "desc_text": "认证"}\n',
        "comment_20240301.jsonl": '{"_id": 21, "content": "困", "reply_comment": {"text": "别人的"}}\n',
    },
    "MediaCrawler": {
        "weibo/csv/search_comments_2024-03-01.csv": "\ufeffcomment_id,note_id,content\n21,11,困\n",
        "weibo/json/creator_creators_2024-03-01.json": json.dumps(
            [{"user_id": "1", "desc": "爱吃"}], indent=4
        ),
        "weibo/json/search_contents_2024-03-01.json": json.dumps(
            [{"note_id": "11", "content": "好"}], indent=4
        ),
        "weibo/words/search_comments_word_freq.json": json.dumps({"困": 1, "text": 2}, indent=4),
        "xhs/jsonl/search_contents_2024-03-01.jsonl": '{"note_id": "a", "title": "题", "desc": "冷"}\n',
    },
}


@pytest.fixture
def folder(tmp_path):
    def make(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return make


def texts(path, **options):
    return [post.text for post in read_posts(path, Reading(**options))]


@pytest.mark.parametrize("crawler", CRAWLS)
def test_each_post_of_a_crawl_is_read_once_with_no_options(folder, caplog, crawler):
    caplog.set_level(logging.INFO)
    posts = list(read_posts(folder(CRAWLS[crawler])))
    assert sorted(post.text for post in posts) == sorted("好冷困") and len({post.id for post in posts}) == 3
    assert "taking the text from the field" in caplog.text
    for name in CRAWLS[crawler]:
        assert any(post.file.endswith(name) for post in posts) or name in caplog.text


def test_weibo_spiders_text_has_fields_and_posts_of_several_lines(folder):
    content = (
        SPIDER_PROFILE
        + SPIDER_POST.format("好")
        + SPIDER_PROFILE
        + SPIDER_POST.format("转发理由：冷\n\n点赞数：多")
    )
    first, second = read_posts(folder({"1.txt": content}) / "1.txt", Reading(keep=("点赞数",)))
    assert (first.text, first.fields, second.text) == ("好", {"点赞数": "3"}, "转发理由：冷\n\n点赞数：多")


def test_files_of_one_name_with_other_posts_are_all_read(folder):
    assert texts(folder({"a.csv": "text\n好\n", "a.txt": "冷\n", "b": "困\n"})) == ["好", "冷", "困"]


def test_what_windows_leaves_in_a_folder_is_not_read(folder, caplog):
    litter = {"desktop.ini": "[.ShellClassInfo]\n".encode("utf-16"), "Thumbs.db": b"db", "~$a.xlsx": b"\1"}
    path = folder(litter | {"posts.log": "好\n"})
    assert texts(path) == texts(path / "*") == ["好"] and not caplog.messages


def test_a_picture_is_known_by_its_content_and_refused_when_named(folder, caplog):
    path = folder({"picture": JPEG, "posts.txt": "好\n"})
    assert texts(path) == ["好"] and "that are not text" in caplog.text
    with pytest.raises(InputError, match="picture: this is not a text file"):
        texts(path / "picture")


def test_a_field_that_no_file_has_is_an_error(folder):
    with pytest.raises(InputError, match="no field 'contnt' for --text-field"):
        texts(folder(CRAWLS["WeiboSpider"]), text_field="contnt")


def test_a_damaged_file_is_not_passed_over(folder):
    with pytest.raises(InputError, match=r"b\.json:1: not valid JSON"):
        texts(folder({"a.txt": "好\n", "b.json": '[{"text": '}))


def test_an_output_folders_own_records_are_passed_over_in_silence(folder, caplog):
    files = {"a.jsonl": '{"text": "好"}\n', "manifest.json": '{"format": 1}', "shards.log": "{}\n"}
    assert [post.text for post in read_posts(folder(files))] == ["好"]
    assert "Passing over" not in caplog.text
