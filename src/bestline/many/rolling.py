"""`fit_rolling`: a line for the window that ends at each row."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from bestline.errors import DataError
from bestline.ledger import Ledger
from bestline.many.driver import Estimates, LineTable, ordinary_size
from bestline.many.window_sums import exact_windows
from bestline.many.windows import Windows, is_newest_first, least_points, length_of, windows_of
from bestline.options import options_for, takes
from bestline.rows import frames
from bestline.rows.batch import Batch, Source, joined
from bestline.rows.prepare import chosen, prepare
from bestline.rows.sources import source_of
from bestline.rows.values import Foreign
from bestline.sums import engine
from bestline.sums.accumulators import BRIEF, aligned_zeros, empty_accumulators
from bestline.sums.points import Points
from bestline.sums.sums import Array, Sums

_RUN_ROWS = 1 << 16
_TILE = 64  # the windows that are summed before they are solved


@takes("rolling")
def fit_rolling(
    x: object = None,
    y: object = None,
    window: object = None,
    *,
    data: object = None,
    min_points: int | None = None,
    **keywords: object,
) -> Foreign:
    """Fit a line to the window that ends at each row, and return a table with a row for each.

    >>> fit_rolling([1, 2, 3, 4, 5], [1, 2, 3, 6, 9], 3)["slope"].to_list()
    [None, None, 1.0, 2.0, 3.0]

    `window` is a count of rows, or a duration such as "30d" or a `timedelta`, which covers
    (x − window, x]. With dates as x, windows trail in time. One with fewer than `min_points`
    usable points has a null row; the default is the whole count, or 2 for a duration.
    """
    source = source_of(x, y, data, options_for("rolling", keywords))
    batches = [chosen(batch) for batch in source.batches()]
    reduce(Ledger.plus, [batch.ledger for batch in batches], Ledger()).warn()
    batch, index = joined(batches, source.names.x), source.row_labels
    if index is not None and len(index) != batch.size:
        index = index[batch.places.numbers]
    return _estimates(batch, source, window, min_points).table(index=index)


def window_lines(source: Source, window: object, min_points: int | None) -> LineTable:
    """As `fit_rolling`, with x as the first column, for a table that leaves its input behind."""
    batches = [chosen(batch) for batch in source.batches()]
    used, ledger = 0, Ledger()
    for rows in (prepare(batch, source) for batch in batches):
        used, ledger = used + rows.points.size, ledger.plus(rows.ledger())
    batch = joined(batches, source.names.x)
    estimates, x = _estimates(batch, source, window, min_points), batch.x
    axis = estimates.axis._replace(per=estimates.axis.per and "second", zoned=x.zoned)
    table = estimates.table(
        [(source.names.x, frames.marked_utc(axis.values(x.scaled()), axis, ""))]
    )
    table = table.with_columns(table.to_series().scatter(np.flatnonzero(x.missing()), None))
    return LineTable(table, used, ledger, estimates.axis)


def _estimates(batch: Batch, source: Source, window: object, min_points: int | None) -> Estimates:
    if source.names.trials:
        raise DataError("names several columns, and a window takes one", option="y")
    length = length_of(window)
    kind = batch.x.kind if source.options.per is None or not batch.x.missing().all() else None
    estimates = Estimates(batch.size, source, kind, BRIEF, least_points(min_points, length))
    if source.options.missing == "error":
        prepare(batch, source)  # so that the first gap is named, whichever thread meets one
    if is_reversed := is_newest_first(batch, length, source.names.x):
        batch = batch.take(np.arange(batch.size)[::-1])
    windows = windows_of(batch, length, source.names.x)

    def points_of(rows: Array) -> tuple[Points, Array, Array]:
        """Return the usable points of these rows' windows, and where each starts and stops."""
        starts, stops = windows.bounds(rows)
        first, last = int(starts[0]), int(stops[-1])
        points = prepare(batch.take(slice(first, last)), source).points
        starts -= first
        stops -= first
        if points.kept is None:
            return points, starts, stops
        before = np.zeros(last - first + 1, np.int64)
        before[1:][points.kept] = 1
        np.cumsum(before, out=before)
        return points, before[starts], before[stops]

    def solve(run: slice) -> None:
        _solve_quickly(*points_of(np.arange(run.start, run.stop)), estimates, run.start)

    def exact_sums(lines: Array) -> Iterator[Sums]:
        for run in engine.slices(len(lines), _run_rows(windows, batch.size)):
            yield from exact_windows(*points_of(lines[run]))

    if engine.WINDOWS.compiles(batch.size, source.file_rows(batch.size)):
        estimates.over_runs(engine.WINDOWS, solve, _run_rows(windows, batch.size))
    estimates.complete(exact_sums, windows.covered)
    if windows.ticks is not None and batch.x.mask is not None:  # no time, so no window
        estimates.counts[batch.x.mask], estimates.statistics[:, batch.x.mask] = 0, np.nan
    if is_reversed:
        estimates.counts, estimates.statistics = (
            estimates.counts[::-1],
            estimates.statistics[:, ::-1],
        )
    return estimates


def _run_rows(windows: Windows, size: int) -> int:
    """Every run sums its first window afresh, so it should be several windows long."""
    starts, stops = windows.bounds(np.linspace(0, size - 1, 32).astype(np.int64))
    return max(_RUN_ROWS, 4 * int((stops - starts).max()))


def _solve_quickly(
    points: Points, starts: Array, stops: Array, estimates: Estimates, first: int
) -> None:
    from bestline.many.doubles import doubles_of
    from bestline.sums.kernels.window_sums import SUMS, solve_windows

    if doubles := doubles_of(points):
        behind = aligned_zeros(SUMS * int((stops - starts).max()))
        results = estimates.for_kernel(doubles.units, ordinary_size(doubles.rows[1]), first)
        solve_windows(starts, stops, empty_accumulators(_TILE), behind, doubles.rows, results)
