"""`theil_sen`: a line that resists outliers."""

from typing import Any

from bestline.api.line import Line
from bestline.api.origin import Origin, take_in
from bestline.lines.pair_slopes import PairSlopes
from bestline.records import Interval
from bestline.rows.sources import source_of
from bestline.show.equation import Equation
from bestline.show.numbers import counted
from bestline.show.report import Account, Uncertainty
from bestline.sums.exact_line import ExactLine
from bestline.sums.sums import Sums


def theil_sen(
    x: Any = None, y: Any = None, *, data: Any = None, per: str | None = None, missing: str = "drop"
) -> "TheilSen":
    """Fit the median of the slopes between all pairs of points, which outliers barely move.

    >>> theil_sen([1, 2, 3, 4, 5], [2, 4, 6, 8, 100]).equation
    'y = 2 × x'
    """
    return TheilSen(*take_in(source_of(x, y, data), per, missing, exact=True, keep=True))


class TheilSen(Line):
    __slots__ = ("_median", "_slopes")
    method = "theil-sen"
    _WILD = 100.0  # this line ignores outliers, so its digits must too

    def __init__(self, sums: Sums, origin: Origin) -> None:
        self._sums, self._origin = sums, origin
        self._slopes = PairSlopes(origin.rows().points, sums)
        self._median = self._slopes.median_line()

    @property
    def _line(self) -> ExactLine:
        return self._median

    def _shown_notes(self) -> tuple[str, ...]:
        too_few = "There are too few points to bound the slope's 95% interval."
        bounded = self._slopes.ranks_of_interval(0.95)[0] >= 0
        return super()._shown_notes() + (() if bounded else (too_few,))

    def slope_interval(self, level: float = 0.95) -> Interval:
        """Return Sen's interval, which assumes nothing of the errors' shape."""
        return self._slopes.interval(level)

    def _account(self, equation: Equation, level: float) -> Account:
        pairs = counted(self._slopes.count, "pair")
        method = f"Theil-Sen: the median slope of {pairs}, with Sen's interval."
        return Account(Uncertainty(None, self.slope_interval(level)), Uncertainty(), [], [method])
