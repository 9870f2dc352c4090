"""The machine code of the helpers that Python cannot express: vectors, and hints to the cache."""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from patterns.engine import lanes
from patterns.engine.kernel import BLOCK, copy_block, prefetch


class _Lanes(numba.types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 8 * lanes.LANE_BYTES // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _vector_at(context: Any, builder: Any, kind: Any, value: Any, index: Any, count: int) -> Any:
    """A pointer to `count` values of an array, from a flat index on."""
    array = context.make_array(kind)(context, builder, value)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(
            context, builder, builder.add(index, index.type(count - 1)), array.nitems
        )
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _row(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    count = _Lanes(kind.dtype).count
    return _vector_at(context, builder, kind, table, builder.mul(row, row.type(count)), count)


@intrinsic  # type: ignore[untyped-decorator]
def _copy_block(_: Any, source: Any, start: Any, target: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block = builder.load(
            _vector_at(context, builder, source, arguments[0], arguments[1], BLOCK), align=1
        )
        builder.store(
            block, _vector_at(context, builder, target, arguments[2], arguments[3], BLOCK), align=1
        )

    return numba.void(source, numba.intp, target, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *flags])

    return numba.void(array, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _load(_: Any, table: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, table, *arguments), align=1)

    return _Lanes(table.dtype)(table, numba.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _store(_: Any, table: Any, row: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(context, builder, table, *arguments[:2]), align=1)

    return numba.void(table, numba.intp, values), generate


def _define(function: Callable[..., Any], build: Callable[[Any, bool, Any, Any], Any]) -> None:
    """Let a function take lanes, and then lanes or one number for them all."""

    def result_type(first: Any, second: Any) -> Any:
        return first if isinstance(first, _Lanes) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (kind, other), (first, second) = signature.args, arguments
        if other != kind:
            zeros = ir.Constant(ir.VectorType(cgutils.int32_t, kind.count), None)
            number = context.cast(builder, second, other, kind.dtype)
            second = builder.insert_element(first, number, cgutils.int32_t(0))
            second = builder.shuffle_vector(second, second, zeros)
        return build(builder, isinstance(kind.dtype, numba.types.Float), first, second)

    type_callable(function)(lambda _: result_type)
    lower_builtin(function, _Lanes, numba.types.Any)(generate)


def _choosing(comparison: str) -> Callable[[Any, bool, Any, Any], Any]:
    def build(builder: Any, is_float: bool, first: Any, second: Any) -> Any:
        compare = builder.fcmp_ordered if is_float else builder.icmp_signed
        return builder.select(compare(comparison, first, second), first, second)

    return build


_define(operator.add, lambda b, is_float, x, y: (b.fadd if is_float else b.add)(x, y))
_define(operator.sub, lambda b, is_float, x, y: (b.fsub if is_float else b.sub)(x, y))
_define(lanes.smaller, _choosing("<"))
_define(lanes.larger, _choosing(">"))

INTRINSICS: dict[Any, Any] = {
    copy_block: _copy_block,
    prefetch: _prefetch,
    lanes.load: _load,
    lanes.store: _store,
}
