"""Sum the columns of a matrix into a cell each, with one column in each lane."""

import math
from typing import Any

from numba.core import types

from bestline.core.formulas import Moments
from bestline.core.kernels.cell_sums import (
    LARGEST,
    ROWS,
    TIDY_EVERY,
    Rows,
    has_lows,
    is_in_range,
    row_at,
)
from bestline.core.kernels.compiling import FLOAT, INTEGERS, inner, kernel
from bestline.core.kernels.double_double import Wide, difference, plus, tidied, wide
from bestline.core.kernels.lanes import Lanes, filled, where
from bestline.core.kernels.memory import across, borrowed, store
from bestline.core.many.cells import CELL, COUNT, HIGHS, LOWS, PIVOT, WIDTH
from bestline.core.sums import Array


@inner
def _pivots(ys: Array, column: int, kept: Array, rows: Rows) -> tuple[Lanes, Lanes, Lanes]:
    """Return each column's heaviest point. Its y is NaN if the column has a value out of range."""
    x = x_low = y = heaviest = spoiled = filled(0.0)
    for i in range(len(kept)):
        (point, weight), values = row_at(rows, i), across(ys, kept[i], column)
        is_heavier = (values == values) & (heaviest < weight)
        x, x_low = where(is_heavier, point[0], x), where(is_heavier, point[2], x_low)
        y, heaviest = where(is_heavier, values, y), where(is_heavier, weight, heaviest)
        spoiled = where(is_in_range(values, LARGEST), spoiled, math.nan)
    return x, x_low, y + spoiled


@inner
def _with_point(m: Moments, w: Any, u: Any, v: Any) -> Moments:
    wu, wv = w * u, w * v
    return Moments(
        plus(m.w, w),
        plus(m.x, wu),
        plus(m.y, wv),
        plus(m.xx, wu * u),
        plus(m.xy, wu * v),
        plus(m.yy, wv * v),
    )


@inner
def _tidied(m: Moments) -> Moments:
    return Moments(tidied(m.w), tidied(m.x), tidied(m.y), tidied(m.xx), tidied(m.xy), tidied(m.yy))


@kernel(FLOAT[::1], types.Array(FLOAT, 2, "A", readonly=True), INTEGERS, ROWS)
def sum_columns(cells: Array, ys: Array, kept: Array, rows: Rows) -> None:
    """Pair each x with its row, in `kept`, of `ys`. A NaN there is a gap in that column alone."""
    (ys, kept), rows = borrowed((ys, kept)), borrowed(rows)
    for column in range(0, ys.shape[1], WIDTH):
        x_pivot, x_pivot_low, y_pivot = _pivots(ys, column, kept, rows)
        zero, count = wide(0.0), filled(0.0)
        m = Moments(zero, zero, zero, zero, zero, zero)
        for i in range(len(kept)):
            (point, weight), values = row_at(rows, i), across(ys, kept[i], column)
            is_present = values == values
            u = difference(filled(point[0]), x_pivot)
            if has_lows(rows):
                u = tidied(Wide(u.high, u.low + (point[2] - x_pivot_low)))
            v = difference(where(is_present, values, 0.0), y_pivot)
            m = _with_point(m, wide(where(is_present, weight, 0.0)), u, v)
            m = m if i & (TIDY_EVERY - 1) else _tidied(m)
            count = where(is_present, count + 1.0, count)
        at = column * CELL
        for k, total in enumerate(m):
            store(cells, at + HIGHS + k, CELL, total.high)
            store(cells, at + LOWS + k, CELL, total.low)
        for k, part in enumerate((x_pivot, y_pivot, x_pivot_low)):
            store(cells, at + PIVOT + k, CELL, part)
        store(cells, at + COUNT, CELL, count)
