"""Numbers of about 32 digits, eight at a time, with the operators that the formulas use."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.extending import overload

from bestline.core.error_free import two_sum
from bestline.core.kernels.compiling import inner
from bestline.core.kernels.lanes import Lanes, filled, fma, where

inner(two_sum)


class Wide(NamedTuple):
    """The unrounded sum of `high` and a far smaller `low`."""

    high: Lanes
    low: Lanes


@inner
def wide(value: Lanes) -> Any:
    return Wide(filled(value), filled(0.0))


@inner
def tidied(a: Wide) -> Wide:
    """Move into the high part all that it can hold."""
    high = a.high + a.low
    return Wide(high, a.low - (high - a.high))


@inner
def difference(a: Lanes, b: Lanes) -> Wide:
    high, low = two_sum(a, -b)
    return Wide(high, low)


@inner
def plus(a: Wide, b: Wide) -> Wide:
    """Add without tidying, so that a running total waits for one addition a row."""
    high, rest = two_sum(a.high, b.high)
    return Wide(high, a.low + (b.low + rest))


@inner
def over(a: Wide, b: Wide) -> Wide:
    inverse = 1.0 / b.high
    first = a.high * inverse
    return Wide(first, fma(-first, b.low, fma(-first, b.high, a.high) + a.low) * inverse)


@inner
def nearest(a: Wide) -> Lanes:
    return a.high + a.low


@inner
def zeroed(a: Wide, truths: Any) -> Wide:
    return Wide(where(truths, 0.0, a.high), where(truths, 0.0, a.low))


def _operator(symbol: Any) -> Callable[[Any], None]:
    def register(function: Any) -> None:
        @overload(symbol, jit_options={"forceinline": True})
        def choose(a, b):  # type: ignore[no-untyped-def]
            return function if getattr(a, "instance_class", None) is Wide else None

    return register


# Numba wants these to have the very signature of `choose`.
@_operator(operator.add)
def _add(a, b):  # type: ignore[no-untyped-def]
    return tidied(plus(a, b))


@_operator(operator.sub)
def _subtract(a, b):  # type: ignore[no-untyped-def]
    return tidied(plus(a, Wide(-b.high, -b.low)))


@_operator(operator.mul)
def _multiply(a, b):  # type: ignore[no-untyped-def]
    high = a.high * b.high
    return Wide(high, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -high))))
