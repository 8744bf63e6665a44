"""Helpers of kernels, compiled with less work than `numba.njit` does.

Numba optimizes each function and makes machine code of it, and does so again within each caller. It
also compiles a function anew for each constant argument, and spells out every field of a tuple at each
use. Here a helper becomes machine code only as a part of its kernel, and long tuples go by address.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from numba.core import cgutils, compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.imputils import lower_builtin, lower_getattr_generic
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import models, register_model

from proppr_parse.support.plain_arrays import PlainArray

Fields = TypeVar("Fields", bound=type)

_MOST_FIELDS_BY_VALUE = 5
# Kernels have no closures and no array expressions to rewrite.
_NEEDLESS_PASSES = ("inline_closure_likes", "nopython_rewrites")
_plain_tuples: set[type] = set()


def plainly_indexed(fields: Fields) -> Fields:
    """For a named tuple of arrays that helpers never give a negative index."""
    _plain_tuples.add(fields)
    return fields


class LeanCompiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes[:] = [each for each in pipeline.passes if each[0].name() not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


def register_helper(function: Callable[..., Any], options: Mapping[str, Any]) -> None:
    """Let kernels call the function. `options` are those of `numba.njit`."""

    @cache
    def compiled(argument_types: tuple[Any, ...]) -> Any:
        flags, context = compiler.Flags(), cpu_target.target_context
        cpu_target.options.parse_as_flags(flags, {**options, "nopython": True, "forceinline": True})
        flags.no_compile = flags.no_cpython_wrapper = True
        library = _HelperLibrary(context.codegen(), function.__qualname__)
        return compiler.compile_extra(
            context.typing_context, context, function, argument_types, None, flags, {}, library, LeanCompiler
        )

    class Typing(templates.AbstractTemplate):
        key = function

        def generic(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
            if kws:
                return None
            general = tuple(map(types.unliteral, args))
            return templates.signature(
                compiled(tuple(map(_as_passed, general))).signature.return_type, *general
            )

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        helper = compiled(tuple(map(_as_passed, signature.args)))
        passed = [
            value if given == taken else _address_of(value, builder)
            for value, given, taken in zip(args, signature.args, helper.signature.args, strict=True)
        ]
        context.add_linking_libs([helper.library])
        return context.call_internal(builder, helper.fndesc, helper.signature, passed)

    templates.infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)


class _HelperLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _as_passed(kind: Any) -> Any:
    if not isinstance(kind, types.BaseNamedTuple):
        return kind
    by_address = len(kind) > _MOST_FIELDS_BY_VALUE or kind.instance_class in _plain_tuples
    return _TupleAddress(kind) if by_address else kind


def _address_of(value: Any, builder: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, value), cgutils.voidptr_t)


class _TupleAddress(types.Type):
    """A named tuple that is held by the caller. Its fields can be read only by name."""

    def __init__(self, held: Any) -> None:
        self.held = held
        super().__init__(f"&{held}")

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return self.held.instance_class.__name__, (self._code,)


@register_model(_TupleAddress)
class _AddressModel(models.OpaqueModel):
    pass


@templates.infer_getattr
class _FieldTyping(templates.AttributeTemplate):
    key = _TupleAddress

    def generic_resolve(self, address: _TupleAddress, name: str) -> Any:
        kind = dict(zip(address.held.fields, address.held, strict=True)).get(name)
        is_plain = isinstance(kind, types.Array) and address.held.instance_class in _plain_tuples
        return PlainArray(kind) if is_plain else kind


@lower_getattr_generic(_TupleAddress)
def _read_field(context: Any, builder: Any, address: _TupleAddress, value: Any, name: str) -> Any:
    held = builder.bitcast(value, context.get_value_type(address.held).as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, held, 0, address.held.fields.index(name)))
