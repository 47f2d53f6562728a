"""`fit_columns`: a line for each of many series that share one x."""

from typing import Any

import numpy as np

from bestline.api.many import add_p_values, columns_of, form_of, put_sums, worth_redoing
from bestline.column import Column
from bestline.rows import frames
from bestline.rows.cleaning import MANY_COMPILED_FROM, points_in, seen_in
from bestline.rows.series import Series, series_of
from bestline.sums.many.lines import FULL, UNSOLVED, Lines
from bestline.sums.sums import Array


def fit_columns(
    x: Any,
    ys: Any,
    *,
    data: Any = None,
    weights: Any = None,
    sigma: Any = None,
    through_origin: bool = False,
    per: str | None = None,
    missing: str = "drop",
) -> Any:
    """Fit a line to each column of `ys` against one x, and return a table with a row for each.

    >>> table = fit_columns([1, 2, 3], [[2, 9], [4, 8], [6, 7]])
    >>> table.select("column", "n", "slope").rows()
    [(0, 3, 2.0), (1, 3, -1.0)]

    `ys` is an n-by-k array, a dataframe or a mapping of columns, or with `data` a list of names.
    Each column drops its own missing rows. The other arguments are those of `fit`.
    """
    series = series_of(x, ys, data, weights, sigma)
    lines = Lines(len(series.labels), FULL)
    lines.doubts[:] = UNSOLVED
    if (matrix := series.matrix) is not None and matrix.size >= MANY_COMPILED_FROM:
        _solve_quickly(series, matrix, lines, through_origin, per, missing)

    left = np.union1d(np.flatnonzero(lines.doubts == UNSOLVED), worth_redoing(lines))
    if len(left):
        sums, kind = series.exact_sums(left.tolist(), missing)
        put_sums(lines, left, sums, form_of(series.source, kind, per, through_origin))
    return frames.table(columns_of(lines, [("column", series.labels)]), series.source.library)


def _solve_quickly(
    series: Series, matrix: Array, lines: Lines, through_origin: bool, per: str | None, missing: str
) -> None:
    from bestline.sums.many.columns import solve_columns

    (batch,) = series.source.batches()
    batch = batch._replace(y=Column(np.zeros(batch.size)), extras=())
    points = points_in(batch)
    form = form_of(series.source, seen_in(batch, points.size, missing).kind, per, through_origin)
    if solve_columns(points, matrix, form, lines):
        add_p_values(lines, form)
        if missing == "error":  # the exact path says where the gap is
            lines.doubts[lines.counts < points.size] = UNSOLVED
