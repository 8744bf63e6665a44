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
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)

FilePath = str | os.PathLike[str]

_BLOCK = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile)
# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_OFFICE_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
_UNMARKED_UTF16 = re.compile(rb"(?:[\t-~]\0){6}|\r\0\n|\n\0\Z")
_DESCRIPTOR = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/\d+")
_JUDGED_LINES = 1000
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DamagedArchive(InputError):
    """A gzip file that cannot be read to its end."""


def display_name(path: FilePath) -> str:
    """What messages call an input file."""
    name = os.fspath(path)
    return "<stdin>" if name == "-" else name


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The whole of a file, or of standard input for `-`, with every line ending as LF."""
    text = "".join(read_pieces(path, encoding))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_lines(
    path: FilePath, encoding: str | None = None, *, keep_ends: bool = False
) -> Iterator[tuple[int, str]]:
    """Each line with its number. Only LF, CRLF and CR end a line: posts may hold Unicode's separators."""
    batches = _line_batches(read_pieces(path, encoding), keep_ends)
    return enumerate(chain.from_iterable(batches), 1)


def _line_batches(pieces: Iterable[str], keep_ends: bool) -> Iterator[list[str]]:
    unfinished: list[str] = []
    for piece in pieces:
        cut = max(piece.rfind("\n"), piece.rfind("\r")) + 1
        if cut:
            whole = "".join(unfinished) + piece[:cut]
            unfinished.clear()
            yield split_lines(whole, keep_ends)
        unfinished.append(piece[cut:])
    if last := "".join(unfinished):
        yield [last]


def split_lines(whole: str, keep_ends: bool) -> list[str]:
    """The lines of a text that ends with a line end."""
    if keep_ends:
        return io.StringIO(whole, newline="").readlines()
    return whole.replace("\r\n", "\n").replace("\r", "\n").split("\n")[:-1]


def read_pieces(path: FilePath, encoding: str | None, lenient: bool = False) -> Iterator[str]:
    """The text in pieces that never end between a CR and its LF.

    If `lenient`, a byte that cannot be decoded is no error, but the lone surrogate U+DC00 plus its value.
    """
    name = display_name(path)
    if encoding is not None:
        _check_encoding(encoding)
    try:
        if os.fspath(path) == "-":
            yield from _decode_stream(sys.stdin.buffer, encoding, name, lenient)
        else:
            with Path(path).open("rb") as stream:
                yield from _decode_stream(stream, encoding, name, lenient)
    except _GZIP_DAMAGE as error:
        raise DamagedArchive(f"the gzip file is cut short or damaged ({error})", name) from None
    except FileNotFoundError:
        raise InputError("no such file", name) from None
    except OSError as error:
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        cause = "this is a folder, not a file" if is_folder else f"cannot read: {error.strerror}"
        raise InputError(cause, name) from None


def _check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"unknown encoding {encoding!r}; --encoding takes names such as utf-8, gb18030 and big5"
        ) from None


def _decode_stream(stream: Any, encoding: str | None, name: str, lenient: bool) -> Iterator[str]:
    origin = stream.tell() if stream.seekable() else None
    blocks = _blocks(stream)
    head = _gather(b"", blocks, 8)
    if head.startswith(_OFFICE_MAGIC):
        raise InputError("this is a workbook or a zip archive, not text; save it as CSV, or unpack it", name)
    encoding = next((codec for mark, codec in _BYTE_ORDER_MARKS if head.startswith(mark)), encoding)
    if encoding is None and _UNMARKED_UTF16.search(head):
        raise InputError(
            "this looks like UTF-16 with no byte order mark; pass --encoding utf-16-le or utf-16-be", name, 1
        )
    if encoding is not None:
        yield from _decode(chain([head], blocks), encoding, name, lenient=lenient)
    elif origin is None:
        yield from _decode_pipe(chain([head], blocks), name, lenient)
    else:

        def from_the_start() -> Iterator[bytes]:
            stream.seek(origin)
            return _blocks(stream)

        encoding = _guess_encoding(from_the_start, name, lenient)
        yield from _decode(from_the_start(), encoding, name, lenient=lenient)


def _blocks(stream: Any) -> Iterator[bytes]:
    if stream.seekable():
        magic = stream.read(2)
        stream.seek(-len(magic), os.SEEK_CUR)
    else:
        magic = stream.peek(2)[:2]
    source = gzip.GzipFile(fileobj=stream, mode="rb") if magic == _GZIP_MAGIC else stream
    return iter(partial(source.read1, _BLOCK), b"")


def _gather(head: bytes, blocks: Iterator[bytes], size: int) -> bytes:
    while len(head) < size and (block := next(blocks, b"")):
        head += block
    return head


