"""The container of sentiment models and checkpoints: a zip archive of JSON and safetensors, never pickle."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import safetensors.torch
from torch import Tensor

from proppr_parse import __version__
from proppr_parse.support.archives import blaming, check_format, read_members, write_members
from proppr_parse.support.errors import ModelError
from proppr_parse.support.files import atomic_output

FORMAT_VERSION = 2  # 2 may name a shipped parser, and has more settings
_CHECKPOINT_VERSION = 1

_WEIGHTS, _PARSER = "weights.safetensors", "parser.model"
_CHECKPOINT = "checkpoint"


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
    write_members(stream, members, compress=False)


def read_archive(stream: IO[bytes], kind: str) -> Archive:
    members = read_members(stream, most_gigabytes=32)
    if f"{kind}.json" not in members:
        raise ModelError(f"this is not a {kind} file; `proppr-parse sentiment train` makes one")
    header = json.loads(members[f"{kind}.json"])
    check_format(header, _CHECKPOINT_VERSION if kind == _CHECKPOINT else FORMAT_VERSION)
    tensors = safetensors.torch.load(members[_WEIGHTS])
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ValueError("a weight is not a number")
    return Archive(header, tensors, members[_PARSER] if header.get("has_parser") else None)


def write_checkpoint(path: Path, state: Sequence[Tensor], history: Sequence[Sequence[float]]) -> None:
    tensors = {str(number): tensor for number, tensor in enumerate(state)}
    with atomic_output(path, binary=True) as stream:
        write_archive(
            stream, _CHECKPOINT, Archive({"format": _CHECKPOINT_VERSION, "history": history}, tensors)
        )


def read_checkpoint(path: Path, like: Sequence[Tensor]) -> tuple[list[Tensor], list[list[float]]]:
    with blaming(path, "; delete it to train from the start"), path.open("rb") as stream:
        header, tensors, _ = read_archive(stream, _CHECKPOINT)
        state = [tensors[str(number)] for number in range(len(tensors))]
        if [tensor.shape for tensor in state] != [tensor.shape for tensor in like]:
            raise ValueError("it is of another network")
        return state, [[float(a), float(b), float(c), float(d)] for a, b, c, d in header["history"]]
