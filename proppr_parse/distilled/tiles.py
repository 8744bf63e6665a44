"""The inner loop of a product of small integers, in LLVM's vector instructions, which Numba cannot reach."""

from __future__ import annotations

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

ROWS, COLUMNS = 4, 64

_INT16, _INT32, _FLOAT = ir.IntType(16), ir.IntType(32), ir.FloatType()
_CELL_BYTES = 4  # of a pair of integers, and of a float


class _Unit(NamedTuple):
    """A processor's vector unit. It has the registers for `ROWS` times `vectors` sums."""

    feature: str
    lanes: int
    vectors: int
    multiply_pairs: str | None


_UNITS = (
    _Unit("+avx512bw", 16, 4, "llvm.x86.avx512.pmaddw.d.512"),
    _Unit("+avx2", 8, 2, "llvm.x86.avx2.pmadd.wd"),
    _Unit("x86_64", 4, 2, "llvm.x86.sse2.pmadd.wd"),
    _Unit("", 4, 4, None),
)


def _define(_: Any, rows: Any, panel: Any, scales: Any, products: Any, row: Any, column: Any) -> Any:
    return types.void(rows, panel, scales, products, types.intp, types.intp), _generate


# Fills the `ROWS` by `COLUMNS` tile of `products` that starts at `row` and `column`. Kernels call it without
# the first argument. `panel[k, c]` is the pair of weights of column `c` for the inputs `2k` and `2k + 1`.
multiply_tile: Any = intrinsic(_define)


def _generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
    rows, panel, scales, products = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args[:4], args[:4], strict=True)
    )
    (row, column), number = args[4:], args[4].type
    machine = " ".join(context.codegen().magic_tuple())
    unit = next(unit for unit in _UNITS if unit.feature in machine)
    integers, floats = ir.VectorType(_INT32, unit.lanes), ir.VectorType(_FLOAT, unit.lanes)
    pairs, zeros = ir.VectorType(_INT16, 2 * unit.lanes), ir.Constant(integers, None)

    def address(array: Any, kind: Any, line: Any, cell: Any) -> Any:
        start = builder.mul(line, builder.extract_value(array.strides, 0))
        offset = builder.add(start, builder.mul(cell, number(_CELL_BYTES)))
        pointer = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        return builder.bitcast(pointer, kind.as_pointer())

    lines = [builder.add(row, number(down)) for down in range(ROWS)]
    sums = [[cgutils.alloca_once(builder, integers) for _ in range(unit.vectors)] for _ in lines]
    with cgutils.for_range(builder, number(COLUMNS // (unit.lanes * unit.vectors))) as sweep:
        first = builder.mul(sweep.index, number(unit.lanes * unit.vectors))
        cells = [builder.add(first, number(unit.lanes * vector)) for vector in range(unit.vectors)]
        for total in (total for totals in sums for total in totals):
            builder.store(zeros, total)
        with cgutils.for_range(builder, builder.extract_value(panel.shape, 0)) as pair:
            weights = [builder.load(address(panel, pairs, pair.index, cell), align=2) for cell in cells]
            for line, totals in zip(lines, sums, strict=True):
                one = builder.load(address(rows, _INT32, line, pair.index), align=2)
                spread = builder.shuffle_vector(builder.insert_element(zeros, one, _INT32(0)), zeros, zeros)
                for total, own in zip(totals, weights, strict=True):
                    step = _multiply_pairs(builder, unit, builder.bitcast(spread, pairs), own)
                    builder.store(builder.add(builder.load(total), step), total)
        for line, totals in zip(lines, sums, strict=True):
            for cell, total in zip(cells, totals, strict=True):
                place = builder.add(column, cell)
                scale = builder.load(address(scales, floats, number(0), place), align=4)
                product = builder.fmul(builder.sitofp(builder.load(total), floats), scale)
                builder.store(product, address(products, floats, line, place), align=4)


def _multiply_pairs(builder: Any, unit: _Unit, left: Any, right: Any) -> Any:
    """In each lane, the dot product of a pair of 16-bit integers from each side."""
    integers = ir.VectorType(_INT32, unit.lanes)
    if unit.multiply_pairs:
        kind = ir.FunctionType(integers, [left.type, right.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, unit.multiply_pairs), [left, right]
        )

    def half(pairs: Any, first: int) -> Any:
        places = ir.Constant(integers, list(range(first, 2 * unit.lanes, 2)))
        return builder.sext(builder.shuffle_vector(pairs, pairs, places), integers)

    return builder.add(*(builder.mul(half(left, first), half(right, first)) for first in (0, 1)))
