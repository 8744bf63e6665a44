"""Posts that a crawler saved as HTML."""

from __future__ import annotations

import html
import re

_HTML = re.compile(
    r"&(?:quot|amp|lt|gt|nbsp|#[0-9]+|#x[0-9a-f]+);|<(?:br|img|/[a-z]+)\b[^<>]*>", re.IGNORECASE
)
_NO_TAG = re.compile("<(?!/?[A-Za-z][^<>]*>|!--[^<>]*-->)")


def has_html(text: str) -> bool:
    return bool(_HTML.search(text))


def html_text(markup: str) -> str:
    """What a browser would show, with an emoticon's `alt` in place of its picture."""
    if "<" not in markup:
        return html.unescape(markup)
    from bs4 import BeautifulSoup, NavigableString, Tag

    pieces = []
    for node in BeautifulSoup(f"<div>{_NO_TAG.sub('&lt;', markup)}</div>", "html.parser").descendants:
        if isinstance(node, Tag):
            pieces.append("\n" if node.name in ("br", "p") else str(node.get("alt", "")))
        elif type(node) is NavigableString:  # not a comment or a script
            pieces.append(node)
    return "".join(pieces).strip("\n")
