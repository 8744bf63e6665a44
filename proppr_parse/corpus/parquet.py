"""Reading and writing Parquet, with the `parquet` extra."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, Any

from proppr_parse.corpus.records import (
    Record,
    RecordTable,
    Row,
    cell_text,
    json_text,
    naming_damage,
    plain_value,
)
from proppr_parse.support.extras import require_extra
from proppr_parse.support.files import FilePath, display_name, open_bytes

_ROWS_READ = 1000
_ROWS_IN_A_GROUP = 20_000


def require_parquet() -> None:
    require_extra("parquet", "Parquet", "pyarrow")


def parquet_table(path: FilePath) -> RecordTable:
    require_parquet()
    return RecordTable(display_name(path), _rows(path))


def _rows(path: FilePath) -> Iterator[Record[Row]]:
    from pyarrow.parquet import ParquetFile

    with open_bytes(path) as stream, naming_damage(path, "a Parquet file"):
        source = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        batches = source.iter_batches(_ROWS_READ, use_threads=False)
        for number, row in enumerate((plain_value(row) for batch in batches for row in batch.to_pylist()), 1):
            yield Record(row, display_name(path), number, json_text(row))


def write_parquet(types: Mapping[str, set[str]], rows: Iterable[Sequence[Any]], stream: IO[bytes]) -> None:
    """`types` names the types of each column's cells. A column that mixes them becomes text."""
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    narrowest = [({"bool"}, "bool"), ({"int", "long"}, "int64"), ({"int", "float"}, "float64")]
    schema = arrow.schema(
        (name, next((kind for held, kind in narrowest if found and found <= held), "string"))
        for name, found in types.items()
    )
    remaining = iter(rows)
    with ParquetWriter(stream, schema) as writer:
        while group := list(islice(remaining, _ROWS_IN_A_GROUP)):
            columns = [
                [None if cell is None else cell_text(cell) for cell in cells]
                if kind == arrow.string()
                else cells
                for kind, cells in zip(schema.types, zip(*group, strict=True), strict=True)
            ]
            writer.write_table(arrow.table(columns, schema=schema))
