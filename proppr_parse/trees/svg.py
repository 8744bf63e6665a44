"""Building SVG in which any text stays text."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from rich.cells import cell_len

INK, FAINT, RED, GREEN, BLUE, AMBER = "#22272e", "#6b7480", "#c2372b", "#1b7f4b", "#1f5fbf", "#a85a00"

_FONTS = "system-ui, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the control characters that XML refuses and terminals obey."""
    return _NOT_IN_XML.sub("\ufffd", text)


def text_width(text: str, size: float) -> float:
    """A little more than most fonts need, since the viewer chooses the font."""
    return size * sum(1.02 if cell_len(char) > 1 else 0.72 if char.isupper() else 0.58 for char in text)


def canvas(width: float, height: float, label: str) -> Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}", "viewBox": f"0 0 {width:.0f} {height:.0f}"}
    about = {"xmlns": "http://www.w3.org/2000/svg", "aria-label": printable(label), "font-family": _FONTS}
    picture = Element("svg", about | size)
    add(picture, "rect", width="100%", height="100%", fill="#fff")  # dark notebooks would hide the ink
    return picture


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """`stroke_width` is written stroke-width, and `class_` class. An attribute of None is left out."""
    written = {
        name.rstrip("_").replace("_", "-"): f"{round(value, 2):g}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
        if value is not None
    }
    element = SubElement(parent, tag, written)
    element.text = text and printable(text)
    return element


def serialized(picture: Element) -> str:
    return tostring(picture, encoding="unicode")
