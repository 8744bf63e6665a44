"""Reads `.cfacts` and `.graph` files."""

from __future__ import annotations

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from proppr_parse.engine.facts import Facts
from proppr_parse.engine.formats.fields import Lines, read_fields
from proppr_parse.logic.loader import refuse_compiled_rules
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import LARGEST_WEIGHT
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.os_names import as_text

log = logging.getLogger(__name__)

# Signs of a line that was meant to be split, or of a file of another kind.
_NOT_IN_A_PREDICATE = re.compile(r"""[\s,;|()"`]""")


def read_facts(
    paths: FilePath | Iterable[FilePath], facts: Facts | None = None, encoding: str | None = None
) -> Facts:
    """Add the files' facts to `facts`, or to a new fact base. A file not named `.graph` is `.cfacts`."""
    facts = Facts() if facts is None else facts
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        name = as_text(Path(path).name)
        refuse_compiled_rules(path)
        if name.lower().endswith(".sparse") and Path(path).is_dir():
            cause = "these are Java ProPPR's sparse matrices; give the .cfacts or .graph files they came from"
            raise InputError(cause, display_name(path))
        is_graph = name.lower().removesuffix(".gz").endswith(".graph")
        parts: dict[Signature, list[tuple[np.ndarray, np.ndarray, np.ndarray]]] = defaultdict(list)
        for lines in read_fields(path, encoding):
            for signature, rows, weights in _predicates(lines, is_graph):
                cells = lines.starts[rows, None] + np.arange(1, 1 + signature.arity)
                texts, places = lines.distinct(cells.ravel())
                if "" in texts:
                    row, column = divmod(int((places == texts.index("")).argmax()), signature.arity)
                    raise lines.fault(rows[row], f"field {column + 2} is empty; put one tab between fields")
                values = facts.encode(texts)[places].reshape(cells.shape)
                parts[signature].append((lines.numbers[rows], values, weights))
        if not parts:
            log.warning("%s has no facts", display_name(path))
        source = ("db", "LightweightGraphPlugin" if is_graph else "FactsPlugin", name)
        for signature, pieces in parts.items():
            numbers, values, weights = map(np.concatenate, zip(*pieces, strict=True))
            in_order = np.argsort(numbers, kind="stable")
            facts.add_encoded(signature.name, values[in_order], weights[in_order], source)
    return facts


def _predicates(lines: Lines, is_graph: bool) -> Iterator[tuple[Signature, np.ndarray, np.ndarray]]:
    """The rows of the lines that share a predicate and a width, with their weights."""
    names, places = lines.distinct(lines.starts[:-1])
    widths = lines.widths
    groups = places << 32 | widths
    order = np.argsort(groups, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        name, width = names[places[rows[0]]], int(widths[rows[0]])
        if mark := _NOT_IN_A_PREDICATE.search(name):
            cause = f"the predicate {name[:40]!r} has {mark[0]!r} in it"
            raise lines.fault(rows[0], f"{cause}; a fact is a predicate and its arguments, with tabs between")
        if is_graph and width not in (3, 4):
            cause = f"an edge has a predicate, a source, a target and perhaps a weight, not {width} fields"
            raise lines.fault(rows[0], cause)
        if name.endswith("#") and width == (3 if is_graph else 1):
            raise lines.fault(rows[0], f"{name} needs a weight as its last field")
        weighted = width == 4 if is_graph else name.endswith("#")
        weights = _weights(lines, rows, width - 1, is_graph) if weighted else np.ones(len(rows))
        yield Signature(name.removesuffix("#"), width - 1 - weighted), rows, weights


def _weights(lines: Lines, rows: np.ndarray, column: int, is_graph: bool) -> np.ndarray:
    weights = lines.decimals(lines.strings(lines.starts[rows] + column), rows, "the weight")
    fits = (weights > 0 if is_graph else weights >= -LARGEST_WEIGHT) & (weights <= LARGEST_WEIGHT)
    if not fits.all():
        wanted = f"above {'0' if is_graph else '-1e38'} and below 1e38"
        raise lines.fault(rows[fits.argmin()], f"the weight must be {wanted}, not {weights[fits.argmin()]:g}")
    return weights
