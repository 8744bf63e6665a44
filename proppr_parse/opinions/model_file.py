"""The file of an opinions model: a zip of a JSON header and NumPy arrays. Nothing here loads Numba."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from proppr_parse import __version__
from proppr_parse.support import resources
from proppr_parse.support.archives import blaming, check_format, read_members, write_members
from proppr_parse.support.errors import ModelError
from proppr_parse.support.files import FilePath

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("opinions.model")

_HEADER, _PARSER_HEADER = "opinions-model.json", "header.json"


def find_models(name: FilePath | None) -> tuple[FilePath, FilePath | None]:
    """The opinions model that `-m` names. If it names a parser: the shipped model, and that parser."""
    if name is None or (name == "opinions" and not Path(name).is_file()):
        return SHIPPED, None
    path = resources.find_model(name)
    with blaming(path):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if _PARSER_HEADER in archive.namelist():
                    return SHIPPED, path
    return path, None


def read_model_file(path: FilePath) -> bytes:
    with blaming(path):
        return Path(path).read_bytes()


def signature_of(content: bytes) -> str:
    """What output records of a model: the start of its file's SHA-256."""
    return f"opinions-{hashlib.sha256(content).hexdigest()[:12]}"


def pack_model(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    members = {_HEADER: json.dumps({"format": FORMAT_VERSION, "release": __version__, **header}).encode()}
    for name, array in arrays.items():
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = stream.getvalue()
    write_members(stream := io.BytesIO(), members, compress=True)
    return stream.getvalue()


def unpack_model(content: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Call this inside `blaming`."""
    members = read_members(io.BytesIO(content), most_gigabytes=4)
    if _HEADER not in members:
        raise ModelError("this is not an opinions model; `proppr-parse opinions train` makes one")
    header = json.loads(members.pop(_HEADER))
    check_format(header, FORMAT_VERSION)
    read = np.lib.format.read_array
    return header, {name.removesuffix(".npy"): read(io.BytesIO(part)) for name, part in members.items()}


def encoder_bytes(content: bytes) -> int:
    """The size of the model if it holds an encoder, and else 0."""
    return len(content) if b"network/body." in content else 0
