"""Exact sums of any numbers, without Numba."""

import math
from operator import mul

import numpy as np

from bestline.core import digits, threads
from bestline.core.formulas import Moments
from bestline.core.rational import over_one_denominator
from bestline.core.sums import Array, Sums, Weights, added, epsilon, weight_from

_FEW = 32  # up to here, Python's integers beat the fixed cost of NumPy calls


def exact_sums(x: Array, y: Array, weights: Weights | None) -> Sums | None:
    """Return the sums, or None if a value is not finite or a weight is not positive."""
    if len(x) <= digits.MOST_ROWS:
        return _slab_sums(x, y, weights) if len(x) else Sums()
    runs = threads.slices(len(x), digits.MOST_ROWS)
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
    if len(x) <= _FEW or any(column.dtype.hasobject for column in columns):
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
    """Sum by matrix products of w·x and w·y with [x, y, 1], all cut into digits."""
    ranges = [(c[c.argmin()].item(), c[c.argmax()].item()) for c in columns]
    grids = []
    for column, (low, high) in zip(columns, ranges, strict=True):
        if not -math.inf < low <= high < math.inf:
            return None
        grid = digits.grid_for(column, low, high)
        if grid is None:
            return _by_integers(columns)
        grids.append(grid)

    n, x_end = len(columns[0]), grids[0].digits
    right = np.empty((x_end + grids[1].digits + 1, n))
    x, y, one = slice(0, x_end), slice(x_end, -1), slice(-1, None)
    digits.cut(columns[0], grids[0], right[x])
    digits.cut(columns[1], grids[1], right[y])
    right[one] = 1.0
    if len(columns) == 2:
        wx, wy, total_weight = right[x], right[y], n
    else:
        w = np.empty((grids[2].digits, n))
        digits.cut(columns[2], grids[2], w)
        wx, wy = digits.product(w, right[x]), digits.product(w, right[y])
        total_weight = digits.spelled(w.sum(axis=1).astype(np.int64).tolist())

    by_x = (wx @ right.T).astype(np.int64).tolist()
    by_y = (wy @ right[x_end:].T).astype(np.int64).tolist()
    totals = Moments(
        total_weight,
        _spelled(by_x, one),
        _spelled(by_y, one),
        _spelled(by_x, x),
        _spelled(by_x, y),
        _spelled(by_y, slice(0, -1)),
    )
    moments, denominator = digits.on_grids(totals, *[grid.exponent for grid in grids])
    return Sums(n, moments, denominator, *ranges[0], epsilon(columns[0]), epsilon(columns[1]))


def _spelled(table: list[list[int]], columns: slice) -> int:
    return digits.spelled([digits.spelled(row[columns]) for row in table])
