"""Reading text however it was saved, and writing files whole or not at all."""

from __future__ import annotations

import codecs
import errno
import gzip
import io
import logging
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import IO, Any

from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)

FilePath = str | os.PathLike[str]

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
UNDECODED = re.compile("[\ud800-\udfff]")

_OPENING = 1 << 18  # so many bytes show the encoding
_WITHIN_A_CHARACTER = bytes(range(0x30, 0x100))  # in UTF-8 or GB18030
_ENCODINGS = ["utf-8", "gb18030"]
_ARCHIVE = re.compile(
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]"
)
_UNMARKED_UTF16 = re.compile(rb"(?:[\t-~]\0){6}|\r\0\n|\n\0\Z")
_DESCRIPTOR = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/\d+")

_coming_output: ContextVar[FilePath | None] = ContextVar("coming_output", default=None)


class DamagedArchive(InputError):
    """A gzip file that cannot be read to its end."""


class Undecodable(InputError):
    """UTF-16 or UTF-32 that the codec cannot read past."""


class NotText(InputError):
    """A picture, an archive or the like, where text was expected."""


def display_name(path: FilePath) -> str:
    """What messages call an input file."""
    name = os.fspath(path)
    return "<stdin>" if name == "-" else name


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The whole of a file, or of standard input for `-`, with every line ending as LF."""
    return io.StringIO("".join(read_pieces(path, encoding)), newline=None).read()


def read_lines(
    path: FilePath, encoding: str | None = None, *, keep_ends: bool = False
) -> Iterator[tuple[int, str]]:
    """Each line with its number. Only LF, CRLF and CR end a line: posts may hold Unicode's separators."""
    lines = read_pieces(path, encoding)
    return enumerate(lines if keep_ends else (line.rstrip("\r\n") for line in lines), 1)


def split_lines(whole: str, keep_ends: bool) -> list[str]:
    return [line if keep_ends else line.rstrip("\r\n") for line in io.StringIO(whole, newline="")]


def read_pieces(path: FilePath, encoding: str | None, lenient: bool = False) -> Iterator[str]:
    """Each line with its end. If `lenient`, a byte that cannot be decoded is a lone surrogate."""
    with open_text(path, encoding) as text:
        for number, line in enumerate(text, 1):
            if not (lenient or line.isascii()) and UNDECODED.search(line):
                raise InputError(undecodable(text.encoding), display_name(path), number)
            yield line


def undecodable(encoding: str) -> str:
    return f"the text is not valid {encoding}; name its encoding with --encoding"


@contextmanager
def open_text(path: FilePath, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """A file's text, unzipped and past its byte order mark. Bytes that are not valid match `UNDECODED`."""
    name = display_name(path)
    with open_bytes(path) as source:
        stream: Any = _BorrowedBytes(source, _OPENING)
        opening = stream.peek()
        if len(opening) < _OPENING:
            stream = io.BytesIO(opening)  # a terminal would wait for a second end of file
        elif opening.isascii() and stream.seekable():
            start, blocks = stream.tell(), iter(partial(stream.read, _OPENING), b"")
            opening = next(
                (block + stream.read(_OPENING) for block in blocks if not block.isascii()), opening
            )
            stream.seek(start)
        try:
            if opening.startswith(b"\x1f\x8b"):
                stream = gzip.GzipFile(fileobj=stream, mode="rb")
                opening = zlib.decompressobj(wbits=31).decompress(opening, _OPENING)
            if len(opening) >= _OPENING:
                opening = opening.rstrip(_WITHIN_A_CHARACTER) or opening
            encoding = find_encoding(opening, name, encoding)
            if opening.startswith(mark := "\ufeff".encode(encoding, "ignore")):
                stream.read(len(mark))
            errors = "surrogatepass" if _is_wide(encoding) else "surrogateescape"
            yield io.TextIOWrapper(stream, encoding, errors, newline="")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise DamagedArchive(f"the gzip file is cut short or damaged ({error})", name) from None
        except UnicodeError:
            raise Undecodable(undecodable(str(encoding)), name) from None


@contextmanager
def open_bytes(path: FilePath) -> Iterator[Any]:
    """A file, or standard input for `-`. What goes wrong in reading it is an `InputError`."""
    refuse_to_replace(_coming_output.get(), [path])
    try:
        with nullcontext(sys.stdin.buffer) if os.fspath(path) == "-" else Path(path).open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError("no such file", path) from None
    except OSError as error:
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        cause = "this is a folder, not a file" if is_folder else f"cannot read: {error.strerror}"
        raise InputError(cause, display_name(path)) from None


def find_encoding(content: bytes, name: FilePath, encoding: str | None = None) -> str:
    """That of a byte order mark, else the one given, else UTF-8 or GB18030."""
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError):
        known = "--encoding takes names such as utf-8, gb18030 and big5"
        raise InputError(f"unknown encoding {encoding!r}; {known}") from None
    if _ARCHIVE.match(content):
        raise NotText(
            "this is a workbook or an archive, not text; save it as CSV or .xlsx, or unpack it", name
        )
    if not encoding and _is_utf8(content) and not _UNMARKED_UTF16.search(content[:4096]):
        return "utf-8"
    from bs4.dammit import EncodingDetector, UnicodeDammit  # a tenth of a second, which most runs are spared

    encoding = EncodingDetector.strip_byte_order_mark(content[:4].ljust(4))[1] or encoding
    if encoding and _is_wide(encoding):
        return codecs.lookup(encoding).name
    # Latin-1 reads any bytes, so it marks those that neither of ours does.
    found = UnicodeDammit(content or b" ", user_encodings=[*_ENCODINGS, "latin-1"]).original_encoding
    if found not in _ENCODINGS and content.count(0, 0, 4096) > 3 and not _UNMARKED_UTF16.search(content[:64]):
        raise NotText("this is not a text file", name)
    if not encoding and _UNMARKED_UTF16.search(content[:4096]):
        cause = "this looks like UTF-16 with no byte order mark; pass --encoding utf-16-le or utf-16-be"
        raise InputError(cause, name, 1)
    if found not in _ENCODINGS:  # so that the damaged lines are the ones that get the blame
        found = min(_ENCODINGS, key=lambda each: len(re.findall("\ufffd.*", content.decode(each, "replace"))))
    if not encoding and found != "utf-8":
        log.warning("%s is not UTF-8; reading it as GB18030 (--encoding chooses another)", name)
    return codecs.lookup(encoding or found).name


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _is_wide(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))


