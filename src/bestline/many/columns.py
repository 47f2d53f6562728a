"""`fit_columns`: a line for each of many series that share one x."""

import numpy as np

from bestline.axis import straightened
from bestline.column import Column
from bestline.many.driver import Estimates, ordinary_size
from bestline.many.series import Series, series_of
from bestline.options import options_for, takes
from bestline.rows.batch import Batch
from bestline.rows.prepare import prepare
from bestline.rows.values import Foreign
from bestline.sums import engine
from bestline.sums.accumulators import UNSOLVED, empty_accumulators
from bestline.sums.sums import Array

_MOST_COLUMNS = 2048  # so that their accumulators stay in the cache


@takes("columns")
def fit_columns(x: object, ys: object, *, data: object = None, **keywords: object) -> Foreign:
    """Fit a line to each column of `ys` against one x, and return a table with a row for each.

    >>> table = fit_columns([1, 2, 3], [[2, 9], [4, 8], [6, 7]])
    >>> table.select("column", "n", "slope").rows()
    [(0, 3, 2.0), (1, 3, -1.0)]

    `ys` is an n-by-k array, a dataframe or a mapping of columns, or with `data` a list of names.
    Each column drops its own missing rows.
    """
    series = series_of(x, ys, data, options_for("columns", keywords))
    if series.source.file:
        tallies = series.tallies(range(len(series.labels)))
        tallies[0].ledger.warn()
        kind = next((tally.kind for tally in tallies if tally.sums.n), None)
        estimates = Estimates(len(series.labels), series.source, kind)
        estimates.complete(lambda _: [tally.sums for tally in tallies])
    else:
        (batch,) = series.source.batches()
        kind = None if batch.x.missing().all() else batch.x.kind
        estimates = Estimates(len(series.labels), series.source, kind)
        if (
            engine.COLUMNS.compiles(batch.size * estimates.size)
            and (matrix := series.matrix) is not None
        ):
            _solve_quickly(series, batch, matrix, estimates)
        estimates.complete(lambda lines: [tally.sums for tally in series.tallies(lines.tolist())])
    return estimates.table([("column", series.labels)])


def _solve_quickly(series: Series, batch: Batch, matrix: Array, estimates: Estimates) -> None:
    from bestline.many.doubles import doubles_of
    from bestline.sums.kernels.column_sums import sum_columns
    from bestline.sums.kernels.solving import solve_accumulators

    source = series.source._replace(names=series.source.names._replace(extras=()))
    shared = batch._replace(y=Column(np.ones(batch.size, np.int8)), extras=())
    points = prepare(shared, source).points
    how = source.options.y_as
    if (doubles := doubles_of(points)) is None or (how and source.weighting == "sigma"):
        return  # a straightened sigma differs from column to column
    if how:  # an infinity leaves its column unsolved, for the exact path to say where and why
        given, matrix = matrix, straightened(matrix, how)
        matrix[(np.isnan(matrix) & ~np.isnan(given)) | np.isinf(given)] = np.inf
    kept, ordinary_y = points.positions(), ordinary_size(matrix)

    def solve(run: slice) -> None:
        count = run.stop - run.start
        accumulators = empty_accumulators(count)
        sum_columns(accumulators, np.require(matrix[:, run], np.float64, "A"), kept, doubles.rows)
        results = estimates.for_kernel(doubles.units, ordinary_y, run.start)
        solve_accumulators(accumulators, count, results)

    estimates.over_runs(engine.COLUMNS, solve, _MOST_COLUMNS, len(matrix))
    if source.options.missing == "error":  # the exact path says where the gap is
        estimates.status[estimates.counts < points.size] = UNSOLVED
