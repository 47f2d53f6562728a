"""Eight doubles as one value in a kernel. LLVM maps them onto whatever vectors the machine has.

Lanes take +, −, ×, ÷, `abs` and comparisons, and a plain number beside them fills every lane.
Numba vectorises only across the turns of a loop, which cannot add one row to six sums at once.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.typeconv.castgraph import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, register_model, type_callable

from bestline.sums.accumulators import WIDTH
from bestline.sums.kernels.compiling import FLOAT

Lanes: TypeAlias = Any
untyped_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic(prefer_literal=True)
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)


class _Vector(types.Type):
    def can_convert_from(self, _context: Any, other: Any) -> Any:
        return Conversion.safe if self == LANES and isinstance(other, types.Number) else None


LANES: Any = _Vector("lanes")
_TRUTHS: Any = _Vector("truths")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        held = _DOUBLES if vector == LANES else ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, vector, held)  # type: ignore[no-untyped-call]


def packed(builder: Any, values: list[Any]) -> Any:
    vector = _DOUBLES([0.0] * WIDTH)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
    return vector


@lower_cast(types.Number, LANES)  # type: ignore[untyped-decorator]
def _fill(context: Any, builder: Any, given: Any, _wanted: Any, value: Any) -> Any:
    return packed(builder, [context.cast(builder, value, given, FLOAT)] * WIDTH)


def _instruction(signature: Any, emit: Callable[..., Any]) -> Any:
    def typer(_context: Any, *arguments: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, bundle: Any) -> Any:
            given = zip(
                cgutils.unpack_tuple(builder, bundle[0]), arguments, signature.args, strict=True
            )
            return emit(builder, *[context.cast(builder, *each) for each in given])

        return signature.return_type(types.StarArgTuple.from_types(arguments)), generate

    return intrinsic(typer)


def _operator(function: Any, signature: Any, emit: Callable[..., Any]) -> None:
    def unary(a: Any) -> Any:
        return signature if a == signature.args[0] else None

    def binary(a: Any, b: Any) -> Any:
        return signature if signature.args[0] in (a, b) else None

    type_callable(function)(lambda _context: unary if len(signature.args) == 1 else binary)
    lower_builtin(function, *signature.args)(lambda _c, builder, _s, values: emit(builder, *values))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(_DOUBLES, [_DOUBLES] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(function, values)

    return emit


def _all_true(builder: Any, truths: Any) -> Any:
    bits = builder.bitcast(truths, ir.IntType(WIDTH))
    return builder.icmp_unsigned("==", bits, bits.type(-1))


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


_operator(operator.add, LANES(LANES, LANES), ir.IRBuilder.fadd)
_operator(operator.sub, LANES(LANES, LANES), ir.IRBuilder.fsub)
_operator(operator.mul, LANES(LANES, LANES), ir.IRBuilder.fmul)
_operator(operator.truediv, LANES(LANES, LANES), ir.IRBuilder.fdiv)
_operator(operator.neg, LANES(LANES), ir.IRBuilder.fneg)
_operator(abs, LANES(LANES), _llvm("fabs"))
_operator(operator.lt, _TRUTHS(LANES, LANES), _comparison("<"))
_operator(operator.gt, _TRUTHS(LANES, LANES), _comparison(">"))
_operator(operator.eq, _TRUTHS(LANES, LANES), _comparison("=="))
_operator(operator.and_, _TRUTHS(_TRUTHS, _TRUTHS), ir.IRBuilder.and_)
_operator(operator.or_, _TRUTHS(_TRUTHS, _TRUTHS), ir.IRBuilder.or_)
_operator(operator.invert, _TRUTHS(_TRUTHS), ir.IRBuilder.not_)

fma = _instruction(LANES(LANES, LANES, LANES), _llvm("fma"))
sqrt = _instruction(LANES(LANES), _llvm("sqrt"))
where = _instruction(LANES(_TRUTHS, LANES, LANES), ir.IRBuilder.select)
in_every_lane = _instruction(types.boolean(_TRUTHS), _all_true)
filled = _instruction(LANES(LANES), lambda _builder, lanes: lanes)
# Three numbers in the first lanes, and zeros after them.
triple = _instruction(LANES(FLOAT, FLOAT, FLOAT), lambda builder, *abc: packed(builder, [*abc]))


def shuffle(*order: int) -> Any:
    """Return an instruction that fills the lanes from these lanes of its argument."""
    indices = ir.VectorType(cgutils.int32_t, WIDTH)(order)
    return _instruction(LANES(LANES), lambda builder, a: builder.shuffle_vector(a, a, indices))
