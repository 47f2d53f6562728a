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

from bestline.core.kernels.compiling import FLOAT, INTEGER
from bestline.core.many.cells import WIDTH

Lanes: TypeAlias = Any
_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)


class _Vector(types.Type):
    def can_convert_from(self, _context: Any, other: Any) -> Any:
        return Conversion.safe if self == _LANES and isinstance(other, types.Number) else None


_LANES: Any = _Vector("lanes")
_TRUTHS: Any = _Vector("truths")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        held = _DOUBLES if vector == _LANES else ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, vector, held)  # type: ignore[no-untyped-call]


def _packed(builder: Any, values: list[Any]) -> Any:
    vector = _DOUBLES([0.0] * WIDTH)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
    return vector


@lower_cast(types.Number, _LANES)  # type: ignore[untyped-decorator]
def _fill(context: Any, builder: Any, given: Any, _wanted: Any, value: Any) -> Any:
    return _packed(builder, [context.cast(builder, value, given, FLOAT)] * WIDTH)


def _instruction(signature: Any, emit: Callable[..., Any]) -> Any:
    def typer(_context: Any, *arguments: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, packed: Any) -> Any:
            given = zip(
                cgutils.unpack_tuple(builder, packed[0]), arguments, signature.args, strict=True
            )
            return emit(builder, *[context.cast(builder, *each) for each in given])

        return signature.return_type(types.StarArgTuple.from_types(arguments)), generate

    return _intrinsic(typer)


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


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


_operator(operator.add, _LANES(_LANES, _LANES), ir.IRBuilder.fadd)
_operator(operator.sub, _LANES(_LANES, _LANES), ir.IRBuilder.fsub)
_operator(operator.mul, _LANES(_LANES, _LANES), ir.IRBuilder.fmul)
_operator(operator.truediv, _LANES(_LANES, _LANES), ir.IRBuilder.fdiv)
_operator(operator.neg, _LANES(_LANES), ir.IRBuilder.fneg)
_operator(abs, _LANES(_LANES), _llvm("fabs"))
_operator(operator.lt, _TRUTHS(_LANES, _LANES), _comparison("<"))
_operator(operator.gt, _TRUTHS(_LANES, _LANES), _comparison(">"))
_operator(operator.eq, _TRUTHS(_LANES, _LANES), _comparison("=="))
_operator(operator.and_, _TRUTHS(_TRUTHS, _TRUTHS), ir.IRBuilder.and_)
_operator(operator.or_, _TRUTHS(_TRUTHS, _TRUTHS), ir.IRBuilder.or_)
_operator(operator.invert, _TRUTHS(_TRUTHS), ir.IRBuilder.not_)

fma = _instruction(_LANES(_LANES, _LANES, _LANES), _llvm("fma"))
sqrt = _instruction(_LANES(_LANES), _llvm("sqrt"))
where = _instruction(_LANES(_TRUTHS, _LANES, _LANES), ir.IRBuilder.select)
filled = _instruction(_LANES(_LANES), lambda _builder, lanes: lanes)
# Three numbers in the first lanes, and zeros after them.
triple = _instruction(_LANES(FLOAT, FLOAT, FLOAT), lambda builder, *abc: _packed(builder, [*abc]))


def shuffle(*order: int) -> Any:
    """Return an instruction that fills the lanes from these lanes of its argument."""
    indices = ir.VectorType(cgutils.int32_t, WIDTH)(order)
    return _instruction(_LANES(_LANES), lambda builder, a: builder.shuffle_vector(a, a, indices))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@_intrinsic
def load(_context: Any, array: Any, start: Any, step: Any) -> Any:
    """Read every `step`th double of a contiguous array, with no check of its bounds."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = _address(context, builder, array, *values[:2])
        if step.literal_value == 1:
            return builder.load(builder.bitcast(first, _DOUBLES.as_pointer()), align=8)
        offsets = [cgutils.intp_t(lane * step.literal_value) for lane in range(WIDTH)]
        return _packed(builder, [builder.load(builder.gep(first, [each])) for each in offsets])

    return (_LANES(array, INTEGER, step), generate) if isinstance(step, types.Literal) else None


@_intrinsic
def store(_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write to a contiguous array of doubles or integers, with no check of its bounds."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        first = _address(context, builder, array, *values[:2])
        kind = ir.VectorType(context.get_data_type(array.dtype), WIDTH)
        vector = values[2] if array.dtype == FLOAT else builder.fptosi(values[2], kind)
        builder.store(vector, builder.bitcast(first, kind.as_pointer()), align=1)

    return types.none(array, INTEGER, _LANES), generate


@_intrinsic
def borrowed(_context: Any, arrays: Any) -> Any:
    """Return a kernel's arguments as arrays that nothing owns.

    Otherwise Numba counts references at each call of an inner function, at 30 times its cost.
    """

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        views = []
        for kind, array in zip(arrays, cgutils.unpack_tuple(builder, values[0]), strict=True):
            view = context.make_array(kind)(context, builder, array)
            view.meminfo = cgutils.get_null_value(view.meminfo.type)
            views.append(view._getvalue())
        return context.make_tuple(builder, arrays, views)

    return arrays(arrays), generate
