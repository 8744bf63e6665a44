"""A trained model and its file: a zip archive of one JSON header and NumPy arrays, with no pickle."""

from __future__ import annotations

import hashlib
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from proppr_parse import __version__
from proppr_parse.engine.facts import Facts, Table
from proppr_parse.engine.settings import Squash
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_INTEGER, FIRST_ITEM, LARGEST_WEIGHT, Symbols, is_integer
from proppr_parse.parser.scorer import ScorerWeights, read_scorer
from proppr_parse.parser.settings import Settings, settings_from
from proppr_parse.support import resources
from proppr_parse.support.archives import blaming, check_format, read_members, write_members
from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.support.files import FilePath, atomic_output
from proppr_parse.support.os_names import as_text
from proppr_parse.text.analyzer import Analyzer

FORMAT_VERSION = 1
SHIPPED = resources.MODEL

_HEADER = "header.json"
_LABEL = re.compile("[^\t\n\r\ud800-\udfff]+")


@dataclass(frozen=True, eq=False)
class Model:
    """`weights` has an entry for each query that was learned. They share the symbols of `lexicons`."""

    sources: dict[str, str]
    settings: Settings
    lexicons: Facts
    weights: dict[str, Weights]
    analyzer: Analyzer
    projective: bool
    labels: tuple[str, ...] = ()
    training: dict[str, Any] = field(default_factory=dict)
    scorer: ScorerWeights | None = None

    @cached_property
    def content(self) -> bytes:
        """The file. Equal models give equal bytes."""
        lexicons = self.lexicons.tables
        fact_files = [as_text(Path(file).name) for file in self.settings.facts]
        header = {
            "format": FORMAT_VERSION,
            "release": __version__,
            "sources": self.sources,
            "settings": self.settings.flat()
            | {"facts": fact_files, "scorer": Path(self.settings.scorer).name},
            "projective": self.projective,
            "labels": self.labels,
            "training": self.training,
            "queries": list(self.weights),
            "lexicons": [{"name": name, "sources": table.sources} for (name, _), table in lexicons.items()],
            "symbols": self.lexicons.symbols.names,
        }
        arrays = {f"analyzer/{name}": array for name, array in self.analyzer.to_arrays().items()}
        for query, weights in self.weights.items():
            # Sorted, and a column at a time, names pack several times smaller.
            order = np.lexsort(weights.names.T[::-1])
            arrays[f"{query}/names"] = np.ascontiguousarray(weights.names[order].T)
            arrays[f"{query}/values"] = weights.values[order].astype(np.float32)
        for number, table in enumerate(lexicons.values()):
            parts = {"rows": table.rows, "weights": table.weights, "sources": table.row_source}
            arrays |= {f"lexicon/{number}/{name}": part for name, part in parts.items() if part is not None}
        if self.scorer:
            header["scorer"] = self.scorer.header()
            arrays |= self.scorer.arrays()
        return pack_archive(header, arrays)

    @cached_property
    def signature(self) -> str:
        """What output records of the model. The first hash is the start of the file's SHA-256."""
        rules = json.dumps(list(self.sources.values())).encode()
        file_hash, rules_hash = (
            hashlib.sha256(content).hexdigest()[:16] for content in (self.content, rules)
        )
        return f"proppr-parse {__version__}, model {file_hash}, rules {rules_hash}"

    def save(self, path: FilePath) -> None:
        content = self.content
        with atomic_output(path, binary=True) as stream:
            stream.write(content)


def edge_function(settings: Settings) -> EdgeFunction:
    """A parser's weights start at 0, so a feature that was never seen, or was pruned, changes nothing."""
    return EdgeFunction(Squash.named(settings.squash), 0.0, settings.offset, settings.floor)


def load_model(path: FilePath) -> Model:
    """`path` may also be the name of a shipped model."""
    path = resources.find_model(path)
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read the model: {error.strerror}", path) from None
    return model_from_bytes(content, path)


def model_from_bytes(content: bytes, path: FilePath) -> Model:
    """`path` names the model in errors."""
    try:
        model = _model_of(*unpack_archive(content))
    except InputError as error:
        raise ModelError(error.cause, path) from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ModelError(f"the model is damaged: a part is missing or malformed ({error})", path) from None
    vars(model)["content"] = content
    return model


