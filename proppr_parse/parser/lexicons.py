"""Knowledge of words, as facts. Numba is loaded only when the facts themselves are wanted."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from proppr_parse.logic.relations import Relation, Relations, Stored
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.parser.predicates import RESERVED
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, read_lines
from proppr_parse.support.os_names import as_text
from proppr_parse.text.normalize import normalize

if TYPE_CHECKING:
    from proppr_parse.engine.facts import Facts

log = logging.getLogger(__name__)

FOLDER = "lexicons"


def lexicon_files(program: Program, rules: Path, given: Iterable[FilePath]) -> list[Path]:
    """The given files, and lexicons/NAME.tsv for each other NAME that the rules call but do not define.

    That folder is looked for beside the rules, and then among the shipped ones.
    """
    files = [Path(file) for file in given]
    called = {goal.name for clause in program.clauses for goal in clause.goals}
    supplied = {signature.name for signature in (*program.definitions, *RESERVED)} | set(
        map(_predicate, files)
    )
    folders = (resources.RULES / FOLDER, rules.parent / FOLDER)
    offered = {_predicate(file): file for folder in folders for file in folder.glob("*.tsv")}
    return files + [offered[name] for name in sorted(called - supplied) if name in offered]


def read_lexicons(paths: Iterable[FilePath], encoding: str | None = None) -> Facts:
    """A line `word<TAB>class` of `name.tsv` is the fact `name(word, class)`. ProPPR's fact files work too."""
    from proppr_parse.engine.facts import Facts
    from proppr_parse.engine.formats.facts import read_facts

    facts = Facts()
    for path in map(Path, paths):
        if _is_proppr_file(path):
            read_facts(path, facts, encoding)
        elif rows := _read_rows(path, encoding):
            facts.add(_predicate(path), rows, source=("db", "lexicon"))
        _refuse_built_in_names(facts.tables, path)
    return facts


def lexicon_relations(paths: Iterable[FilePath], encoding: str | None = None) -> Relations:
    """What `read_lexicons` would offer the rules, for checking them."""
    relations: dict[Signature, Relation] = {}
    for path in map(Path, paths):
        if _is_proppr_file(path):
            relations |= read_lexicons([path], encoding).relations
        elif rows := _read_rows(path, encoding):
            relations[Signature(_predicate(path), len(rows[0]))] = Stored()
        _refuse_built_in_names(relations, path)
    return relations


def digest_of(sources: Iterable[str], lexicons: Iterable[Path]) -> str:
    """Tells one set of rule texts and lexicon files from another."""
    contents = [*sources, *((_predicate(file), file.read_bytes()) for file in lexicons)]
    return hashlib.sha256(ascii(contents).encode()).hexdigest()


def _predicate(path: Path) -> str:
    return as_text(Path(path.name.removesuffix(".gz")).stem)


def _is_proppr_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".cfacts", ".graph"))


def _refuse_built_in_names(signatures: Iterable[Signature], path: Path) -> None:
    if clashes := RESERVED.intersection(signatures):
        raise InputError(f"{min(clashes)} is a built-in predicate; give these facts another name", path)


def _read_rows(path: Path, encoding: str | None) -> list[list[str]]:
    rows: list[list[str]] = []
    shipped = path.parent == resources.RULES / FOLDER
    for number, line in read_lines(path, None if shipped else encoding):
        if not line.strip() or line.startswith("# "):
            continue
        word, *rest = cells = [_unquoted(cell.strip()) for cell in line.rstrip().split("\t")]
        if "" in cells:
            raise InputError(f"column {cells.index('') + 1} is empty", path, number)
        if rows and len(cells) != len(rows[0]):
            cause = f"this entry has {len(cells)} tab-separated columns, but the first has {len(rows[0])}"
            raise InputError(cause, path, number)
        rows.append([normalize(word), *rest])
    if not rows:
        log.warning("%s has no entries", path)
    elif len(rows[0]) == 1 and all(any(mark in word[1:-1] for mark in " ,;|") for (word,) in rows):
        raise InputError("the columns of a lexicon are separated by tabs, and this file has none", path)
    return rows


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 2 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell
