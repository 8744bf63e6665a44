"""Feature templates over a table of integers, all hashed in one call. The keys are `feature_keys`'s."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from proppr_parse.support.jit import kernel
from proppr_parse.text.hashing import mix

_TERM = re.compile(r"(\w+)(?:\[([a-z]*)([+-]\d)?\])?")
_OWN_ROW = -1
_BLOCK = 64  # items, whose rows stay in the processor's cache while each template reads them


class Templates:
    """Each template lists its terms, such as `tag word[-1] code[start+1]`.

    `tag` is a field of the item, and `word[-1]` a field of the item before. `code[start+1]` is a field of
    the place after the one that the item's `start` names.
    """

    def __init__(
        self, templates: Sequence[str], fields: Sequence[str], place_fields: Sequence[str] = ()
    ) -> None:
        terms = [
            (
                fields.index(anchor) if anchor else _OWN_ROW,
                int(step or 0),
                (place_fields if anchor else fields).index(field),
            )
            for template in templates
            for field, anchor, step in _TERM.findall(template)
        ]
        self._terms = np.array(terms, np.int64)
        self._firsts = np.cumsum([0, *(len(template.split()) for template in templates)], dtype=np.int64)

    def keys(self, items: np.ndarray, count: int, places: np.ndarray | None = None) -> np.ndarray:
        """A row of keys for the first `count` items. A step back from the first row reads the last."""
        keys = np.empty((count, len(self._firsts) - 1), np.int32)
        places = items if places is None else places
        _hash_templates(items, places, self._terms, self._firsts, np.empty(_BLOCK, np.int64), keys)
        return keys


@kernel
def _hash_templates(
    items: np.ndarray,
    places: np.ndarray,
    terms: np.ndarray,
    firsts: np.ndarray,
    mixed: np.ndarray,
    keys: np.ndarray,
) -> None:
    for first in range(0, len(keys), _BLOCK):
        size = min(_BLOCK, len(keys) - first)
        for template in range(keys.shape[1]):
            for term in range(firsts[template], firsts[template + 1]):
                anchor, step, field = terms[term, 0], terms[term, 1], np.uint64(terms[term, 2])
                table = items if anchor == _OWN_ROW else places
                for at in range(size):
                    item = np.uint64(first + at)
                    row = first + at if anchor == _OWN_ROW else items[item, np.uint64(anchor)]
                    key = (template + 1) << 40 if term == firsts[template] else mixed[at]
                    mixed[at] = key = mix(key, table[row + step, field])
                    keys[item, template] = key >> 32
