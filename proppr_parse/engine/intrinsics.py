"""Machine operations that Numba does not offer by name."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_INT32 = ir.IntType(32)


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
