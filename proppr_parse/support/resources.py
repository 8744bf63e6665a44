"""Where the shipped files lie. Rules and treebank are inside the package in a wheel, else beside it."""

from os import PathLike, fspath
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent

RULES = _ROOT / "rules"
TREEBANK = _ROOT / "treebank"
MODELS = {name: _PACKAGE / "parser" / f"{name}.model" for name in ("weibo", "ud")}
MODEL = MODELS["weibo"]


def find_model(name: str | PathLike[str] | None, default: str = "weibo") -> str | PathLike[str]:
    """A parser's file, given by its path or as `weibo` or `ud`. A local file of that name wins."""
    if name is None:
        return MODELS[default]
    return MODELS[fspath(name)] if fspath(name) in MODELS and not Path(name).is_file() else name
