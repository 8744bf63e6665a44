"""`proppr-parse compare`."""

from __future__ import annotations

import json
import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import proppr_parse
from proppr_parse.cli import training_options as options
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.text_tables import counted, table

if TYPE_CHECKING:
    from proppr_parse.measure.comparison import ArcGroup, Comparison

log = logging.getLogger(__name__)

TAG_PAIRS_SHOWN = 10
SHIPPED = "shipped"


def compare(
    model_a: Annotated[str, Argument(metavar="MODEL_A", help=f"A model file, or the word {SHIPPED}.")],
    model_b: Annotated[str, Argument(metavar="MODEL_B", help="The model that may be better.")],
    gold: Annotated[
        str | None, Option(metavar="FILE", help="The right trees. [default: the installed dev split]")
    ] = None,
    top: Annotated[
        int, Option(min=0, metavar="N", help="Tag pairs and labels to list; 0 is all.")
    ] = TAG_PAIRS_SHOWN,
    seed: Annotated[int, Option(min=0, help="Decides the bootstrap's samples.")] = 1,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Score two models on the same trees, and show which arcs the second fixes and breaks."""
    from pathlib import Path

    from proppr_parse.corpus.conll import read_treebank
    from proppr_parse.measure import comparison

    parsers = [
        proppr_parse.load(None if name == SHIPPED and not Path(name).exists() else name)
        for name in (model_a, model_b)
    ]
    path = gold or _dev_split({parser.model.settings.treebank for parser in parsers})
    trees = read_treebank(path, encoding)
    if not trees:
        raise InputError("there are no trees in this file", display_name(path))
    marks_a, marks_b = (comparison.mark(trees, parser.stream(trees, jobs=jobs)) for parser in parsers)
    found = comparison.compare_marks(trees, marks_a, marks_b, seed)
    if as_json:
        print(json.dumps({"a": model_a, "b": model_b, "gold": display_name(path), **asdict(found)}))
    else:
        print(describe_comparison(found, model_a, model_b, top))


def describe_comparison(found: Comparison, name_a: str, name_b: str, top: int) -> str:
    sizes = f"{counted(found.sentences, 'sentence')} and {counted(found.tokens, 'token')}"
    verdicts = _verdict(found.difference, found.interval, found.p_value)
    if found.las_interval:
        verdicts = f"UAS: {verdicts}\nLAS: " + _verdict(
            found.las_difference, found.las_interval, found.las_p_value
        )
    shown = 4 if found.las_interval else 3
    scores = [
        ("A", name_a, found.uas_a, found.las_a)[:shown],
        ("B", name_b, found.uas_b, found.las_b)[:shown],
    ]
    parts = [
        table("<<>>"[:shown], ("", "", "UAS", "LAS")[:shown], scores),
        f"{verdicts}\nIn {sizes}, B fixes {counted(found.fixed, 'arc')} and breaks {found.broken:,}.",
    ]
    if changed := [group for group in found.by_tags if group.fixed or group.broken]:
        parts += [_groups("Gold tags", changed[: top or None]), _groups("Distance", found.by_distance)]
    if changed := [group for group in found.by_label if group.fixed or group.broken]:
        parts.append(_groups("Gold label", changed[: top or None], "LAS"))
    return "\n\n".join(parts)


def _verdict(difference: float | None, interval: tuple[float, float], p_value: float | None) -> str:
    low, high = interval
    verdict = "B is better" if low > 0 else "B is worse" if high < 0 else "this may be chance"
    return f"B - A = {difference:+.2f} (95% interval {span(interval)}, p = {p_value:.4f}): {verdict}."


def span(interval: tuple[float, float]) -> str:
    return "{:+.2f} to {:+.2f}".format(*interval)


def _groups(title: str, groups: list[ArcGroup], measure: str = "UAS") -> str:
    def row(group: ArcGroup) -> tuple[object, ...]:
        scores = (f"{100 * right / group.arcs:.1f}" for right in (group.right_a, group.right_b))
        return group.name, group.arcs, *scores, group.fixed, group.broken, f"{group.fixed - group.broken:+d}"

    return table(
        "<>>>>>>", (title, "Arcs", f"{measure} A", f"{measure} B", "Fixed", "Broken", "Net"), map(row, groups)
    )


def _dev_split(treebanks: set[str]) -> FilePath:
    from proppr_parse.corpus.datasets import find_dataset, installed_split

    name, *others = sorted({find_dataset(treebank).name for treebank in treebanks})
    if others:
        raise InputError(f"one model is for {name} and the other for {others[0]}; give --gold FILE")
    if "dev" not in find_dataset(name).splits:
        raise InputError(f"{name} has no dev split; give --gold FILE")
    if (path := installed_split(name, "dev")) is None:
        raise InputError(
            f"there are no gold trees to compare on; give --gold FILE, or run: proppr-parse data fetch {name}"
        )
    log.info("Comparing on the dev split of %s", name)
    return path
