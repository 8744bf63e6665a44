"""Where the shipped rules and treebank lie: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent

RULES = _ROOT / "rules"
TREEBANK = _ROOT / "treebank"
