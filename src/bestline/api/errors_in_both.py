"""`york` and `deming`: lines for data with errors in x as well as y."""

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from bestline.api.line import exact
from bestline.api.origin import Origin, take_in
from bestline.api.with_errors import WithErrors
from bestline.distributions import chi_squared_tail
from bestline.errors import DataError
from bestline.lines.deming import deming_line, jackknife
from bestline.lines.york import york_solution
from bestline.rows.gathering import Rows
from bestline.rows.sources import source_of
from bestline.show import least_squares
from bestline.show.equation import Equation
from bestline.show.numbers import figure
from bestline.show.report import Account
from bestline.sums.exact_line import ExactLine
from bestline.sums.rational import rounded
from bestline.sums.sums import Array, Sums

if TYPE_CHECKING:
    from bestline.show.picture import Picture


def york(
    x: Any = None,
    y: Any = None,
    *,
    x_sigma: Any,
    y_sigma: Any,
    correlation: Any = 0.0,
    data: Any = None,
    missing: str = "drop",
) -> "York":
    """Fit points whose x and y both have known standard deviations.

    Each of `x_sigma`, `y_sigma` and `correlation` (of a point's two errors) is one number, one
    for each point, or with `data` the name of a column.
    """
    if x_sigma is None or y_sigma is None:
        raise DataError("York's method needs both x_sigma and y_sigma; an x_sigma may be 0")
    # A 0 is never a column's position, so it can only be the number.
    given = {"x_sigma": x_sigma, "correlation": correlation}
    extras = {name: 0.0 if type(v) is int and v == 0 else v for name, v in given.items()}
    source = source_of(x, y, data, sigma=y_sigma, extras=extras)
    return York(*_numbers_only(take_in(source, None, missing, exact=True, keep=True), "York"))


def deming(
    x: Any = None, y: Any = None, *, ratio: float = 1, data: Any = None, missing: str = "drop"
) -> "Deming":
    """Fit points with errors in both x and y. `ratio` is var(y's error) / var(x's error)."""
    if (known := exact(ratio, "ratio")) <= 0:
        raise DataError(f"ratio is {ratio}; a ratio of variances must be more than 0")
    taken = take_in(source_of(x, y, data), None, missing, exact=True, keep=True)
    return Deming(*_numbers_only(taken, "Deming"), known)


def _numbers_only(taken: tuple[Sums, Origin], method: str) -> tuple[Sums, Origin]:
    if taken[1].axis.per:
        raise DataError(f"{method}'s method needs numbers as x; turn the times into, say, days")
    return taken


class York(WithErrors):
    """The standard errors are not scaled by χ², and the intervals are normal."""

    __slots__ = ("_solution",)
    method = "york"
    _STATISTICS = ("slope_se", "intercept_se", "chi_squared", "chi_squared_p", "df")

    def __init__(self, sums: Sums, origin: Origin) -> None:
        self._sums, self._origin = sums, origin
        rows, (x_name, correlation_name) = origin.rows(), origin.names.extras
        x_sigma, correlation = (column.floats() for column in rows.extras)
        _refuse(x_sigma < 0, rows, f"{x_name!r} is negative", "a standard deviation is 0 or more")
        outside = np.abs(correlation) >= 1
        _refuse(outside, rows, f"{correlation_name!r} is out of range", "give one between -1 and 1")
        self._solution = york_solution(sums, rows.points, x_sigma, correlation)

    @property
    def _line(self) -> ExactLine:
        return self._solution.line

    @property
    def slope_se(self) -> float:
        return self._solution.slope_se

    @property
    def chi_squared(self) -> float:
        return self._solution.chi_squared

    @property
    def df(self) -> int:
        return self.n - 2

    @property
    def chi_squared_p(self) -> float:
        return chi_squared_tail(self.chi_squared, self.df)

    @property
    def _error_df(self) -> float:
        return math.inf

    def _height_se(self, x: Fraction) -> float:
        return math.hypot(
            self._solution.pivot_se, rounded(x - self._solution.pivot) * self.slope_se
        )

    def _account(self, equation: Equation, level: float) -> Account:
        method = (
            "York: known errors in x and y. Standard errors are unscaled; intervals are normal."
        )
        quality = least_squares.chi_squared(0.0 if equation.is_exact else self.chi_squared, self.df)
        return Account(*self._uncertainties(equation, level), quality, [method])

    def _picture(self, level: float) -> "Picture":
        return super()._picture(level)._replace(x_sigma=self._origin.rows().extras[0].floats())


def _refuse(bad: Array, rows: Rows, fault: str, mend: str) -> None:
    if bad.any():
        position = int(rows.points.positions()[bad.argmax()])
        raise DataError(f"{fault} at {rows.place(position)}; {mend}")


class Deming(WithErrors):
    """The standard errors are the jackknife's, with t intervals."""

    __slots__ = ("_jackknife", "_ratio", "_solution")
    method = "deming"
    _STATISTICS = ("ratio", "slope_se", "intercept_se")

    def __init__(self, sums: Sums, origin: Origin, ratio: Fraction) -> None:
        line = deming_line(sums, ratio)
        if line is None:
            raise DataError(
                "x and y are uncorrelated, so no sloping line fits better than a vertical one; "
                "use least squares"
            )
        self._sums, self._origin, self._ratio, self._solution = sums, origin, ratio, line
        self._jackknife = jackknife(line, sums, origin.rows().points, ratio)

    @property
    def _line(self) -> ExactLine:
        return self._solution

    @property
    def ratio(self) -> float:
        return float(self._ratio)

    @property
    def slope_se(self) -> float:
        return self._jackknife.slope_se

    def _shown_notes(self) -> tuple[str, ...]:
        why = "Leaving out a point leaves no line, so the standard errors are undefined."
        return super()._shown_notes() + ((why,) if math.isnan(self.slope_se) else ())

    @property
    def _error_df(self) -> float:
        return self.n - 2

    def _height_se(self, x: Fraction) -> float:
        return self._jackknife.height_se(x)

    def _account(self, equation: Equation, level: float) -> Account:
        method = (
            f"Deming: errors in x and y, variance ratio {figure(self._ratio)}, jackknife errors."
        )
        return Account(*self._uncertainties(equation, level), [], [method])
