"""The exact method's commonest case as one loop: no weights, and four digits to a value.

It is several times as quick as the matrix product in `sums/exact.py`, which takes every other case.
"""

import math
from typing import Any

import numpy as np

from bestline.sums.digits import widest_digit
from bestline.sums.kernels.compiling import FLOAT, FLOATS, INTEGER, inner, kernel
from bestline.sums.kernels.instructions import add_in_any_order, fma, greater, lesser
from bestline.sums.sums import Array

DIGITS = 4
_BLOCK = 2048
BITS = widest_digit(DIGITS * _BLOCK)
BASE = 2.0**BITS


@inner
def _digits(scaled: float, low: float) -> Any:
    a = np.rint(scaled)
    scaled = ((scaled - a) + low) * BASE
    b = np.rint(scaled)
    scaled = (scaled - b) * BASE
    c = np.rint(scaled)
    return a, b, c, (scaled - c) * BASE


@inner
def _add_digits(total: Any, a: Any) -> Any:
    add = add_in_any_order
    return add(total[0], a[0]), add(total[1], a[1]), add(total[2], a[2]), add(total[3], a[3])


@inner
def _add_product(total: Any, a: Any, b: Any) -> Any:
    return (
        add_in_any_order(total[0], a[0] * b[0]),
        add_in_any_order(total[1], fma(a[0], b[1], a[1] * b[0])),
        add_in_any_order(total[2], fma(a[0], b[2], fma(a[1], b[1], a[2] * b[0]))),
        add_in_any_order(total[3], fma(a[0], b[3], fma(a[1], b[2], fma(a[2], b[1], a[3] * b[0])))),
        add_in_any_order(total[4], fma(a[1], b[3], fma(a[2], b[2], a[3] * b[1]))),
        add_in_any_order(total[5], fma(a[2], b[3], a[3] * b[2])),
        add_in_any_order(total[6], a[3] * b[3]),
    )


@inner
def _add_block(
    x: Array, x_low: Array, y: Array, x_scale: float, y_scale: float, places: Array
) -> int:
    """Add a block to `places`, and count the rows whose last digit is not whole."""
    sx = sy = (0.0, 0.0, 0.0, 0.0)
    sxx = sxy = syy = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    left_over = 0
    for i in range(len(x)):
        low = x_low[i] * x_scale if len(x_low) else -0.0
        a, b = _digits(x[i] * x_scale, low), _digits(y[i] * y_scale, -0.0)
        left_over += (a[3] != np.rint(a[3])) | (b[3] != np.rint(b[3]))
        sx, sy = _add_digits(sx, a), _add_digits(sy, b)
        sxx, sxy, syy = _add_product(sxx, a, a), _add_product(sxy, a, b), _add_product(syy, b, b)
    totals = (0.0, 0.0, 0.0) + sx + (0.0, 0.0, 0.0) + sy + sxx + sxy + syy  # noqa: RUF005
    for k in range(len(totals)):
        places[k] += np.int64(totals[k])
    return left_over


@inner
def _extremes(values: Array) -> tuple[float, float, int]:
    """Return the least and greatest values, and count those that scaling could spoil."""
    low, high, unusable = math.inf, -math.inf, 0
    for i in range(len(values)):
        size = abs(values[i])
        usable = (size < 2.0**500) & ((size > 2.0**-500) | (size == 0.0))
        unusable += not usable
        value = values[i] if usable else 0.0
        low, high = lesser(low, value), greater(high, value)
    return low, high, unusable


@kernel(FLOATS, FLOATS, FLOATS, INTEGER[::1], FLOAT[::1])
def digit_sums(x: Array, x_low: Array, y: Array, places: Array, found: Array) -> bool:
    """Say whether four digits hold every value, and if so sum x, y, x², xy and y².

    `x_low` is empty, or has what doubles lost of wide integers.
    `places` gets seven digit places for each sum, and holds those of a million rows.
    `found` gets the power of two of the last digit of x and of y, then the extremes of x.
    """
    x_min, x_max, x_unusable = _extremes(x)
    y_min, y_max, y_unusable = _extremes(y)
    if x_unusable or y_unusable:
        return False
    x_top, y_top = math.frexp(max(-x_min, x_max))[1] + 1, math.frexp(max(-y_min, y_max))[1] + 1
    x_scale, y_scale = math.ldexp(BASE, -x_top), math.ldexp(BASE, -y_top)
    places[:] = 0
    for start in range(0, len(x), _BLOCK):
        stop = start + _BLOCK
        if _add_block(x[start:stop], x_low[start:stop], y[start:stop], x_scale, y_scale, places):
            return False
    found[0], found[1] = x_top - DIGITS * BITS, y_top - DIGITS * BITS
    found[2], found[3] = x_min, x_max
    return True
