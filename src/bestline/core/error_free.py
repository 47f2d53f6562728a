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
