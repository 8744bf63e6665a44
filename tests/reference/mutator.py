"""Seeded damage to files. PROPPR_PARSE_FUZZ=10 runs ten times the rounds, each test's usual ones first."""

import os
import random
import re
from collections import Counter

import numpy as np

from proppr_parse.support.errors import InputError

_ODD_NUMBERS = ["0", "-1", "1", "2", "3", "+1", "007", "1.5", ".5", "1e38", "1e39", "1e-320", "1e999"]
_ODD_NUMBERS += ["nan", "inf", "2147483648", "99999999", "²", "５"]
_ODD_TEXT = [*"\t\n\r \0\x1a\x85\u2028\ufeff_#%'\"\\(),.:;{}[]|=-+@&*!的，😂", "\n\n", "9" * 5000, "(" * 2000]
_ODD_BYTES = [b"\xff", b"\xff\xfe", b"\x1f\x8b", b"\xed\xa0\x80", b"\x80", "的".encode("gbk")]
_ODD_INTEGERS = [0, 1, -1, 99, 2**28 - 1, 2**28, 2**29, 2**30, 2**30 + 10**6, 2**31 - 1, -(2**31), 2**40]
_ODD_REALS = [0, -1, 6e4, -6e4, 1e-45, 1e38, -1e38, 1e308, -1e308, np.nan, np.inf]
_ODD_JSON = [
    None,
    True,
    0,
    -1,
    2,
    10**30,
    1e-300,
    1e308,
    "",
    "4",
    "edge",
    "a\tb",
    "\ud800",
    [],
    [[]],
    [1],
    {},
]
_TYPES = ["i1", "u1", "i4", ">i4", "i8", "u8", "f2", "f4", "f8", "c8", "?", "U2"]


def fuzz(rounds, damage, read):
    """`read` must take what `damage` makes of a random source, or refuse it in words. Both must happen."""
    outcomes = Counter()
    for seed in range(rounds * int(os.environ.get("PROPPR_PARSE_FUZZ", "1"))):
        damaged = damage(random.Random(seed))
        try:
            read(damaged)
            outcomes["read"] += 1
        except InputError as error:
            assert error.cause, f"seed {seed}: a refusal with no cause"
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(f"seed {seed}: {damaged!r:.2000}")
            raise
    assert outcomes["read"] and outcomes["refused"], outcomes


def damaged_text(chance, text, words=()):
    """UTF-8 with a few edits. Most put one word in another's place, which gets past the first checks."""
    pieces = [piece.encode() for piece in re.findall(r"\w+|\W", text)]
    known = [piece for piece in pieces if piece.decode().isalnum()] + [word.encode() for word in words]
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        at = chance.randrange(len(pieces))
        end = at + chance.choice([1, 1, 2, 5, 20])
        match chance.randrange(10):
            case 0:
                pieces[at:end] = [b""]
            case 1:
                pieces[at:at] = pieces[chance.randrange(len(pieces)) :][: end - at]
            case 2:
                pieces.insert(at, chance.choice([*map(str.encode, _ODD_TEXT), *_ODD_BYTES]))
            case 3:
                pieces[at] = chance.choice([*_ODD_TEXT, *words]).encode()
            case 4:
                del pieces[at + 1 :]
            case 5 | 6:
                _replace_one(chance, pieces, bytes.isdigit, chance.choice(_ODD_NUMBERS).encode())
            case _:
                word = chance.choice(known)
                _replace_one(chance, pieces, bytes.isupper if word.isupper() else bytes.isalnum, word)
    return b"".join(pieces)


def _replace_one(chance, pieces, fits, new):
    pieces[chance.choice([at for at, piece in enumerate(pieces) if fits(piece)] or [0])] = new


def damaged_bytes(chance, content, places):
    """With one of the bytes at `places` changed."""
    at = chance.choice(places)
    return content[:at] + bytes([chance.choice([0, 1, 12, 14, 255, *b"(['9"])]) + content[at + 1 :]


def damaged_array(chance, array):
    """With another type, shape or layout, or with odd values."""
    is_real = array.dtype.kind == "f"
    with np.errstate(all="ignore"):
        match chance.randrange(8):
            case 0:
                return array.astype(chance.choice(_TYPES))
            case 1:
                return chance.choice([array.T, array.ravel(), array[None], array.ravel()[0], array[::-1]])
            case 2:
                return chance.choice([array[:0], array[:1], array[1:], array[..., :0], array[..., 1:]])
            case 3:
                return np.repeat(array, 2, chance.randrange(array.ndim))
        changed = array.astype(chance.choice([array.dtype, array.dtype, "f8" if is_real else "i8"]))
        value = np.array(chance.choice(_ODD_REALS if is_real else _ODD_INTEGERS)).astype(changed.dtype)
    changed.flat[chance.randrange(array.size) :: chance.choice([1, 7, array.size])] = value
    return changed


def damaged_json(chance, value):
    """With one part, at any depth, dropped, doubled or replaced."""
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.1:
        return chance.choice(_ODD_JSON)
    changed = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (luck := chance.random()) < 0.1:
        del changed[key]
    elif luck < 0.2 and isinstance(value, list):
        changed.append(value[key])
    else:
        changed[key] = damaged_json(chance, value[key])
    return changed
