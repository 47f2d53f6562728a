"""Single machine operations that Numba has no spelling for."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.extending import intrinsic

from bestline.sums.kernels.compiling import FLOAT


def _binary(emit: Callable[..., Any]) -> Callable[[float, float], float]:
    def typer(_context: Any, a: Any, b: Any) -> Any:
        return FLOAT(FLOAT, FLOAT), lambda _c, builder, _s, values: emit(builder, *values)

    instruction: Any = intrinsic(typer)
    return instruction  # type: ignore[no-any-return]


def _never_nan(name: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        double = ir.DoubleType()
        function = builder.module.declare_intrinsic(
            name, [double], ir.FunctionType(double, [double, double])
        )
        return builder.call(function, [a, b], fastmath=("nnan", "nsz"))

    return emit


def _fma(_context: Any, a: Any, b: Any, c: Any) -> Any:
    return FLOAT(FLOAT, FLOAT, FLOAT), lambda _c, builder, _s, values: builder.fma(*values)


# a·b + c with one rounding.
fma: Any = intrinsic(_fma)
# The one addition that may be reordered, and so vectorised. `fastmath=True` would also cancel
# the constants that exact summation depends on.
add_in_any_order = _binary(lambda builder, a, b: builder.fadd(a, b, flags=("reassoc",)))
# Unlike `min` and `max`, these vectorise. Neither argument may be NaN.
lesser = _binary(_never_nan("llvm.minnum"))
greater = _binary(_never_nan("llvm.maxnum"))
