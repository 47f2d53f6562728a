"""`theil_sen`: a line that resists outliers."""

from bestline.lines.line import Line
from bestline.lines.pair_slopes import PairSlopes
from bestline.options import options_for, takes
from bestline.records import Interval
from bestline.rows.dataset import Dataset, gather
from bestline.rows.sources import source_of
from bestline.show.numbers import counted
from bestline.show.view import Description, Uncertainty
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
        return [too_few] * (not bounded)

    def slope_interval(self, level: float = 0.95) -> Interval:
        """Return Sen's interval, which assumes nothing of the errors' shape."""
        return self._slopes.interval(level)

    def _describe(self, level: float) -> Description:
        pairs = counted(self._slopes.count, "pair")
        method = f"Theil-Sen: the median slope of {pairs}, with Sen's interval."
        return Description(
            Uncertainty(None, self.slope_interval(level)), Uncertainty(), [], [method]
        )
