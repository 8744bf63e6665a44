"""The zip archives that hold models, whatever their members: a header in JSON and arrays, never pickle."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.support.files import FilePath


def write_members(stream: IO[bytes], members: Mapping[str, bytes], compress: bool) -> None:
    """Equal members give equal bytes."""
    with zipfile.ZipFile(stream, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED if compress else None, 3)


def read_members(stream: IO[bytes], most_gigabytes: int) -> dict[str, bytes]:
    """A file that is no zip archive has none."""
    if stream.read(2) != b"PK":
        return {}
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > most_gigabytes * 2**30:
            raise ModelError(f"the model would unpack to more than {most_gigabytes} GB")
        return {name: archive.read(name) for name in archive.namelist()}


def check_format(header: Mapping[str, Any], newest: int) -> None:
    version = header["format"]
    if type(version) is not int or version < 1:
        raise ModelError("the model is damaged: its format version is not valid")
    if version > newest:
        made = f", from proppr-parse {header['release']}" if "release" in header else ""
        raise ModelError(
            f"the model has format {version}{made}; this release reads format {newest}, so upgrade it"
        )


@contextmanager
def blaming(path: FilePath | None, advice: str = "") -> Iterator[None]:
    """Whatever goes wrong in reading `path` is that file's fault."""
    try:
        yield
    except InputError as error:
        raise ModelError(f"{error.cause}{advice}", path) from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ModelError(f"cannot read: {error.strerror}", path) from None
    except Exception as error:  # zip, its codecs, JSON and each format of arrays fail in their own ways
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(f"the model is cut short or damaged ({cause}){advice}", path) from None
