"""Add the columns of a matrix to a cell each, in tiles that suit either order in memory."""

import math

from numba.core import types

from bestline.core.kernels.cell_sums import LARGEST, ROWS, add_row, is_in_range, row_at
from bestline.core.kernels.compiling import FLOAT, INTEGERS, kernel
from bestline.core.kernels.lanes import borrowed
from bestline.core.many.cells import CELL, HIGHS
from bestline.core.sums import Array

_TILE = 64


@kernel(FLOAT[::1], types.Array(FLOAT, 2, "A", readonly=True), INTEGERS, *ROWS)
def add_columns(
    cells: Array, ys: Array, kept: Array, x: Array, y: Array, x_low: Array, y_low: Array, w: Array
) -> None:
    """Pair each x with its row, in `kept`, of `ys`. A value out of range spoils only its cell."""
    (cells,), rows = borrowed((cells,)), borrowed((x, y, x_low, y_low, w))
    for first in range(0, ys.shape[1], _TILE):
        for i in range(len(kept)):
            (x_high, _, low, _), weight = row_at(rows, i)
            for column in range(max(first, 0), min(first + _TILE, ys.shape[1])):
                value, at = ys[kept[i], column], column * CELL
                if is_in_range(value, LARGEST):
                    point = (x_high, value, low, 0.0)
                    add_row(cells, at, point, weight, len(x_low) > 0, len(w) > 0)
                elif value == value:
                    cells[at + HIGHS] = math.nan
