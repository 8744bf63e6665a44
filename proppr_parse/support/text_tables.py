"""Plain text tables whose columns line up, Chinese characters included."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def table(alignment: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """`alignment` has `<` or `>` for each column. No cell is wrapped or cut, so output can be searched."""
    from rich.cells import cell_len

    lines = [[_cell(value) for value in row] for row in (heading, *rows) if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(text: str, side: str, width: int) -> str:
        padding = " " * (width - cell_len(text))
        return text + padding if side == "<" else padding + text

    return "\n".join("  ".join(map(padded, line, alignment, widths)).rstrip() for line in lines)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _cell(value: object) -> str:
    return (
        f"{value:,}" if isinstance(value, int) else f"{value:.2f}" if isinstance(value, float) else str(value)
    )
