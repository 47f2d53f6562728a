"""The statistics of a least-squares fit that follow from its sums alone."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from bestline.api.line import exact
from bestline.api.queries import Query
from bestline.api.with_errors import WithErrors
from bestline.axis import XValue
from bestline.distributions import chi_squared_tail, critical_t
from bestline.errors import DataError
from bestline.records import Interval, Significance
from bestline.rows import frames
from bestline.rows.values import column_from, listed
from bestline.sums import formulas
from bestline.sums.exact_line import ExactLine, standardizers_for
from bestline.sums.model import Model, model_of
from bestline.sums.rational import rounded, signed_root, square_root


class Statistics(WithErrors):
    """Each is exact until it is rounded, once. What is undefined is NaN."""

    __slots__ = ("_model",)
    _model: Model

    @property
    def _line(self) -> ExactLine:
        return self._model.line

    @property
    def slope(self) -> float:
        """Sxy / Sxx: the change in y for each 1 of x, or for each `per` where x is a time."""
        return rounded(*formulas.slope(self._model.spread))

    @property
    def intercept(self) -> float:
        """ȳ − slope·x̄: the height at x = 0, which for dates is 1970-01-01."""
        return rounded(*formulas.height(self._model.moments, self._model.spread, 0))

    @property
    def through_origin(self) -> bool:
        return self._model.through_origin

    @property
    def weighting(self) -> str | None:
        """One of "weights", "1/x", "1/x2" and "sigma", or None."""
        return self._origin.weighting

    @property
    def standard_errors(self) -> str:
        return self._model.errors.method

    @property
    def x_mean(self) -> XValue:
        mean = Fraction(self._sums.moments.x, self._sums.moments.w)
        return self._origin.axis.value(mean) if self.per else rounded(mean)

    @property
    def y_mean(self) -> float:
        return rounded(self._sums.moments.y, self._sums.moments.w)

    @property
    def sxx(self) -> float:
        """Σw(x − x̄)²."""
        return rounded(model_of(self._sums).sxx)

    @property
    def sxy(self) -> float:
        """Σw(x − x̄)(y − ȳ)."""
        return rounded(model_of(self._sums).sxy)

    @property
    def syy(self) -> float:
        """Σw(y − ȳ)²."""
        return rounded(model_of(self._sums).syy)

    @property
    def r(self) -> float:
        """The correlation: the square root of R², with the slope's sign."""
        spread = self._model.spread
        return signed_root(spread.xy, *formulas.r_squared(spread))

    @property
    def r_squared(self) -> float:
        """The share of y's variation that the line accounts for; uncentred through the origin."""
        return rounded(*formulas.r_squared(self._model.spread))

    @property
    def adjusted_r_squared(self) -> float:
        model = self._model
        return rounded(model.syy * model.df - model.rss * (model.df + 1), model.syy * model.df)

    @property
    def rss(self) -> float:
        """The residual sum of squares, Σw(y − fitted)²."""
        return rounded(self._model.rss)

    @property
    def df(self) -> int:
        """The residuals' degrees of freedom: n − 2, or n − 1 through the origin."""
        return self._model.df

    @property
    def residual_sd(self) -> float:
        """√(RSS / df)."""
        return square_root(self._model.rss, self.df)

    @property
    def chi_squared(self) -> float:
        """Σ(residual / sigma)², for a fit with `sigma=`."""
        return self.rss if self._model.known_sigma else math.nan

    @property
    def chi_squared_p(self) -> float:
        """The chance of a χ² this large, if the line and the sigmas are right."""
        return chi_squared_tail(self.chi_squared, self.df)

    @property
    def slope_se(self) -> float:
        return square_root(*self._model.slope_variance)

    @property
    def intercept_se(self) -> float:
        return math.nan if self.through_origin else super().intercept_se

    @property
    def slope_intercept_covariance(self) -> float:
        return math.nan if self.through_origin else self._model.covariance_with_slope(0)

    @property
    def slope_p(self) -> float:
        """The two-sided p of a true slope of 0."""
        return self.test_slope(0).p

    @property
    def intercept_p(self) -> float:
        return math.nan if self.through_origin else self._model.test_height(0).p

    def test_slope(self, value: float) -> Significance:
        """Test, two-sided, that the true slope is `value`."""
        return self._model.test_slope(exact(value, "the slope to test"))

    def rss_at(self, slope: float, intercept: float | None = None) -> float:
        """Return the RSS of another line. With no intercept, it turns about the fit's centre."""
        line = self._line._replace(slope=exact(slope, "slope"))
        if intercept is not None:
            line = line._replace(x=Fraction(0), y=exact(intercept, "intercept"))
        return rounded(line.rss(self._sums))

    def anova(self) -> Any:
        """Return the analysis of variance. Its F test is the slope's t test, squared."""
        model, test, nan = self._model, self.test_slope(0), math.nan
        explained = rounded(model.syy - model.rss)
        columns = {
            "source": ["regression", "residual", "total"],
            "df": np.array([1, self.df, self.df + 1]),
            "sum_of_squares": np.array([explained, self.rss, rounded(model.syy)]),
            "mean_square": np.array([explained, rounded(model.rss, self.df), nan]),
            "f": np.array([test.statistic * test.statistic, nan, nan]),
            "p": np.array([test.p, nan, nan]),
        }
        return frames.table(columns, self._origin.library)

    def mean_interval(self, x: Any, level: float = 0.95) -> Interval:
        """Return the interval for the true line's height at x. Several x give two arrays."""
        return self._interval(self._query(x), level, 0.0)

    def prediction_interval(
        self, x: Any, level: float = 0.95, *, weight: Any = None, sigma: Any = None
    ) -> Interval:
        """Return the interval for one new y at x.

        After a column of weights give the new point's `weight`, and after `sigma=` its `sigma`.
        """
        query = self._query(x)
        self._need_classical_errors("a prediction interval")
        return self._interval(query, level, self._new_point_sd(query.x.floats(), weight, sigma))

    @property
    def _error_df(self) -> float:
        return self._model.errors.df

    def _height_se(self, x: Fraction) -> float:
        return float(self._model.height_se(self._model.standardized(x)))

    def _interval(self, query: Query, level: float, new_point_sd: Any) -> Interval:
        model = self._model
        if query.is_one and not query.missing[0]:
            z: Any = model.standardized(query.x.at(0))
        else:
            standardizer, _ = standardizers_for(self._sums, query.x, query.x)
            stretch, shift = standardizer.standardizing(
                model.line.x, model.sxx / model.total_weight
            )
            z = standardizer.read(slice(None))[0] * stretch + shift
        with np.errstate(over="ignore", invalid="ignore"):
            half = critical_t(level, model.errors.df) * np.hypot(model.height_se(z), new_point_sd)
            ends = self._heights(query) + np.multiply.outer((-1, 1), half)
        return Interval(*(ends.ravel().tolist() if query.is_one and ends.size == 2 else ends))

    def _need_classical_errors(self, purpose: str) -> None:
        if self._model.robust is not None:
            raise DataError(
                f"{purpose} needs classical standard errors, since {self.standard_errors} ones say "
                "nothing of a new point's scatter; fit again without them"
            )

    def _knows_new_point(self, weight: Any = None, sigma: Any = None) -> bool:
        needed = {"weights": weight, "sigma": sigma}.get(self.weighting or "", True)
        return self._model.robust is None and needed is not None

    def _new_point_sd(self, x: Any, weight: Any, sigma: Any) -> Any:
        """Return the standard deviation of a new y at x."""
        weighting = self.weighting
        if weighting == "sigma":
            if weight is not None:
                raise DataError("this fit has known sigmas, so give the new point's sigma=")
            return _positive(sigma, "sigma", x)
        if sigma is not None:
            raise DataError("a new point's sigma= goes with a fit that has sigma=; give weight=")
        if weight is not None or weighting == "weights":
            return self.residual_sd / np.sqrt(_positive(weight, "weight", x))
        if weighting == "1/x":
            return self.residual_sd * np.sqrt(np.where(x > 0, x, np.nan))
        if weighting == "1/x2":
            return self.residual_sd * np.where(x != 0, np.abs(x), np.nan)
        return self.residual_sd


def _positive(given: Any, name: str, x: Any) -> Any:
    if given is None:
        raise DataError(
            f"each point of this fit has its own {name}, so a new one needs one too; "
            f"give {name}= (--new-{name} in the command)"
        )
    values = column_from(listed(given), name).scaled().floats()
    if values.size not in (1, np.size(x)) or not ((values > 0) & (values < np.inf)).all():
        raise DataError(f"give the new point's {name} as a number above 0, or one for each x")
    return values
