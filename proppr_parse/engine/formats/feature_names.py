"""Matches the printed feature names of a params file to the features that a program makes."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.engine.facts import Facts
from proppr_parse.engine.formats.atoms import Atoms, likeliest_arguments, name_and_arguments
from proppr_parse.engine.formats.params import WeightList
from proppr_parse.engine.weights import EdgeFunction, Weights, encode_names, stack_names
from proppr_parse.logic.syntax import Program, plain_goals
from proppr_parse.logic.values import (
    BUILTIN,
    NO_FEATURES,
    RESTART,
    TRUE_LOOP,
    FeatureName,
    Symbols,
    encode_weight,
    format_atom,
    number_in,
)
from proppr_parse.support.errors import did_you_mean

log = logging.getLogger(__name__)

# A feature name in which None stands for any constant.
_Template = tuple[str | None, ...]
_MOST_NOTICES = 10


def weights_for(listed: WeightList, function: EdgeFunction, program: Program, facts: Facts) -> Weights:
    """The weights over the facts' symbols, with a notice for each kind that no edge can carry."""
    symbols = facts.symbols
    if not listed.names:
        return Weights(function, symbols)
    templates = set(_templates(program, facts))
    names, entries = _encode(listed.names, templates, symbols)
    unmatched = np.ones(len(listed.names), bool)
    unmatched[entries[_matches(names, templates, symbols)]] = False
    _report(listed, np.flatnonzero(unmatched).tolist(), templates)
    _encode_weight_arguments(names, program, symbols)
    return Weights(function, symbols, names, listed.values[entries])


def whole_names(names: Sequence[str], symbols: Symbols) -> np.ndarray:
    """Names for graphs that come without their program: each is one symbol, however it is spelt."""
    loops = {format_atom(name): name for name in (RESTART, TRUE_LOOP)}
    return encode_names([loops.get(name, (name,)) for name in names], symbols, 3)


def _templates(program: Program, facts: Facts) -> Iterator[_Template]:
    yield from (RESTART, TRUE_LOOP, NO_FEATURES, BUILTIN)
    for table in facts.tables.values():
        yield from table.sources
    for template in program.templates():
        yield (template.name, *(arg if isinstance(arg, str) else None for arg in template.args))
    for (name, arity), clauses in program.definitions.items():
        for ordinal, clause in enumerate(clauses, 1):
            if not clause.features:
                yield ("clause", name, str(arity), str(ordinal))


def _encode(printed: list[str], templates: set[_Template], symbols: Symbols) -> tuple[np.ndarray, np.ndarray]:
    """Rows of names, and the entry that each stands for. One that reads in two ways gets a row for both."""
    arities: dict[str | None, set[int]] = defaultdict(set)
    for name, *args in templates:
        arities[name].add(len(args))
    constants = {text for template in templates for text in template}
    atoms = Atoms(printed)
    parts = list(map(str, atoms.parts))
    # More pieces than a template has arguments may be a constant with a comma, if there is any such.
    has_commas = "," in "".join([*symbols.names, *filter(None, constants)])
    fewest = np.array([min(arities.get(part, [atoms.ids.shape[1]])) for part in parts])
    doubtful = ~atoms.plain | (has_commas & (atoms.lengths - 1 > fewest[atoms.ids[:, 0]]))
    names: list[FeatureName] = []
    entries = np.flatnonzero(~doubtful).tolist()
    for entry in np.flatnonzero(doubtful).tolist():
        readings = _readings(printed[entry], arities, constants, symbols)
        names += readings
        entries += [entry] * len(readings)
    ids, values = atoms.ids[~doubtful], np.zeros(len(parts), np.int32)
    needed = np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1
    values[needed] = [symbols[parts[part]] for part in needed.tolist()]
    plain = np.column_stack([atoms.lengths[~doubtful], values[ids]])
    return stack_names(plain, encode_names(names, symbols)), np.array(entries, np.int64)


