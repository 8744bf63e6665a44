"""One prediction as a picture: the tree, the latent graph and the attention, with a row for each word."""

from __future__ import annotations

import logging
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import regex
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.path import Path as Curve

from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.inference import Prediction
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, atomic_output

log = logging.getLogger(__name__)

FORMATS = ("png", "svg", "pdf")

_BLUE, _ORANGE, _GREY = "#2563a8", "#c8500a", "#777777"
_CHINESE_FONTS = regex.compile("CJK|Source Han|WenQuanYi|PingFang|Hiragino|Heiti|YaHei|SimHei|Arial Unicode")
_LONGEST_LABEL = 16
_ROW_INCHES = 0.26


def picture_format(path: FilePath) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise InputError("a picture's name must end in .png, .svg or .pdf", path)
    return kind


def save_picture(prediction: Prediction, path: FilePath) -> None:
    kind = picture_format(path)
    chinese = _chinese_fonts()
    if kind != "svg" and not chinese and regex.search(r"\p{Han}", prediction.example.item.text):
        log.warning("No Chinese font was found, so words show as boxes. An .svg uses the browser's fonts.")
    # Without parse_math, two dollar signs in a post would start a formula.
    style: Any = {
        "font.family": ["DejaVu Sans", *chinese[:1]],
        "svg.fonttype": "none",
        "text.parse_math": False,
    }
    with matplotlib.rc_context(style), warnings.catch_warnings(), atomic_output(path, binary=True) as stream:
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _figure(prediction).savefig(stream, format=kind, dpi=110)


def _chinese_fonts() -> list[str]:
    """Matplotlib's list of fonts is cached, and lacks any that were installed since."""
    manager = font_manager.fontManager
    for file in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, NotImplementedError):
            manager.addfont(file)
    return sorted({font.name for font in manager.ttflist if _CHINESE_FONTS.search(font.name)})


def _figure(prediction: Prediction) -> Figure:
    example = prediction.example
    side = max(_ROW_INCHES * len(example.words), 2.6)
    widths = [2.6, 2.4] if prediction.latent is None else [2.6, side, 2.4]
    figure = Figure((sum(widths) + 2.2, side + 1.8), layout="constrained")
    tree, *middle, bars = figure.subplots(1, len(widths), sharey=True, width_ratios=widths)
    _draw_tree(tree, example)
    if prediction.latent is not None:
        _draw_latent(middle[0], example, prediction.latent)
    _draw_attention(bars, example, prediction.attention)
    share = prediction.probabilities[prediction.polarity]
    figure.suptitle(f"{_label(example.item.aspect)}: {prediction.polarity} ({share:.0%})", fontsize=14)
    return figure


def _draw_tree(axes: Axes, example: AspectExample) -> None:
    arcs = [(word, head) for word, head in enumerate(example.heads) if head >= 0]
    longest = max((abs(word - head) for word, head in arcs), default=1)
    for word, head in arcs:
        reach = -1.25 * (abs(word - head) / longest) ** 0.6
        points = [(0, head), (reach, head), (reach, word), (0, word)]
        curve = Curve(points, [Curve.MOVETO, Curve.CURVE4, Curve.CURVE4, Curve.CURVE4])
        colour = _ORANGE if _in_aspect(example, word) or _in_aspect(example, head) else _GREY
        axes.add_patch(FancyArrowPatch(path=curve, arrowstyle="-|>", mutation_scale=9, color=colour))
    axes.set(title="Tree", xlim=(-1, 0.02), ylim=(len(example.words) - 0.5, -0.5), xticks=[])
    axes.spines[:].set_visible(False)
    axes.set_yticks(range(len(example.words)), map(_label, example.words))
    axes.tick_params(left=False, labelleft=False, labelright=True)
    for label in axes.get_yticklabels()[example.first : example.stop]:
        label.set_color(_ORANGE)


def _draw_latent(axes: Axes, example: AspectExample, latent: np.ndarray) -> None:
    image = axes.imshow(latent, cmap="Blues", vmin=0, aspect="auto")
    corner, rows = (-0.5, example.first - 0.5), example.stop - example.first
    axes.add_patch(Rectangle(corner, len(latent), rows, fill=False, color=_ORANGE, clip_on=False))
    axes.set_xticks(range(len(latent)), map(_label, example.words), rotation=90)
    axes.set_title("Latent graph")
    axes.tick_params(left=False)
    axes.figure.colorbar(image, ax=axes, shrink=0.6, aspect=30, pad=0.02)


def _draw_attention(axes: Axes, example: AspectExample, attention: np.ndarray) -> None:
    colours = [_ORANGE if _in_aspect(example, word) else _BLUE for word in range(len(attention))]
    axes.barh(range(len(attention)), attention, color=colours)
    axes.set_title("Attention")
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(left=False, labelleft=True)


def _in_aspect(example: AspectExample, word: int) -> bool:
    return example.first <= word < example.stop


def _label(word: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in word)
    return printable if len(word) <= _LONGEST_LABEL else f"{printable[: _LONGEST_LABEL - 1]}…"