def _decode_pipe(blocks: Iterator[bytes], name: str, lenient: bool) -> Iterator[str]:
    """A pipe cannot be read twice, so its first block's worth beyond plain ASCII decides."""
    line, held = 1, b""
    for block in blocks:
        held += block
        if not block.isascii():
            break
        cut = len(held) - held.endswith(b"\r")
        text, held = held[:cut].decode("ascii"), held[cut:]
        line += _count_lines(text)
        yield text
    sample = _gather(held, blocks, 2 * _BLOCK)
    encoding = _guess_encoding(lambda: [sample], name, lenient, line, final=len(sample) < 2 * _BLOCK)
    yield from _decode(chain([sample], blocks), encoding, name, line, lenient=lenient)


def _guess_encoding(
    blocks: Callable[[], Iterable[bytes]], name: str, lenient: bool, line: int = 1, final: bool = True
) -> str:
    def readable() -> Iterator[bytes]:
        with suppress(*(_GZIP_DAMAGE if lenient else ())):
            yield from blocks()

    reached = line
    for encoding in ("utf-8", "gb18030"):
        try:
            for _ in _decode(readable(), encoding, name, line, final):
                pass
            break
        except InputError as fault:
            # The encoding that gets further is the likelier one, so its line is the damaged one.
            reached = max(reached, fault.line or line)
    else:
        if not lenient:
            cause = "the text is neither UTF-8 nor GB18030; name its encoding with --encoding"
            raise InputError(cause, name, reached)
        encoding = _encoding_despite_damage(readable())
    if encoding != "utf-8":
        log.warning("%s is not UTF-8; reading it as GB18030 (--encoding chooses another)", name)
    return encoding


def _encoding_despite_damage(blocks: Iterable[bytes]) -> str:
    """Much UTF-8 is valid GB18030 by chance, but little GB18030 is valid UTF-8."""
    lines = (line for block in blocks for line in block.splitlines() if not line.isascii())
    sample = list(islice(lines, _JUDGED_LINES))
    utf8, gb18030 = (
        sum("\ufffd" not in line.decode(encoding, "replace") for line in sample)
        for encoding in ("utf-8", "gb18030")
    )
    return "gb18030" if gb18030 > 5 * utf8 else "utf-8"


def _decode(
    blocks: Iterable[bytes],
    encoding: str,
    name: str,
    line: int = 1,
    final: bool = True,
    lenient: bool = False,
) -> Iterator[str]:
    errors = "windows-euro" if codecs.lookup(encoding).name in ("gbk", "gb18030") else "strict"
    errors = "keep-bytes" if lenient else errors
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=False)
    at_start = line == 1
    try:
        for block in chain(blocks, [b""] if final else []):
            piece = decoder.decode(block, final=not block)
            if at_start and piece:
                piece, at_start = piece.removeprefix("\ufeff"), False
            line += _count_lines(piece)
            yield piece
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += _count_lines(error.object[: error.start].decode(encoding, "replace"))
        raise InputError(
            f"the text is not valid {encoding}; name its encoding with --encoding", name, line
        ) from None


def _windows_euro(error: UnicodeError) -> tuple[str, int]:
    """Windows saves the euro sign in GBK as a byte that Python's codecs refuse."""
    if isinstance(error, UnicodeDecodeError) and error.object[error.start] == 0x80:
        # At the end of a file the decoder hands over its last bytes too, and does not resume.
        return "€" + error.object[error.start + 1 : error.end].decode(
            error.encoding, "windows-euro"
        ), error.end
    raise error


def _keep_bytes(error: UnicodeError) -> tuple[str, int]:
    """As `surrogateescape`, which refuses the bytes below 128 that damaged UTF-16 has."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    damaged = error.object[error.start : error.end]
    if error.encoding not in ("gbk", "gb18030"):
        return "".join(chr(0xDC00 + byte) for byte in damaged), error.end
    first = "€" if damaged[0] == 0x80 else chr(0xDC00 + damaged[0])
    return first + damaged[1:].decode(error.encoding, "keep-bytes"), error.end


codecs.register_error("windows-euro", _windows_euro)
codecs.register_error("keep-bytes", _keep_bytes)


def _count_lines(text: str) -> int:
    returns = text.count("\r")
    return text.count("\n") + (returns and returns - text.count("\r\n"))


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
        yield sys.stdout
    elif binary:
        yield buffer
        buffer.flush()
    else:
        stream = _BorrowedText(buffer, encoding="utf-8", newline="\n", line_buffering=buffer.isatty())
        try:
            yield stream
        finally:
            stream.flush()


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
