"""Numbers of about 32 digits, eight at a time, with the operators that the formulas use."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.extending import overload

from bestline.sums.error_free import two_sum
from bestline.sums.kernels.compiling import inner
from bestline.sums.kernels.lanes import Lanes, filled, fma, where

inner(two_sum)


class DoubleDouble(NamedTuple):
    """The unrounded sum of `high` and a far smaller `low`."""

    high: Lanes
    low: Lanes


@inner
def wide(value: Lanes) -> Any:
    return DoubleDouble(filled(value), filled(0.0))


@inner
def tidied(a: DoubleDouble) -> DoubleDouble:
    """Move into the high part all that it can hold."""
    high = a.high + a.low
    return DoubleDouble(high, a.low - (high - a.high))


@inner
def difference(a: Lanes, b: Lanes) -> DoubleDouble:
    high, low = two_sum(a, -b)
    return DoubleDouble(high, low)


@inner
def plus(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    """Add without tidying, so that a running total waits for one addition a row."""
    high, rest = two_sum(a.high, b.high)
    return DoubleDouble(high, a.low + (b.low + rest))


@inner
def over(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    inverse = 1.0 / b.high
    first = a.high * inverse
    return DoubleDouble(first, fma(-first, b.low, fma(-first, b.high, a.high) + a.low) * inverse)


@inner
def nearest(a: DoubleDouble) -> Lanes:
    return a.high + a.low


@inner
def zeroed(a: DoubleDouble, truths: Any) -> DoubleDouble:
    return DoubleDouble(where(truths, 0.0, a.high), where(truths, 0.0, a.low))


def _operator(symbol: Any) -> Callable[[Any], None]:
    def register(function: Any) -> None:
        @overload(symbol, jit_options={"forceinline": True})
        def choose(a, b):  # type: ignore[no-untyped-def]
            return function if getattr(a, "instance_class", None) is DoubleDouble else None

    return register


# Numba wants these to have the very signature of `choose`.
@_operator(operator.add)
def _add(a, b):  # type: ignore[no-untyped-def]
    return tidied(plus(a, b))


@_operator(operator.sub)
def _subtract(a, b):  # type: ignore[no-untyped-def]
    return tidied(plus(a, DoubleDouble(-b.high, -b.low)))


@_operator(operator.mul)
def _multiply(a, b):  # type: ignore[no-untyped-def]
    high = a.high * b.high
    return DoubleDouble(high, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -high))))
