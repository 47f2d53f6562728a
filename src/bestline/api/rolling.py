"""`fit_rolling`: a line for the window that ends at each row."""

from fractions import Fraction
from typing import Any

import numpy as np

from bestline.api.many import Fitted, columns_of, form_of, put_sums
from bestline.axis import axis_for
from bestline.errors import DataError
from bestline.rows import frames
from bestline.rows.batch import Batch
from bestline.rows.cleaning import MANY_COMPILED_FROM, cut, points_in, seen_in
from bestline.rows.sources import Source, source_of
from bestline.rows.values import library_of
from bestline.rows.windows import Windows, length_of, whole, windows_of
from bestline.sums import engine
from bestline.sums.many.lines import BRIEF, UNSOLVED, Form, Lines
from bestline.sums.many.windows import exact_windows, solve_windows
from bestline.sums.points import Points
from bestline.sums.sums import Array

_RUN_ROWS = 1 << 16
_WORTH_A_THREAD = 20_000
# Up to this many rows, exact windows take about as long as loading Numba does.
_MOST_EXACT_ROWS = 50_000
_MOST_SPIKED_ROWS = 1_000_000


def fit_rolling(
    x: Any = None,
    y: Any = None,
    window: Any = None,
    *,
    data: Any = None,
    min_points: int | None = None,
    weights: Any = None,
    sigma: Any = None,
    through_origin: bool = False,
    per: str | None = None,
    missing: str = "drop",
) -> Any:
    """Fit a line to the window that ends at each row, and return a table with a row for each.

    >>> fit_rolling([1, 2, 3, 4, 5], [1, 2, 3, 6, 9], 3)["slope"].to_list()
    [None, None, 1.0, 2.0, 3.0]

    `window` is a count of rows, or a duration such as "30d" or a `timedelta`. A duration covers
    (x − window, x], and needs x in order. A window with fewer than `min_points` usable points has
    a null row; the default is the whole count, or 2 for a duration. The other arguments are those
    of `fit`.
    """
    source = source_of(x, y, data, weights, sigma)
    _, lines = _lines(source, window, min_points, through_origin, per, missing)
    indexed = (each for each in (data, x, y) if library_of(each) == "pandas")
    index = next((each.index for each in indexed if hasattr(each, "index")), None)
    return frames.table(columns_of(lines), source.library, index)


def fit_windows(source: Source, window: Any, **options: Any) -> Fitted:
    """As `fit_rolling`, with x as the first column, for a table that leaves its input behind."""
    batch, lines = _lines(source, window, **options)
    x, used = batch.x, points_in(batch).size
    values = axis_for(x.kind, "second" if x.kind != "number" else None).values(x.scaled())
    table = frames.table(columns_of(lines, [(source.names.x, values)]), "")
    table = table.with_columns(table.to_series().scatter(np.flatnonzero(x.missing()), None))
    return Fitted(table, used, seen_in(batch, used, "drop").dropped, x.kind)


def _lines(
    source: Source,
    window: Any,
    min_points: int | None,
    through_origin: bool,
    per: str | None,
    missing: str,
) -> tuple[Batch, Lines]:
    length = length_of(window)
    least = least_points(min_points, length)
    batch = whole(source)
    kind = batch.x.kind if per is None or not batch.x.missing().all() else None
    form = form_of(source, kind, per, through_origin)._replace(least_points=min(least, 2**53))
    if missing != "drop":
        seen_in(batch, 0, missing)
    windows, lines = windows_of(batch, length), Lines(batch.size, BRIEF)

    if batch.size < (_MOST_EXACT_ROWS if source.file else MANY_COMPILED_FROM):
        lines.doubts[:] = UNSOLVED
    else:
        _solve_quickly(batch, windows, form, lines)
    _solve_exactly(batch, windows, form, lines)
    if windows.ticks is not None and batch.x.mask is not None:  # no time, so no window
        lines.counts[batch.x.mask], lines.statistics[:, batch.x.mask] = 0, np.nan
    return batch, lines


def least_points(min_points: Any, length: int | Fraction) -> int:
    if min_points is None:
        return length if isinstance(length, int) else 2
    if not isinstance(min_points, int | np.integer) or min_points < 1:
        raise DataError(f"min_points is {min_points!r}; give a whole number, 1 or more")
    if isinstance(length, int) and min_points > length:
        raise DataError(f"min_points is {min_points}, but a window holds only {length} rows")
    return int(min_points)


def _points_of(batch: Batch, windows: Windows, rows: Array) -> tuple[Points, Array, Array]:
    """Return the usable points of these rows' windows, and where each starts and stops in them."""
    starts, stops = windows.bounds(rows)
    first, last = int(starts[0]), int(stops[-1])
    points = points_in(cut(batch, slice(first, last)))
    starts -= first
    stops -= first
    if points.kept is None:
        return points, starts, stops
    before = np.zeros(last - first + 1, np.int64)
    before[1:][points.kept] = 1
    np.cumsum(before, out=before)
    return points, before[starts], before[stops]


def _run_rows(windows: Windows, size: int) -> int:
    """Every run sums its first window afresh, so it should be several windows long."""
    starts, stops = windows.bounds(np.linspace(0, size - 1, 32).astype(np.int64))
    return max(_RUN_ROWS, 4 * int((stops - starts).max()))


def _solve_quickly(batch: Batch, windows: Windows, form: Form, lines: Lines) -> None:
    def solve(run: slice) -> None:
        solve_windows(*_points_of(batch, windows, np.arange(run.start, run.stop)), form, lines, run)

    lines.over_runs(solve, _run_rows(windows, batch.size), _WORTH_A_THREAD)


def _solve_exactly(batch: Batch, windows: Windows, form: Form, lines: Lines) -> None:
    """Solve what the kernel could not, and the close lines too if their windows cover few rows."""
    if not lines.doubts.any():
        return
    rows = np.flatnonzero(lines.doubts)
    # Where most windows are close, the data is a line. Where few are, spikes hide real scatter.
    most = _MOST_EXACT_ROWS if 2 * len(rows) > batch.size else _MOST_SPIKED_ROWS
    if len(rows) > most or _covered(*windows.bounds(rows)) > 2 * most:
        rows = np.flatnonzero(lines.doubts == UNSOLVED)
    for run in engine.slices(len(rows), _run_rows(windows, batch.size)):
        put_sums(lines, rows[run], exact_windows(*_points_of(batch, windows, rows[run])), form)


def _covered(starts: Array, stops: Array) -> int:
    return int(np.minimum(stops - starts, np.diff(stops, prepend=0)).sum())
