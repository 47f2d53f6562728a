"""Lines of the columns of a matrix against one x."""

import numpy as np

from bestline.core.kernels.column_sums import sum_columns
from bestline.core.kernels.solving import solve_cells
from bestline.core.many.cells import empty_cells
from bestline.core.many.doubles import doubles_of
from bestline.core.many.lines import Form, Lines
from bestline.core.points import Points
from bestline.core.sums import Array

_MOST_COLUMNS = 2048  # so that their cells stay in the cache
_WORTH_A_THREAD = 100_000  # values


def solve_columns(points: Points, ys: Array, form: Form, lines: Lines) -> bool:
    """Say whether the kernels take these x and weights. `ys` has every row of the input."""
    doubles, kept = doubles_of(points), points.positions()
    if doubles is None:
        return False
    settings = form.settings(doubles.units)

    def solve(run: slice) -> None:
        count = run.stop - run.start
        cells = empty_cells(count)
        sum_columns(cells, np.require(ys[:, run], np.float64, "A"), kept, doubles.rows)
        solve_cells(cells, count, (settings, *lines.room, run.start))

    lines.over_runs(solve, _MOST_COLUMNS, _WORTH_A_THREAD // len(ys) + 1)
    return True
