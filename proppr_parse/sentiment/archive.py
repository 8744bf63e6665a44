"""The container of sentiment models and checkpoints: a zip archive of JSON and safetensors, never pickle."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import safetensors.torch
from torch import Tensor

from proppr_parse import __version__
from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.support.files import FilePath

FORMAT_VERSION = 1

_WEIGHTS, _PARSER = "weights.safetensors", "parser.model"
_LARGEST_UNPACKED = 2**35


class Archive(NamedTuple):
    header: dict[str, Any]
    tensors: Mapping[str, Tensor]
    parser: bytes | None = None


def write_archive(stream: IO[bytes], kind: str, content: Archive) -> None:
    """Equal content gives equal bytes."""
    header = {"format": FORMAT_VERSION, "release": __version__} | content.header
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in content.tensors.items()}
    members = {f"{kind}.json": json.dumps(header).encode(), _WEIGHTS: safetensors.torch.save(tensors)}
    if content.parser is not None:
        members[_PARSER] = content.parser
    with zipfile.ZipFile(stream, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member)


def read_archive(stream: IO[bytes], kind: str) -> Archive:
    other = ModelError(f"this is not a {kind} file; `proppr-parse sentiment train` makes one")
    if stream.read(2) != b"PK":
        raise other
    with zipfile.ZipFile(stream) as archive:
        if f"{kind}.json" not in archive.namelist():
            raise other
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
            raise ModelError("the file would unpack to more than 32 GB")
        header = json.loads(archive.read(f"{kind}.json"))
        if header["format"] != FORMAT_VERSION:
            made = f"the file has format {header['format']}, from proppr-parse {header['release']}"
            raise ModelError(f"{made}; this release reads format {FORMAT_VERSION}, so upgrade it")
        tensors = safetensors.torch.load(archive.read(_WEIGHTS))
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise ValueError("a weight is not a number")
        return Archive(header, tensors, archive.read(_PARSER) if header.get("has_parser") else None)


@contextmanager
def blaming(path: FilePath, advice: str = "") -> Iterator[None]:
    """Whatever goes wrong in reading `path` is that file's fault."""
    try:
        yield
    except InputError as error:
        raise ModelError(f"{error.cause}{advice}", path) from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ModelError(f"cannot read: {error.strerror}", path) from None
    except Exception as error:  # tokenizers and safetensors raise nothing narrower
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(f"the file is cut short or damaged ({cause}){advice}", path) from None