def _readings(
    printed: str, arities: dict[str | None, set[int]], constants: set[str | None], symbols: Symbols
) -> list[FeatureName]:
    def is_known(text: str) -> bool:
        return text in symbols or text in constants

    def tidied(text: str) -> str:
        forms = text, text.replace("\\t", "\t").replace("\\n", "\n"), text.strip(" ")
        return next(filter(is_known, forms), text)

    name, inside = name_and_arguments(printed) or (printed, None)
    if inside is None or printed in constants:
        return [(printed,)]
    pieces = inside.split(",")
    ways = likeliest_arguments(pieces, arities.get(name, ()), lambda text: is_known(tidied(text)))
    readings = [(name, *map(tidied, way)) for way in ways]
    # An unknown constant with a comma is likelier to be two arguments of a feature with the wrong arity.
    sure = [reading for reading in readings if all("," not in text or is_known(text) for text in reading)]
    return sure or [(name, *pieces)]


def _matches(names: np.ndarray, templates: Iterable[_Template], symbols: Symbols) -> np.ndarray:
    by_outline: dict[tuple[bool, ...], list[list[int]]] = defaultdict(list)
    for template in templates:
        constants = [symbols[text] for text in template if text is not None]
        by_outline[tuple(text is not None for text in template)].append(constants)
    matched = np.zeros(len(names), bool)
    for outline, wanted in by_outline.items():
        if len(rows := np.flatnonzero(names[:, 0] == len(outline))):
            keys = hashing.row_keys(names[:, 1 + np.flatnonzero(outline)][rows])
            matched[rows] |= np.isin(keys, hashing.row_keys(np.array(wanted)))
    return matched


def _encode_weight_arguments(names: np.ndarray, program: Program, symbols: Symbols) -> None:
    """In `{f(V) : p#(A,V)}`, the argument of f is a weight, though it is printed like any constant."""
    for clause in program.clauses:
        for group in clause.features:
            weights = {g.weight for g in plain_goals(group.generator) if not isinstance(g.weight, str)}
            for template in group.templates:
                for column in (2 + at for at, arg in enumerate(template.args) if arg in weights):
                    rows = (names[:, :2] == (1 + len(template.args), symbols[template.name])).all(axis=1)
                    for row in np.flatnonzero(rows).tolist():
                        if (number := number_in(symbols.text(int(names[row, column])))) is not None:
                            names[row, column] = encode_weight(number)


def _report(listed: WeightList, entries: list[int], templates: set[_Template]) -> None:
    kinds: dict[str, list[int]] = defaultdict(list)
    for entry in entries:
        name = listed.names[entry]
        kinds[name if name.startswith("db(") else name.partition("(")[0]].append(entry)
    for first, *others in list(kinds.values())[:_MOST_NOTICES]:
        name = listed.names[first]
        subject = f"the weight of {name}" + (f" and {len(others):,} like it" if others else "")
        log.warning("%s", listed.fault(first, f"{subject} cannot be used: {_why_unused(name, templates)}"))
    if rest := sum(map(len, list(kinds.values())[_MOST_NOTICES:])):
        log.warning(
            "%s",
            listed.fault(
                list(kinds.values())[_MOST_NOTICES][0],
                f"{rest:,} more weights from here on cannot be used either",
            ),
        )


def _why_unused(printed: str, templates: set[_Template]) -> str:
    name = printed.partition("(")[0]
    if name == "id":
        return (
            "Java names a clause without features by a code address; give the clause a {feature} and retrain"
        )
    kin = sorted(
        format_atom(tuple("_" if text is None else text for text in t)) for t in templates if t[0] == name
    )
    if name == "db":
        return f"a fact's feature has the name of its file, and here there are {', '.join(kin) or 'none'}"
    if kin:
        return f"the rules make only {', '.join(kin[:5])}{', ...' * (len(kin) > 5)}"
    return "no rule makes this feature" + did_you_mean(name, {str(template[0]) for template in templates})
