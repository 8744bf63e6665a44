import bz2
import gzip
import io
import os
import stat
import subprocess
import sys
import tarfile
import threading
import tracemalloc

import pytest

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, cache_folder, check_writable, read_lines, read_text

TEXT = "今天很冷\n\n想吃面\n"


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.fixture(params=["file", "gzip", "pipe", "gzip pipe"])
def saved(request, tmp_path, monkeypatch):
    """Deliver bytes in each of the ways that input arrives."""

    def save(content):
        if "gzip" in request.param:
            content = gzip.compress(content, 1)
        if "pipe" in request.param:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Pipe(content))))
            return "-"
        (tmp_path / "posts").write_bytes(content)
        return tmp_path / "posts"

    return save


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_decides(saved, encoding, ending, caplog):
    content = ("\ufeff" + TEXT.replace("\n", ending)).encode(encoding)
    assert read_text(saved(content)) == TEXT
    assert list(read_lines(saved(content), "gbk")) == [(1, "今天很冷"), (2, ""), (3, "想吃面")]
    assert not caplog.records


def test_gbk_is_read_with_one_notice(saved, caplog):
    assert read_text(saved(TEXT.encode("gbk"))) == TEXT
    assert ["GB18030" in message for message in caplog.messages] == [True]


def test_gbk_that_starts_out_as_valid_utf8(saved):
    text = "plain\n" * 30_000 + "学习\n" * 100 + TEXT
    assert "学习".encode("gbk").decode("utf-8")
    assert read_text(saved(text.encode("gbk"))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("start", ["", "a", "ab", "plain\n" * 100_000], ids=len)
def test_a_long_file_is_judged_where_it_stops_being_ascii(tmp_path, encoding, start):
    text = start + "今天很冷," * 40_000
    (tmp_path / "in").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "in") == text


def test_a_named_encoding_is_used(saved):
    assert read_text(saved("天氣很冷".encode("big5")), "big5") == "天氣很冷"


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("line", ["plain\r\n", "今天很冷啊\r\n"])
@pytest.mark.parametrize("count", [2, 30_000])
def test_undecodable_bytes_name_the_line_and_the_option(saved, encoding, line, count):
    with pytest.raises(InputError, match="--encoding") as raised:
        read_text(saved(line.encode(encoding) * count + b"a\xff\n"))
    assert raised.value.line == count + 1
    assert raised.value.file.endswith(("posts", "<stdin>"))


def test_only_cr_and_lf_end_lines(saved):
    line = "a\u2028b\u2029c\x85d\x0be\x0cf\x1c"
    assert list(read_lines(saved(f"{line}\nz".encode()))) == [(1, line), (2, "z")]


def test_line_endings_can_be_kept(saved):
    line = "a" * 8191
    lines = read_lines(saved(f"{line}\r\n好\rb".encode()), keep_ends=True)
    assert list(lines) == [(1, line + "\r\n"), (2, "好\r"), (3, "b")]


def test_an_empty_file_has_no_lines(saved):
    assert list(read_lines(saved(b""))) == []


def test_memory_does_not_grow_with_the_file(saved):
    path = saved(("冷" * 200 + "\n").encode() * 10_000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_lines(path)) == 10_000
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(TEXT.encode())[:-9], "gzip file is cut short"),
        (b"PK\x03\x04\x14\0\0\0", "save it as CSV"),
        (bz2.compress(TEXT.encode()), "unpack it"),
        (gzip.compress(tarfile.TarInfo("posts.txt").tobuf() + TEXT.encode()), "unpack it"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0\nwords\n", "not a text file"),
        (TEXT.encode("utf-16-le"), "--encoding utf-16-le"),
    ],
)
def test_what_is_not_text_is_named(tmp_path, content, cause):
    (tmp_path / "in").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "in")


def test_faults_of_the_path_and_the_option(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="a folder"):
        read_text(tmp_path)
    for name in ("klingon", "base64", ""):
        with pytest.raises(InputError, match="unknown encoding"):
            read_text(__file__, name)


def test_output_is_utf8_with_normal_permissions(tmp_path):
    (tmp_path / "plain").touch()
    with atomic_output(tmp_path / "out") as stream:
        stream.write(TEXT)
        assert not (tmp_path / "out").exists()
    assert (tmp_path / "out").read_bytes() == TEXT.encode()
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("fault", [ValueError, KeyboardInterrupt])
def test_a_failed_run_leaves_the_earlier_file(tmp_path, fault):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(fault), atomic_output(tmp_path / "out") as stream:
        stream.write("half")
        raise fault
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "earlier")]


def test_a_link_stays_and_its_target_keeps_its_permissions(tmp_path):
    (tmp_path / "target").touch(0o600)
    (tmp_path / "link").symlink_to("target")
    with atomic_output(tmp_path / "link", binary=True) as stream:
        stream.write(b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_bytes() == b"new"
    assert stat.S_IMODE((tmp_path / "target").stat().st_mode) == 0o600


def test_a_named_pipe_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(read_text(tmp_path / "pipe")), daemon=True)
    reader.start()
    with atomic_output(tmp_path / "pipe") as stream:
        stream.write(TEXT)
    reader.join(30)
    assert received == [TEXT]
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("target", [None, "-", "/dev/stdout", "/dev/fd/1"])
def test_standard_streams_ignore_the_locale_and_keep_appending(tmp_path, target):
    program = (
        "from proppr_parse.support.files import *\n"
        f"with atomic_output({target!r}) as out: out.write(read_text('-'))\n"
        "print('still open')"
    )
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (tmp_path / "log").write_text("before\n")
    with (tmp_path / "log").open("ab") as log:
        subprocess.run(
            [sys.executable, "-c", program], input=TEXT.encode(), stdout=log, env=ascii_locale, check=True
        )
    assert (tmp_path / "log").read_bytes() == f"before\n{TEXT}still open\n".encode()


def test_check_writable_fails_early_and_changes_nothing(tmp_path):
    check_writable(tmp_path / "out")
    check_writable(os.devnull)
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="there is no folder"):
        check_writable(tmp_path / "absent" / "out")
    with pytest.raises(InputError, match="this is a folder"):
        check_writable(tmp_path)


def test_the_cache_folder_follows_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path))
    assert cache_folder() == tmp_path
    monkeypatch.delenv("PROPPR_PARSE_CACHE")
    assert "proppr-parse" in cache_folder().parts
