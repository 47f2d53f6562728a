"""The one driver of tables of lines: kernels solve quickly, and the doubtful are redone exactly."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.axis import Axis, Kind, axis_for
from bestline.distributions import two_sided_p
from bestline.ledger import Ledger
from bestline.lines.least_squares import Fit
from bestline.rows import frames
from bestline.rows.batch import Source
from bestline.rows.dataset import Dataset, Held
from bestline.rows.values import Foreign
from bestline.sums import engine
from bestline.sums.accumulators import CLOSE, FULL, UNSOLVED, WIDTH, padded
from bestline.sums.model import model_of
from bestline.sums.rational import Exact, high_and_low, square_root
from bestline.sums.sums import Array, Sums

# Lines with 6 to 13 sure digits are redone too, unless that would take more than seconds.
_FEW_LINES, _MOST_LINES, _MOST_ROWS = 50_000, 1_000_000, 5_000_000


class LineTable(NamedTuple):
    """A table of lines, and what there is to say of the rows behind it."""

    table: Foreign
    used: int
    ledger: Ledger
    axis: Axis


class Units(NamedTuple):
    """What 1 stands for in the x, y and weights that a kernel is given."""

    x: Exact = 1
    y: Exact = 1
    w: Exact = 1


class Estimates:
    """The statistics of many lines, as columns, and how far each line can be trusted."""

    def __init__(
        self,
        size: int,
        source: Source,
        kind: Kind | None,
        names: tuple[str, ...] = FULL,
        least_points: int = 1,
    ) -> None:
        """`kind` is None if no row has an x."""
        self.size, self.names, self._source, self._least = size, names, source, least_points
        self.axis = axis_for(
            source.names.x, kind or ("date" if source.options.per else "number"), source.options.per
        )
        length = padded(size)  # kernels write whole lanes
        status = np.full(length, UNSOLVED, np.int8)
        self._buffers = np.zeros(length, np.int64), status, np.empty((len(names), length))
        self.counts, self.status, self.statistics = (a[..., :size] for a in self._buffers)

    def for_kernel(self, units: Units, ordinary_y: float, first: int = 0) -> Foreign:
        """Return what the solving kernel needs to fill in the lines from `first` on."""
        x_unit, source = Fraction(units.x * self.axis.scale), self._source
        flags = source.options.through_origin, source.weighting == "sigma", min(self._least, 2**53)
        factors = *high_and_low(units.y / x_unit), *high_and_low(units.y)
        settings = np.array([*flags, *factors, x_unit, square_root(units.w), ordinary_y], float)
        return settings, *self._buffers, first

    def over_runs(
        self, work: engine.Work, job: Callable[[slice], object], most: int, rows_each: int = 1
    ) -> None:
        """Call `job` on runs of lines that share no lanes, so that threads can fill them in."""

        def in_lanes(run: slice) -> None:
            job(slice(run.start * WIDTH, min(run.stop * WIDTH, self.size)))

        lanes = padded(self.size) // WIDTH
        work.over_slices(in_lanes, lanes, padded(most) // WIDTH, rows_each * WIDTH)

    def complete(
        self,
        exact_sums: Callable[[Array], Iterable[Sums]],
        rows_in: Callable[[Array], int] | None = None,
    ) -> None:
        """Finish the kernels' lines, and solve the rest from the exact sums of these lines."""
        if "slope_p" in self.names and (self.status != UNSOLVED).any():
            engine.MANY_GROUPS.over_slices(self._t_to_p, self.size, self.size)
        if not self.status.any():
            return
        close = np.flatnonzero(self.status == CLOSE)
        is_quick = len(close) <= max(_FEW_LINES, min(_MOST_LINES, self.size // 2))
        if is_quick and len(close):
            is_quick = (rows_in(close) if rows_in else self.counts[close].sum()) <= _MOST_ROWS
        if len(lines := np.flatnonzero(self.status >= (CLOSE if is_quick else CLOSE + 1))):
            self._put(lines, exact_sums(lines))

    def _t_to_p(self, run: slice) -> None:
        t, df = (
            self.statistics[-1, run],
            self.counts[run] - (2.0 - self._source.options.through_origin),
        )
        t[:] = two_sided_p(t, math.inf if self._source.weighting == "sigma" else df)

    def _put(self, lines: Array, sums: Iterable[Sums]) -> None:
        """Fill in these lines just as `fit` would."""
        names, weighting, options = self._source[:3]
        dataset, scale = (
            Dataset(names, self.axis, Axis(), weighting, Ledger(), Held("")),
            self.axis.scale,
        )
        for line, each in zip(lines.tolist(), sums, strict=True):
            if scale != 1:
                each = Sums(each.n, each.moments, each.denominator, 0, 0).in_units(scale)
            model = model_of(each, options.through_origin, weighting == "sigma")
            fit, has_line = Fit(model, dataset), each.n >= self._least and model.spread.xx > 0
            self.counts[line] = each.n
            self.statistics[:, line] = [getattr(fit, n) for n in self.names] if has_line else np.nan

    def table(self, first: Iterable[tuple[str, object]] = (), index: object = None) -> Foreign:
        """Return the table. One of the `first` columns whose name is taken gets "_key" after it."""
        results = {"n": self.counts, **dict(zip(self.names, self.statistics, strict=True))}
        keys: dict[str, object] = {}
        for name, values in first:
            while name.lower() in map(str.lower, results | keys):  # as a spreadsheet would see it
                name += "_key"
            keys[name] = values
        return frames.table(keys | results, self._source.library, index)


def ordinary_size(y: Array) -> float:
    """Return the size of a smallish y, against which a spike stands out."""
    sizes = np.abs(y.flat[:: (y.size // 128) | 1].astype(float))
    sizes = np.sort(sizes[sizes > 0])
    return float(sizes[len(sizes) // 4]) if len(sizes) else math.inf
