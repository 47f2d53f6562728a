"""`Fit`: the statistics, with all that needs the rows or needs words."""

import contextlib
import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bestline.api.origin import Origin
from bestline.api.queries import Query
from bestline.api.statistics import Statistics
from bestline.errors import DataError
from bestline.lines import checks
from bestline.lines import inverse as calibration
from bestline.lines.diagnostics import Diagnostics
from bestline.records import Check, Estimate, Limits, Significance
from bestline.rows import frames
from bestline.rows.gathering import SMALL_FILE_ROWS
from bestline.rows.values import column_from, listed
from bestline.show import least_squares
from bestline.show.checks import checks_of
from bestline.show.document import Paragraph, as_html
from bestline.show.equation import Equation
from bestline.show.notes import range_notes, undefined_notes
from bestline.show.numbers import percent, printable
from bestline.show.report import Account, Prediction
from bestline.sums.model import Model, model_of
from bestline.sums.points import Scaled
from bestline.sums.rational import rounded
from bestline.sums.sums import Sums

if TYPE_CHECKING:
    from bestline.show.picture import Picture
    from bestline.show.working.steps import Steps

# Up to this many points, reports and `to_dict` run the checks unasked.
MOST_CHECKED = SMALL_FILE_ROWS


class _Examined(NamedTuple):
    checks: tuple[Check, ...]
    durbin_watson: float


