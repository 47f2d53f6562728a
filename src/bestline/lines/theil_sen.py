"""`theil_sen`: a line that resists outliers."""

import contextlib

import numpy as np

from bestline.errors import DataError
from bestline.lines.advice import check
from bestline.lines.checks import Pattern, lag_one, order_to_test
from bestline.lines.diagnostics import series_order
from bestline.lines.line import Line
from bestline.lines.pair_slopes import PairSlopes
from bestline.options import options_for, takes
from bestline.records import Check, Interval
from bestline.rows.dataset import Dataset, gather
from bestline.rows.sources import source_of
from bestline.show.least_squares import row_order
from bestline.show.numbers import counted, figure
from bestline.show.view import Description
from bestline.sums.engine import LARGE_FILE_ROWS
from bestline.sums.exact_line import ExactLine
from bestline.sums.sums import Sums


@takes("theil-sen")
def theil_sen(
    x: object = None, y: object = None, *, data: object = None, **keywords: object
) -> "TheilSen":
    """Fit the median of the slopes between all pairs of points, which outliers barely move.

    >>> theil_sen([1, 2, 3, 4, 5], [2, 4, 6, 8, 100]).equation
    'y = 2 × x'
    """
    source = source_of(x, y, data, options_for("theil-sen", keywords))
    return TheilSen(*gather(source, exact=True, keep=True))


class TheilSen(Line):
    __slots__ = ("_median", "_slopes")
    method = "theil-sen"
    _WILD = 100.0  # this line ignores outliers, so its digits must too

    def __init__(self, sums: Sums, dataset: Dataset) -> None:
        super().__init__(sums, dataset)
        self._slopes = PairSlopes(dataset.rows().points, sums)
        self._median = self._slopes.median_line()

    @property
    def _line(self) -> ExactLine:
        return self._median

    def _undefined(self) -> list[str]:
        too_few = "There are too few points to bound the slope's 95% interval."
        bounded = self._slopes.ranks_of_interval(0.95)[0] >= 0
        return super()._undefined() + [too_few] * (not bounded)

    def slope_interval(self, level: float = 0.95) -> Interval:
        """Return Sen's interval, which assumes nothing of the errors' shape."""
        return self._slopes.interval(level)

    def checks(self) -> list[Check]:
        """Look for what makes Sen's interval too narrow: autocorrelation, and ties in y."""
        points = self._dataset.rows().points
        order = order_to_test(points, series_order(points.x, self.per is not None))
        ranks = np.asarray(self.residuals).argsort().argsort().astype(float)
        runs = (
            Pattern()
            if self._equation.is_exact
            else lag_one(ranks if order is None else ranks[order])
        )
        alike = (
            f"Neighbouring residuals are alike (rank autocorrelation {figure(runs.r, 2)}, "
            f"{row_order(self._equation, order is not None)}), so Sen's interval is too narrow. "
            "Use least squares with ar1 standard errors."
        )
        sizes = np.unique(points.y.values, return_counts=True)[1]
        tied = float(sizes @ (sizes - 1)) / (self.n * (self.n - 1))
        # Tied pairs have a slope of just 0, where the interval's ends then tend to stick.
        is_stuck = tied > (0.02 if 0 in self.slope_interval() else 0.15)
        is_coarse = is_stuck and self.n >= 10 and not self._equation.is_exact
        ties = f"{tied:.0%} of the pairs are tied in {self._equation.y_name}"
        advice = (
            ", so the slope is coarse and its interval too narrow. Compare least squares."
            if is_coarse
            else "."
        )
        return [
            check("autocorrelation", runs, "autocorrelation", alike),
            Check("ties", is_coarse, ties + advice),
        ]

    def _checks_if_cheap(self) -> list[Check]:
        with contextlib.suppress(DataError):  # the rows may be gone
            return self.checks() if self.n <= LARGE_FILE_ROWS else []
        return []

    def _further_results(self, level: float) -> dict[str, object]:
        return {"checks": self._checks_if_cheap() or None}

    def _describe(self, level: float) -> Description:
        pairs = counted(self._slopes.count, "pair")
        method = f"Theil-Sen: the median slope of {pairs}, with Sen's interval."
        return Description(*self._uncertainties(level), [], [method], self._checks_if_cheap())
