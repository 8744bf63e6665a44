"""Where the shipped files lie. Rules and treebank are inside the package in a wheel, else beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent

RULES = _ROOT / "rules"
TREEBANK = _ROOT / "treebank"
MODEL = _PACKAGE / "parser" / "weibo.model"