class _BorrowedBytes(io.BufferedReader):
    """A buffer over a stream that must stay open."""

    def close(self) -> None:
        pass


@contextmanager
def atomic_output(path: FilePath | None, binary: bool = False) -> Iterator[IO[Any]]:
    """A stream whose content replaces `path` only if the block ends well. `None` and `-` are standard output.

    Text is UTF-8 with LF. Devices and pipes are written in place; a symbolic link's target is replaced.
    """
    if path is None or _is_stdout(path):
        with _standard_output(binary) as stream:
            yield stream
        return
    check_writable(path)
    try:
        with _open(path, "a", binary) if _is_stream(path) else _replacement(path, binary) as stream:
            yield stream
    except OSError as error:
        if error.errno in DISK_FULL:
            raise cannot_write(error, path) from None
        raise


def is_same_file(one: FilePath, other: FilePath) -> bool:
    try:
        return Path(one).is_file() and Path(one).samefile(other)
    except OSError:
        return False


def refuse_to_replace(
    output: FilePath | None, inputs: Iterable[FilePath | None], option: str = "-o", what: str = "the output"
) -> None:
    for path in filter(None, inputs):
        if output is not None and is_same_file(path, output):
            raise InputError(f"{what} would replace this input; give {option} another name", path)


@contextmanager
def refusing_to_read(output: FilePath) -> Iterator[None]:
    """As `refuse_to_replace`, for the inputs that other inputs name: included rules, settings, lexicons."""
    token = _coming_output.set(output)
    try:
        yield
    finally:
        _coming_output.reset(token)


def check_writable(path: FilePath | None) -> None:
    """Raise now if `atomic_output(path)` would fail later. Nothing is changed."""
    if path is None or _is_stdout(path):
        return
    target = Path(os.path.realpath(path))
    try:
        if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise InputError("cannot write: this is a folder; name a file", path)
        if Path(path).exists() and not os.access(path, os.W_OK):
            raise InputError("cannot write: the file is read-only", path)
        if _is_stream(path):
            return
        if not target.parent.is_dir():
            raise InputError(f"cannot write: there is no folder {target.parent}", path)
        probe = _temporary_name(target)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise cannot_write(error, path) from None


@contextmanager
def _replacement(path: FilePath, binary: bool) -> Iterator[IO[Any]]:
    target = Path(os.path.realpath(path))
    temporary = _temporary_name(target)
    try:
        with _open(temporary, "x", binary) as stream:
            with suppress(OSError):  # no earlier file, or a file system without permissions
                temporary.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        try:
            temporary.replace(target)
        except OSError as error:
            raise cannot_write(error, path) from None
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _standard_output(binary: bool) -> Iterator[IO[Any]]:
    sys.stdout.flush()
    buffer = getattr(sys.stdout, "buffer", None)
    if buffer is None:  # notebooks and redirect_stdout offer text only
        yield _BytesAsText() if binary else sys.stdout
    elif binary:
        yield buffer
        buffer.flush()
    else:
        stream = _BorrowedText(buffer, encoding="utf-8", newline="\n", line_buffering=buffer.isatty())
        try:
            yield stream
        finally:
            stream.flush()


def discard_pending_output() -> None:
    """Python flushes on its way out, which would hang on a stalled pipe and complain on a full disk."""
    with suppress(OSError, ValueError):  # a stand-in for standard output may have no descriptor
        descriptor = sys.stdout.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


class _BytesAsText(io.BytesIO):
    def write(self, content: Any) -> int:
        return sys.stdout.write(content.decode())


class _BorrowedText(io.TextIOWrapper):
    """Text over a buffer that must stay open, even when a broken pipe makes `detach` fail."""

    def close(self) -> None:
        pass


def _open(path: FilePath, mode: str, binary: bool) -> IO[Any]:
    try:
        return (
            Path(path).open(mode + "b") if binary else Path(path).open(mode, encoding="utf-8", newline="\n")
        )
    except OSError as error:
        raise cannot_write(error, path) from None


def _is_stdout(path: FilePath) -> bool:
    return os.fspath(path) in ("-", "/dev/stdout")


def _is_stream(path: FilePath) -> bool:
    return bool(_DESCRIPTOR.fullmatch(os.fspath(path))) or (Path(path).exists() and not Path(path).is_file())


def _temporary_name(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")


def cannot_write(error: OSError, path: FilePath) -> InputError:
    return InputError(f"cannot write: {error.strerror}", path)


def cache_folder() -> Path:
    """`$PROPPR_PARSE_CACHE`, else the user's cache folder. It may not exist yet."""
    if folder := os.environ.get("PROPPR_PARSE_CACHE"):
        return Path(folder).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("proppr-parse", appauthor=False)
