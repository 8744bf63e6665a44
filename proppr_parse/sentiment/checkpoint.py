"""The state of an unfinished training run."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from proppr_parse.sentiment.archive import Archive, blaming, read_archive, write_archive
from proppr_parse.support.files import atomic_output

_KIND = "checkpoint"


def write_checkpoint(path: Path, state: Sequence[Tensor], history: Sequence[Sequence[float]]) -> None:
    tensors = {str(number): tensor for number, tensor in enumerate(state)}
    with atomic_output(path, binary=True) as stream:
        write_archive(stream, _KIND, Archive({"history": history}, tensors))


def read_checkpoint(path: Path, like: Sequence[Tensor]) -> tuple[list[Tensor], list[list[float]]]:
    with blaming(path, "; delete it to train from the start"), path.open("rb") as stream:
        header, tensors, _ = read_archive(stream, _KIND)
        state = [tensors[str(number)] for number in range(len(tensors))]
        if [tensor.shape for tensor in state] != [tensor.shape for tensor in like]:
            raise ValueError("it is of another network")
        return state, [[float(a), float(b), float(c), float(d)] for a, b, c, d in header["history"]]