def pack_archive(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    members, content = {_HEADER: json.dumps(header).encode()}, io.BytesIO()
    for name, array in arrays.items():
        np.lib.format.write_array(member := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = member.getvalue()
    write_members(content, members, compress=True)
    return content.getvalue()


@blaming(None)
def unpack_archive(content: bytes) -> tuple[Any, dict[str, np.ndarray]]:
    if not (members := read_members(io.BytesIO(content), most_gigabytes=4)):
        raise ModelError("this is not a proppr-parse model; `proppr-parse train` makes one")
    if "sentiment-model.json" in members:
        raise ModelError("this is a sentiment model, not a parser; it is for `proppr-parse sentiment`")
    header, read = json.loads(members.pop(_HEADER)), np.lib.format.read_array
    check_format(header, FORMAT_VERSION)
    return header, {name.removesuffix(".npy"): read(io.BytesIO(part)) for name, part in members.items()}


def _model_of(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    settings, symbols = _settings(header["settings"]), _symbols(_texts(header["symbols"]))
    lexicons, function = Facts(symbols), edge_function(settings)
    weights = {}
    for query in _texts(header["queries"]):
        names = _array(arrays, f"{query}/names", "i", 2).T
        values = _array(arrays, f"{query}/values", "f", 1, len(names))
        _require(names.shape[1] > 1 and _in_range(names[:, 0], 1, names.shape[1]), f"{query}/names")
        _require(_are_values(names[:, 1:], symbols), f"{query}/names")
        weights[query] = Weights(function, symbols, names, values)
    for number, lexicon in enumerate(header["lexicons"]):
        table = _lexicon(arrays, f"lexicon/{number}", lexicon["sources"], symbols)
        lexicons.tables[Signature(str(lexicon["name"]), table.rows.shape[1])] = table
    sources = header["sources"]
    _require(bool(_texts([*sources.values()])), "the rule text")
    analyzer = {
        name[len("analyzer/") :]: array for name, array in arrays.items() if name.startswith("analyzer/")
    }
    _require(isinstance(header["projective"], bool), "the kind of tree")
    _require(all(map(_LABEL.fullmatch, _texts(header["labels"]))), "a label")
    about = header["projective"], tuple(header["labels"]), dict(header["training"])
    scorer = read_scorer(header["scorer"], arrays) if settings.encoder or settings.scorer else None
    return Model(sources, settings, lexicons, weights, Analyzer.from_arrays(analyzer), *about, scorer)


def _settings(values: dict[str, object]) -> Settings:
    try:
        return settings_from(values)
    except InputError as error:
        raise ModelError(f"the model is damaged, or from a newer release: {error.cause}") from None


def _symbols(names: list[str]) -> Symbols:
    """An integer among the names would no longer be the number that it spells in the rules."""
    symbols = Symbols(names)
    _require(len(symbols) == len(names) and not any(map(is_integer, names)), "the vocabulary")
    return symbols


def _lexicon(arrays: dict[str, np.ndarray], name: str, sources: list[list[str]], symbols: Symbols) -> Table:
    rows = _array(arrays, f"{name}/rows", "i", 2)
    row_source = _array(arrays, f"{name}/sources", "i", 1, len(rows))
    weights = _array(arrays, f"{name}/weights", "f", 1, len(rows)) if f"{name}/weights" in arrays else None
    _require(_are_values(rows, symbols) and _in_range(row_source, 0, len(sources)), name)
    _require(bool(sources) and all(0 < len(source) <= 4 for source in sources), name)
    return Table(rows, weights, tuple(tuple(_texts(source)) for source in sources), row_source)


def _array(
    arrays: dict[str, np.ndarray], name: str, kind: str, rank: int, length: int | None = None
) -> np.ndarray:
    array = arrays[name]
    _require(array.dtype.kind == kind and array.ndim == rank and length in (None, len(array)), name)
    # Larger weights overflow to scores that are not numbers, and larger integers wrap around.
    low, high = (-(2**31), 2**31 - 1) if kind == "i" else (-LARGEST_WEIGHT, LARGEST_WEIGHT)
    _require(low <= float(array.min(initial=0)) and float(array.max(initial=0)) <= high, name)
    return array.astype(np.int32 if kind == "i" else np.float64, copy=False)


def _are_values(array: np.ndarray, symbols: Symbols) -> bool:
    """Kernels do not check bounds, and would take a larger value for a token's number."""
    return bool(((array < len(symbols.names)) | ((array >= FIRST_INTEGER) & (array < FIRST_ITEM))).all())


def _in_range(array: np.ndarray, low: int, stop: int) -> bool:
    return bool(((array >= low) & (array < stop)).all())


def _texts(items: Any) -> list[str]:
    _require(isinstance(items, list) and set(map(type, items)) <= {str}, "the header")
    return items


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ModelError(f"the model is damaged: {part} is not valid")