class Fit(Statistics):
    """A least-squares line. It is immutable and picklable, and `print` gives its report."""

    __slots__ = ("_examined",)

    method = "least-squares"
    _STATISTICS = (
        *("through_origin", "weighting", "standard_errors", "x_mean", "y_mean", "sxx", "sxy"),
        *("syy", "r", "r_squared", "adjusted_r_squared", "rss", "residual_sd", "df", "slope_se"),
        *("intercept_se", "slope_intercept_covariance", "slope_p", "intercept_p"),
    )

    def __init__(self, model: Model, origin: Origin) -> None:
        self._sums: Sums = model.sums
        self._model, self._origin = model, origin
        self._examined: _Examined | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """Rows that were dropped, and the reason for anything undefined or out of range."""
        return (*self._shown_notes(), *range_notes(self._sizes()))

    def points(self) -> Any:
        """Return a table of the rows used, with their residuals and their influence."""
        points = self._origin.rows().points
        columns = {"row": points.positions(), "x": self._origin.axis.values(points.x)}
        return frames.table(
            columns | Diagnostics(self._model, points).table(), self._origin.library
        )

    def checks(self) -> list[Check]:
        """Look for curvature, unequal spread, autocorrelation and an influential point."""
        return list(self._examine().checks)

    @property
    def durbin_watson(self) -> float:
        """Near 2 for independent residuals, and near 0 when each is like the one before."""
        return self._examine().durbin_watson

    def lack_of_fit(self) -> Significance:
        """Test the line against the scatter of replicates. It is NaN unless some x repeats."""
        return checks.lack_of_fit(Diagnostics(self._model, self._origin.rows().points))

    def steps(self) -> "Steps":
        """Return the working with this data's numbers, for `print` or for a notebook."""
        from bestline.show.working.steps import steps_of

        points = None
        if self.n <= MOST_CHECKED:
            with contextlib.suppress(DataError):
                points = self._origin.rows().points
        return steps_of(self._model, self._caption(), points, self.weighting)

    def inverse(
        self, y: Any, level: float = 0.95, *, weight: Any = None, sigma: Any = None
    ) -> Estimate:
        """Estimate the x of one unknown from its reading, or from a list of its replicates."""
        self._need_classical_errors("reading x from y")
        column = column_from(listed(y), "the unknown")
        count = len(column.values)
        if not count or column.kind != "number" or (column.missing() | column.infinite()).any():
            raise DataError("give the unknown as one finite reading, or a list of its replicates")
        readings = column.scaled()
        x = calibration.x_at(self._model, sum(map(readings.at, range(count))) / Fraction(count))
        sd = self._new_point_sd(np.float64(math.nan if x is None else rounded(x)), weight, sigma)
        return self._estimate(x, np.asarray(sd).item() / math.sqrt(count), level)

    def x_intercept(self, level: float = 0.95) -> Estimate:
        """Estimate the x at which the line reaches zero."""
        return self._estimate(calibration.x_at(self._model, Fraction(0)), 0.0, level)

    def detection_limits(self, alpha: float = 0.05) -> Limits:
        """Return the limits of detection and quantitation for one reading, by ICH and DIN 32645."""
        self._need_classical_errors("a detection limit")
        if self.weighting:
            raise DataError(
                "detection limits assume one scatter at every x, and a weighted fit says that it "
                "changes; fit the lowest standards without weights"
            )
        if self.per:
            raise DataError("detection limits need amounts as x, not times")
        return calibration.detection_limits(self._model, alpha)

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        self._examine_if_cheap()  # the rows may be left behind, and the report should not change
        return super().__getstate__()

    def _estimate(self, x: Fraction | None, y_se: float, level: float) -> Estimate:
        value, se, low, high = calibration.estimate(self._model, x, y_se, level)
        on_axis: Any = self._origin.axis.value if self.per else rounded
        return Estimate(on_axis(value), se, on_axis(low), on_axis(high))

    def _examine(self) -> _Examined:
        if self._examined is None:
            model, (points, _, place) = self._model, self._origin.rows()
            findings = checks.examine(Diagnostics(model, points), self.per is not None)
            found = checks_of(findings, model, self._caption(), points, place)
            self._examined = _Examined(tuple(found), findings.durbin_watson)
        return self._examined

    def _examine_if_cheap(self) -> _Examined | str:
        """Return the checks, or the reason why they were not run."""
        if self.n > MOST_CHECKED:
            return f"too large, at over {MOST_CHECKED:,} points (Fit.checks() has no limit)"
        try:
            return self._examine()
        except DataError as error:
            return str(error)

    def _shown_notes(self) -> tuple[str, ...]:
        undefined = undefined_notes(self._model, printable(self.y_name))
        return (*super()._shown_notes(), *undefined)

    def _sizes(self) -> dict[str, tuple[float, bool]]:
        model, centred = self._model, model_of(self._sums)
        scattered = bool(model.unit_variance[0])
        nonzero = {
            "slope": model.spread.xy,
            "intercept": model.line.at(0),
            "sxx": centred.sxx,
            "sxy": centred.sxy,
            "syy": centred.syy,
            "rss": model.rss,
            "slope_se": model.slope_variance[0],
            "slope_intercept_covariance": scattered and model.moments.x,
            "slope_p": scattered,
            "intercept_p": scattered,
        }
        return {name: (getattr(self, name), bool(value)) for name, value in nonzero.items()}

    def _further_results(self, level: float) -> dict[str, Any]:
        results = super()._further_results(level)
        if self._model.known_sigma:
            results |= {"chi_squared": self.chi_squared, "chi_squared_p": self.chi_squared_p}
        examined = self._examine_if_cheap()
        if isinstance(examined, str):
            return results | dict.fromkeys(_Examined._fields)
        return results | examined._asdict()

    def _prediction(self, query: Query, level: float, new_point: dict[str, float]) -> Prediction:
        mean, one = self._interval(query, level, 0.0), None
        if self._knows_new_point(**new_point):
            weight, sigma = new_point.get("weight"), new_point.get("sigma")
            one = self._interval(query, level, self._new_point_sd(query.x.floats(), weight, sigma))
        return Prediction(query.x.at(0), mean, one)

    def _account(self, equation: Equation, level: float) -> Account:
        model, (slope, height) = self._model, self._uncertainties(equation, level)
        height_p = model.test_height(equation.anchor or Fraction(0)).p
        method = least_squares.conventions(model, equation, self.weighting, self._origin.names.w)
        examined = self._examine_if_cheap()
        if isinstance(examined, str):
            method.append(f"The checks were not run: {examined}.")
        found = () if isinstance(examined, str) else examined.checks
        return Account(
            slope._replace(p=self.slope_p),
            None if model.through_origin else height._replace(p=height_p),
            least_squares.quality(model, equation),
            method,
            [check.message for check in found if check.flagged],
        )

    def _picture(self, level: float) -> "Picture":
        from bestline.show.picture import Band, line_grid

        picture = super()._picture(level)
        grid = Scaled(np.array(line_grid(picture.equation), object))
        query, bands = Query(grid, np.zeros(len(grid.values), bool), False), []
        if self.slope_se > 0 and not (picture.equation.is_exact and not self._model.known_sigma):
            bands.append(
                Band(f"{percent(level)} confidence band", *self._interval(query, level, 0.0))
            )
            if self._knows_new_point():
                ends = self._interval(query, level, self._new_point_sd(grid.floats(), None, None))
                bands.append(Band(f"{percent(level)} prediction band", *ends))
        r_squared = least_squares.r_squared_text(self._model, picture.equation)
        subtitle = ", ".join(filter(None, [r_squared, f"n = {self.n:,}"]))
        return picture._replace(subtitle=subtitle, bands=bands)

    def _appendix(self) -> str:
        quiet = as_html(
            [Paragraph([check.message for check in self.checks() if not check.flagged])]
        )
        return f"<h2>Checks with no flag</h2>{quiet}<h2>Steps</h2>{self.steps().html()}"
