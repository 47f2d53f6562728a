"""An accumulator holds one line's six sums as double-doubles, about one of its points."""

import numpy as np

from bestline.sums.formulas import Moments
from bestline.sums.rational import over_one_denominator
from bestline.sums.sums import Array, Sums, shifted

# Where things are among an accumulator's doubles. The pivot is x, y, and then their low parts.
HIGHS, LOWS, COUNT, PIVOT_WEIGHT, PIVOT, STRIDE = 0, 8, 16, 17, 18, 24
# Each row that is added costs a sum at most this share of the size of its terms.
ERROR_PER_ROW = 2.0**-102
WIDTH = 8  # the doubles in a kernel's lanes, and in a cache line


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def aligned_zeros(size: int) -> Array:
    """Start on a cache line, since lanes that lie across two are slow to write."""
    space = np.zeros(size + WIDTH)
    start = -(space.ctypes.data // space.itemsize) % WIDTH
    return space[start : start + size]


def empty_accumulators(count: int) -> Array:
    return aligned_zeros(padded(count) * STRIDE)


def sums_in(accumulators: Array, index: int) -> Sums:
    """Return an accumulator's sums. The range of x is unknown, so the pivot stands for it."""
    values = accumulators[index * STRIDE : (index + 1) * STRIDE].tolist()
    parts, denominator = over_one_denominator(values[:COUNT])
    moments = Moments(*[parts[HIGHS + k] + parts[LOWS + k] for k in range(6)])
    (x, y, x_low, y_low), below = over_one_denominator(values[PIVOT : PIVOT + 4])
    moments = shifted(moments, x + x_low, y + y_low, below)
    count = int(values[COUNT])
    return Sums(count, moments, denominator * below * below, values[PIVOT], values[PIVOT])
