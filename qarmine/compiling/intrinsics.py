"""Single machine instructions that numba does not expose. For compiled code only."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

from qarmine.compiling.interpreted import interpreted

# Conversion to int64. In numba `int` leaves an unsigned number unsigned, and a uint64 mixed with a
# signed number becomes a float.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
OF_FOUR_FLOATS = ctypes.CFUNCTYPE(*[ctypes.c_double] * 5)


def _instruction(in_python: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Like numba's `intrinsic`, with what stands in for it when nothing is compiled."""
    return (lambda _: interpreted(in_python)) if config.DISABLE_JIT else intrinsic


@_instruction(lambda word: int(word).bit_count())
def popcount(typing_context: Any, word: Any) -> Any:
    """Count the set bits of a uint64. Loops over it vectorise."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), generate


@_instruction(lambda word: (int(word) & -int(word)).bit_length() - 1)
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """Give the position of the lowest set bit of a uint64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@_instruction(lambda condition, if_true, if_false: if_true if condition else if_false)
def choose(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Pick one of two numbers by a condition that cannot be predicted.

    The compiler would turn `a if condition else b` into a jump, and mispredict it half the time.
    """
    kind = typing_context.unify_types(types.unliteral(if_true), types.unliteral(if_false))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), generate


@_instruction(lambda array, position: None)
def prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    """Start loading an entry of a flat array into the cache. It may lie past the end."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        entry = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        address, number = builder.bitcast(entry, cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@_instruction(lambda target, source: target.overwrite(source))
def copy_record(typing_context: Any, target: Any, source: Any) -> Any:
    """Overwrite a record with another in one move, where assignment goes byte by byte."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memmove(builder, *args, context.get_constant(types.intp, 1), target.size)
        return context.get_dummy_value()

    return types.void(target, target), generate


@_instruction(lambda address, *counts: OF_FOUR_FLOATS(address)(*counts))
def call_at(typing_context: Any, address: Any, n: Any, x: Any, y: Any, xy: Any) -> Any:
    """Call the function that `callbacks.address_of` compiled."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 4)
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

    return types.float64(types.int64, *[types.float64] * 4), generate


@_instruction(lambda like, table, column: tuple(table[: len(like), column]))
def column_as_tuple(typing_context: Any, like: Any, table: Any, column: Any) -> Any:
    """Read the top of a table's column into a tuple that is as long as `like`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(table)(context, builder, args[1])
        places = ([cgutils.intp_t(row), args[2]] for row in range(len(like)))
        cells = (cgutils.get_item_pointer(context, builder, table, array, at) for at in places)
        return context.make_tuple(builder, like, [builder.load(cell) for cell in cells])

    return like(like, table, types.intp), generate


@_instruction(lambda array: array)
def borrowed(typing_context: Any, array: Any) -> Any:
    """View an array without owning it, which is the only way that a routine may return one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.meminfo = cgutils.get_null_value(view.meminfo.type)
        return view._getvalue()

    return array(array), generate
