"""What follows once a method gives standard errors: the coefficients' intervals."""

from abc import abstractmethod
from fractions import Fraction
from typing import Any

from bestline.api.line import Line
from bestline.distributions import t_interval
from bestline.records import Interval
from bestline.show.equation import Equation
from bestline.show.report import Uncertainty
from bestline.sums.rational import rounded


class WithErrors(Line):
    """A line whose coefficients have standard errors."""

    __slots__ = ()

    @property
    @abstractmethod
    def slope_se(self) -> float: ...

    @property
    @abstractmethod
    def _error_df(self) -> float: ...

    @abstractmethod
    def _height_se(self, x: Fraction) -> float: ...

    @property
    def intercept_se(self) -> float:
        return self._height_se(Fraction(0))

    def slope_interval(self, level: float = 0.95) -> Interval:
        return t_interval(self.slope, self.slope_se, self._error_df, level)

    def intercept_interval(self, level: float = 0.95) -> Interval:
        return t_interval(self.intercept, self.intercept_se, self._error_df, level)

    def _further_results(self, level: float) -> dict[str, Any]:
        return {"intercept_interval": self.intercept_interval(level)}

    def _uncertainties(self, equation: Equation, level: float) -> tuple[Uncertainty, Uncertainty]:
        x = equation.anchor or Fraction(0)
        se = self._height_se(x)
        height = Uncertainty(se, t_interval(rounded(self._line.at(x)), se, self._error_df, level))
        return Uncertainty(self.slope_se, self.slope_interval(level)), height
