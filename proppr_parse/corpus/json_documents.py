"""Records from the lists in a JSON document, which is never held whole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import ijson

from proppr_parse.corpus.fields import NoPosts, field_text, text_fields
from proppr_parse.corpus.json_lines import DEEPEST, TOO_DEEP, json_object
from proppr_parse.corpus.records import LONGEST_LINE, Record, RecordTable, Reject, Row, json_text
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import UNDECODED, FilePath, display_name, open_text, undecodable

_PIECE = 1 << 16
_LONGEST_FIRST_LINE = 500_000  # a longer one is a whole document
_AFTER_A_STRING = re.compile('(?<=")(?=[:,])')
# After a key, as Python writes an empty cell though JSON does not allow it.
_NOT_A_NUMBER = re.compile(r'(?<=[^\\\s,:\[{]"): ?(?:NaN|-?Infinity)\b')
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def is_json_lines(path: FilePath, encoding: str | None, text_field: str | None) -> bool:
    """Both go by `.json`. A pipe cannot be looked into first, and counts as a document."""
    if not Path(path).is_file():
        return False
    with open_text(path, encoding) as text:
        lines = list(islice(filter(str.strip, iter(partial(text.readline, _LONGEST_FIRST_LINE), "")), 2))
    if lines and len(lines[0]) == _LONGEST_FIRST_LINE:
        return False
    first = lines[0].strip() if lines else ""
    if len(lines) != 1:
        return not (first.startswith("[") or first.endswith(("{", "[", ",", ":")))
    with suppress(InputError, IndexError):
        fields = json_object(first, "", 1)
        field_text(fields, text_field or text_fields([list(fields)])[0], "", "", 1)
        return True
    return False


def json_tables(path: FilePath, encoding: str | None) -> Iterator[RecordTable]:
    """A table for each list of records, at the top or inside objects."""
    file = display_name(path)
    for title, items in groupby(_items(path, encoding), itemgetter(0)):
        yield RecordTable(file, (record for _, record in items), title, shares_lines=True)


def _items(path: FilePath, encoding: str | None) -> Iterator[tuple[str, Record[Row] | Reject]]:
    """The items of each outermost list, with the keys that lead to it."""
    file = display_name(path)
    keys: list[str] = []
    depth, list_depth, has_list = 0, None, False
    builder, start = None, (0, 0)
    for event, value, line, offset in _events(path, encoding):
        depth += _DEPTH_CHANGE.get(event, 0)
        if depth > DEEPEST:
            raise InputError(TOO_DEEP, file, line)
        if list_depth is None:
            if event == "map_key":
                keys[depth - 1 :] = [value]
            elif event == "start_array":
                list_depth, keys, has_list = depth, keys[: depth - 1], True
        elif depth < list_depth:
            list_depth = None
        else:
            if builder is None:
                builder, start = ijson.ObjectBuilder(), (line, offset)
            builder.event(event, value)
            if offset - start[1] > LONGEST_LINE:
                raise _too_long(file, start[0])
            if depth == list_depth:
                item, builder = builder.value, None
                if isinstance(item, str) and not keys:
                    item = {"text": item}
                if isinstance(item, dict):
                    yield ".".join(keys), Record(item, file, start[0], json_text(item))
                elif not keys:
                    yield (
                        "",
                        Reject(InputError("this item is not a JSON object", file, start[0]), json_text(item)),
                    )
    if not has_list:
        raise NoPosts("the JSON has no list of records", file)


def _events(path: FilePath, encoding: str | None) -> Iterator[tuple[str, Any, int, int]]:
    """ijson's events, each with its line and about how many characters precede it."""
    file, events = display_name(path), ijson.sendable_list()
    # The faster backends turn half an emoji into a question mark, and overflow on some long ids.
    parser = ijson.get_backend("python").basic_parse_coro(events, use_float=True, multiple_values=True)
    line, offset, last_event, is_new_line = 0, 0, 0, True
    with open_text(path, encoding) as text:
        try:
            for piece in iter(partial(text.readline, _PIECE), ""):
                line, offset, is_new_line = line + is_new_line, offset + len(piece), piece[-1] in "\r\n"
                if UNDECODED.search(piece):
                    raise InputError(undecodable(text.encoding), file, line)
                if offset - last_event > LONGEST_LINE:
                    raise _too_long(file, line)
                # ijson lets go of the text it has read only when what it is sent ends with a string.
                for part in filter(
                    None, _AFTER_A_STRING.split(_NOT_A_NUMBER.sub(":null", piece), maxsplit=1)
                ):
                    parser.send(part.encode())
                last_event = offset if events else last_event
                yield from ((event, value, line, offset) for event, value in events)
                events.clear()
            parser.close()
        except (ijson.JSONError, ValueError) as error:
            cause = str(error).partition(" at ")[0][:80]
            raise InputError(f"not valid JSON ({cause})", file, line) from None
        finally:
            with suppress(ijson.JSONError, ValueError):  # it objects to being left halfway
                parser.close()


def _too_long(file: str, line: int) -> InputError:
    return InputError(f"the record is longer than the limit of {LONGEST_LINE:,} characters", file, line)
