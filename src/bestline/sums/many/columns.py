"""Lines of the columns of a matrix against one x."""

import numpy as np

from bestline.sums.accumulators import empty_accumulators
from bestline.sums.kernels.column_sums import sum_columns
from bestline.sums.kernels.solving import solve_accumulators
from bestline.sums.many.doubles import doubles_of
from bestline.sums.many.lines import Form, Lines
from bestline.sums.points import Points
from bestline.sums.sums import Array

_MOST_COLUMNS = 2048  # so that their accumulators stay in the cache
_WORTH_A_THREAD = 100_000  # values


def solve_columns(points: Points, ys: Array, form: Form, lines: Lines) -> bool:
    """Say whether the kernels take these x and weights. `ys` has every row of the input."""
    doubles, kept = doubles_of(points), points.positions()
    if doubles is None:
        return False
    settings = form.settings(doubles.units)

    def solve(run: slice) -> None:
        count = run.stop - run.start
        accumulators = empty_accumulators(count)
        sum_columns(accumulators, np.require(ys[:, run], np.float64, "A"), kept, doubles.rows)
        solve_accumulators(accumulators, count, (settings, *lines.room, run.start))

    lines.over_runs(solve, _MOST_COLUMNS, _WORTH_A_THREAD // len(ys) + 1)
    return True
