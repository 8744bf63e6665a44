"""The user's own knowledge of words, as facts."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from pathlib import Path

from proppr_parse.engine.facts import Facts
from proppr_parse.engine.formats.facts import read_facts
from proppr_parse.errors import InputError
from proppr_parse.files import FilePath, read_lines
from proppr_parse.parser.predicates import BUILT_IN
from proppr_parse.text.normalize import normalize

log = logging.getLogger(__name__)


def read_lexicons(paths: Iterable[FilePath], encoding: str | None = None) -> Facts:
    """A line `word<TAB>class` of `name.tsv` is the fact `name(word, class)`. ProPPR's fact files work too."""
    facts = Facts()
    for path in map(Path, paths):
        name, _, extension = path.name.removesuffix(".gz").rpartition(".")
        if extension.lower() in ("cfacts", "graph"):
            read_facts(path, facts, encoding)
        elif rows := _read_rows(path, encoding):
            facts.add(name or extension, rows, source=("db", "lexicon"))
        else:
            log.warning("%s has no entries", path)
        if clashes := facts.tables.keys() & BUILT_IN.keys():
            raise InputError(f"{min(clashes)} is a built-in predicate; give these facts another name", path)
    return facts


def _read_rows(path: Path, encoding: str | None) -> list[list[str]]:
    rows: list[list[str]] = []
    for number, line in read_lines(path, encoding):
        if not line.strip() or line.startswith("# "):
            continue
        word, *rest = cells = [_unquoted(cell.strip()) for cell in line.rstrip().split("\t")]
        if "" in cells:
            raise InputError(f"column {cells.index('') + 1} is empty", path, number)
        if rows and len(cells) != len(rows[0]):
            cause = f"this entry has {len(cells)} tab-separated columns, but the first has {len(rows[0])}"
            raise InputError(cause, path, number)
        rows.append([normalize(word), *rest])
    return rows


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell
