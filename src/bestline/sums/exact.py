"""Exact sums of any numbers, without Numba."""

import math
from operator import mul

import numpy as np

from bestline.sums import digits, engine
from bestline.sums.formulas import Moments
from bestline.sums.rational import over_one_denominator
from bestline.sums.sums import Array, Sums, Weights, added, epsilon, weight_from

_SLAB_ROWS = 1 << 13
_SHORT = 2048  # up to here, dot products beat the packing that a matrix product does
_FEW = 24  # up to here, Python's integers beat the fixed cost of NumPy calls


def exact_sums(x: Array, y: Array, weights: Weights | None) -> Sums | None:
    """Return the sums, or None if a value is not finite or a weight is not positive."""
    if len(x) <= _SLAB_ROWS:
        return _slab_sums(x, y, weights) if len(x) else Sums()
    runs = engine.slices(len(x), _SLAB_ROWS)
    return added(_slab_sums(x[run], y[run], weights and weights.of(run)) for run in runs)


def _slab_sums(x: Array, y: Array, weights: Weights | None) -> Sums | None:
    columns = [x, y]
    if weights is not None:
        w = weights.values
        if not w.min() > 0:
            return None
        if weights.inverse_power:
            with np.errstate(all="ignore"):
                w = weight_from(w.astype(np.float64), weights.inverse_power)
            if not w.min() > 1e-300:
                return None
        columns.append(w)
    if len(x) <= _FEW or x.dtype.hasobject or y.dtype.hasobject or columns[-1].dtype.hasobject:
        return _by_integers(columns)
    return _by_digits(columns)


def _by_integers(columns: list[Array]) -> Sums | None:
    x_values = columns[0].tolist()
    try:
        x, x_below = over_one_denominator(x_values)
        y, y_below = over_one_denominator(columns[1].tolist())
        w, w_below = over_one_denominator(columns[2].tolist()) if len(columns) > 2 else (None, 1)
    except (ValueError, OverflowError):  # NaN and infinity have no ratio
        return None
    wx, wy = (x, y) if w is None else (list(map(mul, w, x)), list(map(mul, w, y)))
    totals = (
        len(x) if w is None else sum(w),
        sum(wx),
        sum(wy),
        sum(map(mul, wx, x)),
        sum(map(mul, wx, y)),
        sum(map(mul, wy, y)),
    )
    # Bring x and y over the one denominator x_below·y_below.
    one, a, b = x_below * y_below, y_below, x_below
    moments = Moments(*map(mul, totals, (one * one, a * one, b * one, a * a, a * b, b * b)))
    epsilons = epsilon(columns[0]), epsilon(columns[1])
    return Sums(len(x), moments, one * one * w_below, min(x_values), max(x_values), *epsilons)


def _by_digits(columns: list[Array]) -> Sums | None:
    """Sum by one matrix product of [w·x, w·y] with [x, y, 1], all cut into digits."""
    n, ranges, grids = len(columns[0]), [], []
    bits = digits.widest_digit(n if len(columns) == 2 else 2 * n)
    for column in columns:
        low, high = column.item(column.argmin()), column.item(column.argmax())
        if not -math.inf < low <= high < math.inf:
            return None
        if (grid := digits.grid_for(column, low, high, bits)) is None:
            return _by_integers(columns)
        ranges.append((low, high))
        grids.append(grid)

    y_start = grids[0].digits
    right = np.empty((y_start + grids[1].digits + 1, n))
    x, y, one = slice(0, y_start), slice(y_start, -1), slice(-1, None)
    digits.cut(columns[0], grids[0], right[x])
    digits.cut(columns[1], grids[1], right[y])
    right[-1] = 1.0
    left, wy_start, total_weight = right[:-1], y_start, n
    if len(columns) > 2:
        w = np.empty((grids[2].digits, n))
        digits.cut(columns[2], grids[2], w)
        wy_start = digits.product_digits(len(w), y_start)
        left = np.zeros((wy_start + digits.product_digits(len(w), grids[1].digits), n))
        digits.multiply(w, right[x], bits, left[:wy_start])
        digits.multiply(w, right[y], bits, left[wy_start:])
        total_weight = digits.spelled([w.sum(axis=1).astype(np.int64).tolist()], bits)

    products = np.vecdot(left[:, None], right) if n <= _SHORT else left @ right.T
    table = products.astype(np.int64).tolist()
    wx, wy = table[:wy_start], table[wy_start:]
    blocks = (wx, one), (wy, one), (wx, x), (wx, y), (wy, y)
    totals = [total_weight, *[digits.spelled(rows, bits, places) for rows, places in blocks]]
    moments, denominator = digits.on_grids(totals, *[grid.exponent for grid in grids])
    return Sums(n, moments, denominator, *ranges[0], epsilon(columns[0]), epsilon(columns[1]))
