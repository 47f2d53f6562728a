"""Float arithmetic that returns its own rounding error. It runs on arrays and inside kernels."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Real = TypeVar("Real", float, NDArray[np.float64])


def two_sum(a: Real, b: Real | float) -> tuple[Real, Real]:
    """Return a + b as a rounded part and the exact remainder (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def halves(a: Real) -> tuple[Real, Real]:
    """Split a into two parts of 26 bits, so that products of parts are exact (Veltkamp)."""
    stretched = a * 134217729.0
    high = stretched - (stretched - a)
    return high, a - high


def rise(slope: tuple[float, float], x: tuple[Real, Real]) -> tuple[Real, Real]:
    """Multiply two numbers that are each a high and a low part (Dekker)."""
    (a, b), (c, d) = halves(slope[0]), halves(x[0])
    high = slope[0] * x[0]
    low = (((a * c - high) + a * d) + b * c) + b * d
    return high, low + (slope[0] * x[1] + slope[1] * x[0])


def residual(
    slope: tuple[float, float],
    start: tuple[float, float],
    x: tuple[Real, Real],
    y: tuple[Real, Real],
) -> Real:
    """Return y − (start + slope·x), from high and low parts."""
    high, low = rise(slope, x)
    return ((y[0] - high) - start[0]) + ((y[1] - low) - start[1])
