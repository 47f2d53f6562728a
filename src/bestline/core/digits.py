"""Arrays as rows of 20-bit digits, whose products add up in doubles with no rounding."""

import functools
import math
from collections.abc import Iterable
from operator import lshift
from typing import NamedTuple

import numpy as np

from bestline.core.formulas import Moments
from bestline.core.sums import Array

BITS = 20
BASE = float(1 << BITS)
MOST_ROWS = 1 << (53 - 2 * BITS)
_MOST_DIGITS = 14


class Grid(NamedTuple):
    """Every value is a multiple of 2**exponent that fits in `digits` digits."""

    exponent: int
    digits: int


def grid_for(values: Array, low: float, high: float) -> Grid | None:
    """Return the grid of finite values in [low, high], or None if they span too many digits."""
    largest = max(-low, high)
    if values.dtype.kind != "f" or largest == 0:
        return Grid(0, max(1, -(-int(largest).bit_length() // BITS)))
    smallest = max(low, -high)
    if smallest <= 0:
        sizes = np.abs(values)
        smallest = float(sizes[sizes.argmin()]) or float(sizes[sizes > 0].min())
    exponent = math.frexp(smallest)[1] - (53 if values.itemsize == 8 else 24)
    digits = -((exponent - math.frexp(largest)[1]) // BITS)
    return Grid(exponent, digits) if digits <= _MOST_DIGITS and exponent > -1000 else None


@functools.lru_cache(maxsize=256)
def _scales(grid: Grid) -> Array:
    powers = -grid.exponent - BITS * np.arange(grid.digits - 1, -1, -1)
    return np.ldexp(1.0, powers)[:, None]


def cut(values: Array, grid: Grid, out: Array) -> None:
    """Write the digits of `values` to the rows of `out`, the most significant first."""
    if values.dtype.kind != "f" and grid.digits * BITS > 53:  # too wide to pass through a double
        out[-1] = values & (1 << BITS) - 1
        cut(values >> BITS, Grid(0, grid.digits - 1), out[:-1])
        return
    np.multiply(values, _scales(grid), out=out)
    leading = out[:-1]
    np.rint(leading, out=leading)
    out[1:] -= leading * BASE


def product(a: Array, b: Array) -> Array:
    """Return the digits of a·b, by long multiplication."""
    digits = np.zeros((len(a) + len(b) + 1, a.shape[1]))
    for place, row in enumerate(a, start=2):
        digits[place : place + len(b)] += row * b
    for _ in range(2):  # two carries bring 44 bits down to 20
        carry = np.rint(digits[1:] * (1 / BASE))
        digits[1:] -= carry * BASE
        digits[:-1] += carry
    return digits


def spelled(places: Iterable[int]) -> int:
    """Return the integer with these digits, which may be negative or larger than the base."""
    total = 0
    for digit in places:
        total = (total << BITS) + digit
    return total


def on_grids(totals: Moments, x: int, y: int, w: int = 0) -> tuple[Moments, int]:
    """Return the moments and denominator of totals over values in units of 2**x, 2**y and 2**w."""
    lowest = min(0, w + min(0, 2 * x, 2 * y))
    w -= lowest
    shifts = (w, w + x, w + y, w + 2 * x, w + x + y, w + 2 * y)
    return Moments(*map(lshift, totals, shifts)), 1 << -lowest
