"""Vectors of 32-bit integers, for kernels: the compiler makes none of a loop as short and serial as a band's row.

LLVM turns each operation into whatever instructions the processor has. No bounds are checked, and a plain integer
stands for a vector that has it in every lane.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

from dnabarcode.kernels import kernel

LANES = 16

type Lanes = Any
type _Operation = tuple[Any, Callable[..., Any]]
"""A signature, and a function that writes the code."""

_LANE = ir.IntType(32)
_VECTOR = ir.VectorType(_LANE, LANES)
_PLACES = _VECTOR(list(range(LANES)))


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(signature: Any, write: Callable[..., Any]) -> _Operation:
    """`write` gets the builder, and each argument as a vector."""

    def code(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        def vector(value: Any, kind: Any) -> Any:
            if kind == _lanes:
                return value
            lane = builder.insert_element(_PLACES, context.cast(builder, value, kind, types.int32), _LANE(0))
            return builder.shuffle_vector(lane, lane, _VECTOR(0))

        return write(builder, *(vector(*each) for each in zip(arguments, signature.args, strict=True)))

    return signature, code


def _address(context: Any, builder: Any, array: Any, arguments: Any) -> tuple[Any, Any]:
    """Of the vector at an index of a contiguous array, and that vector's type."""
    vector = ir.VectorType(context.get_data_type(array.dtype), LANES)
    first = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
    return builder.bitcast(first, vector.as_pointer()), vector


@intrinsic
def load(_: Any, array: Any, index: Any) -> _Operation:
    def code(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address, vector = _address(context, builder, array, arguments)
        return builder.sext(builder.load(address, align=1, typ=vector), _VECTOR)

    return _lanes(array, types.intp), code


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> _Operation:
    def code(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, arguments)[0], align=1)

    return types.none(array, types.intp, lanes), code


@intrinsic
def plus(_: Any, a: Any, b: Any) -> _Operation:
    return _operation(_lanes(a, b), lambda builder, a, b: builder.add(a, b))


@intrinsic
def larger(_: Any, a: Any, b: Any) -> _Operation:
    return _operation(_lanes(a, b), lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))


@intrinsic
def ramp(_: Any, step: Any) -> _Operation:
    """0, `step`, twice that, and so on."""
    return _operation(_lanes(step), lambda builder, step: builder.mul(_PLACES, step))


@intrinsic
def within(_: Any, start: Any, stop: Any, inside: Any, outside: Any) -> _Operation:
    """The lanes of `inside` from `start` up to `stop`, and those of `outside` elsewhere."""

    def write(builder: Any, start: Any, stop: Any, inside: Any, outside: Any) -> Any:
        chosen = builder.and_(builder.icmp_signed(">=", _PLACES, start), builder.icmp_signed("<", _PLACES, stop))
        return builder.select(chosen, inside, outside)

    return _operation(_lanes(start, stop, inside, outside), write)


@intrinsic
def largest(_: Any, lanes: Any) -> _Operation:
    def write(builder: Any, lanes: Any) -> Any:
        name = f"llvm.vector.reduce.smax.v{LANES}i32"
        return builder.call(get_or_insert_function(builder.module, ir.FunctionType(_LANE, [_VECTOR]), name), [lanes])

    return _operation(types.int32(lanes), write)


@intrinsic(prefer_literal=True)
def _moved(_: Any, lanes: Any, by: Any) -> _Operation:
    """Each lane gets the value of an earlier one, or of the first."""
    sources = _VECTOR([max(lane - by.literal_value, 0) for lane in range(LANES)])
    return _operation(_lanes(lanes, by), lambda builder, lanes, _: builder.shuffle_vector(lanes, lanes, sources))


@kernel
def running_max(lanes: Lanes) -> Lanes:
    """Being a kernel, this also has its callers compiled afresh when this file changes."""
    lanes = larger(lanes, _moved(lanes, 1))
    lanes = larger(lanes, _moved(lanes, 2))
    lanes = larger(lanes, _moved(lanes, 4))
    return larger(lanes, _moved(lanes, 8))
