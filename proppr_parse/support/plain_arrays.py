"""Arrays whose indexes are never negative.

Numba tests each index for counting from the end. Without that, kernels are quicker to compile and to run.
"""

from __future__ import annotations

import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.extending import models, register_model


class PlainArray(types.Array):
    """A slice of one is plain too, though its own bounds may be negative."""

    def __init__(self, like: types.Array) -> None:
        super().__init__(like.dtype, like.ndim, like.layout, not like.mutable, f"plain {like}", like.aligned)

    def copy(self, *args: Any, **changes: Any) -> PlainArray:
        return PlainArray(super().copy(*args, **changes))

    def usual(self) -> types.Array:
        return super().copy()


register_model(PlainArray)(models.ArrayModel)


@lower_builtin(operator.getitem, PlainArray, types.Integer)
@lower_builtin(operator.getitem, PlainArray, types.BaseTuple)
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place = _element(context, builder, signature, args)
    if place is None:
        return _as_usual(operator.getitem, context, builder, signature, args)
    return context.unpack_value(builder, signature.args[0].dtype, place)


@lower_builtin(operator.setitem, PlainArray, types.Any, types.Any)
def _write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place, kind = _element(context, builder, signature, args), signature.args[0].dtype
    if place is None:
        return _as_usual(operator.setitem, context, builder, signature, args)
    context.pack_value(builder, kind, context.cast(builder, args[2], signature.args[2], kind), place)
    return context.get_dummy_value()


def _element(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The address of the one element that is meant, or None if several are."""
    kind, index = signature.args[:2]
    is_tuple = isinstance(index, types.BaseTuple)
    parts = list(index) if is_tuple else [index]
    if len(parts) != kind.ndim or not all(isinstance(part, types.Integer) for part in parts):
        return None
    given = cgutils.unpack_tuple(builder, args[1]) if is_tuple else [args[1]]
    numbers = [context.cast(builder, *pair, types.intp) for pair in zip(given, parts, strict=True)]
    if kind.ndim == 1 and kind.layout == "C" and not context.enable_boundscheck:
        data = context.data_model_manager[kind].get(builder, args[0], "data")
        return builder.gep(data, numbers, inbounds=True)
    array = context.make_array(kind)(context, builder, args[0])
    return cgutils.get_item_pointer(
        context, builder, kind, array, numbers, wraparound=False, boundscheck=context.enable_boundscheck
    )


def _as_usual(operation: Any, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    usual = signature.replace(args=(signature.args[0].usual(), *signature.args[1:]))
    return context.get_function(operation, usual)(builder, args)
