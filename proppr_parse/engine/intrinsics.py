"""Machine operations that Numba does not offer by name."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_BIT, _INT32, _INT64 = map(ir.IntType, (1, 32, 64))


def _operation(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An intrinsic. Kernels call it without the definition's first argument."""
    return intrinsic(definition)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


def _prefetch(to_write: bool) -> Any:
    def fetch(_: Any, array: Any, position: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, _INT32(int(to_write)), _INT32(3), _INT32(1)])

        return types.void(array, types.int64), generate

    return _operation(fetch)


# Each starts loading an element of an array into this core's cache. The second also takes it from the others.
prefetch = _prefetch(to_write=False)
prefetch_to_write = _prefetch(to_write=True)


@_operation
def rarely(_: Any, condition: Any) -> Any:
    """The condition, to be tested by a jump. A conditional move would make all that follows wait for it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_BIT, [_BIT, _BIT])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1"), [args[0], _BIT(0)]
        )

    return types.boolean(types.boolean), generate


@_operation
def match_of_four(_: Any, array: Any, position: Any, key: Any, default: Any) -> Any:
    """Four keys start at the position, and their numbers follow.

    Gives the key's number or else the default, and whether one of the four is the key or 0.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        four = ir.VectorType(_INT64, 4)

        def spread(word: Any) -> Any:
            one = builder.insert_element(four(ir.Undefined), word, _INT32(0))
            return builder.shuffle_vector(one, one, ir.VectorType(_INT32, 4)([0] * 4))

        first = builder.bitcast(_address(context, builder, signature, args), four.as_pointer())
        keys, numbers = (builder.load(builder.gep(first, [_INT32(half)]), align=8) for half in (0, 1))
        equal, fallback = builder.icmp_unsigned("==", keys, spread(args[2])), builder.bitcast(args[3], _INT64)
        change = builder.and_(builder.sext(equal, four), builder.xor(numbers, spread(fallback)))
        kind = ir.FunctionType(_INT64, [four])
        union = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.or.v4i64")
        number = builder.bitcast(builder.xor(builder.call(union, [change]), fallback), ir.DoubleType())
        equal_or_zero = builder.or_(equal, builder.icmp_unsigned("==", keys, four([0] * 4)))
        found = cgutils.is_not_null(builder, builder.bitcast(equal_or_zero, ir.IntType(4)))
        return context.make_tuple(builder, signature.return_type, [number, found])

    answer = types.Tuple([types.float64, types.boolean])
    return answer(array, types.int64, types.uint64, types.float64), generate


@_operation
def array_at(_: Any, address: Any, length: Any, element: Any) -> Any:
    """As `numba.carray`, which a function that cannot allocate may not call."""
    kind = types.Array(element.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
        data, size = builder.inttoptr(args[0], item.as_pointer()), _INT64(context.get_abi_sizeof(item))
        context.populate_array(array, data=data, shape=[args[1]], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(types.int64, types.int64, element), generate


def _atomic(operation: str) -> Any:
    def update(_: Any, array: Any, position: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.atomic_rmw(
                operation, _address(context, builder, signature, args), args[2], "acq_rel"
            )

        return types.int64(array, types.int64, types.int64), generate

    update.__name__ = f"atomic_{operation}"
    return _operation(update)


# Each changes an element of an int64 array, and returns what it was before.
atomic_add = _atomic("add")
atomic_max = _atomic("max")


@_operation
def atomic_read(_: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, args), "acquire", 8)

    return types.int64(array, types.int64), generate


@_operation
def yield_core(_: Any) -> Any:
    """Let another thread run."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(_INT32, []), name), [])

    return types.void(), generate
