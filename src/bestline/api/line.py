"""What every fitted line can do, whatever the method: predict, report, plot and be saved."""

import contextlib
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from bestline.api.origin import Held, Origin
from bestline.api.plain import plain
from bestline.api.queries import Query, query_of
from bestline.axis import XValue
from bestline.errors import DataError
from bestline.records import Interval
from bestline.rows.gathering import SMALL_FILE_ROWS, Rows
from bestline.rows.values import listed
from bestline.show.document import Document, as_text
from bestline.show.equation import Equation
from bestline.show.notes import dropped_note
from bestline.show.report import Account, Prediction, line_report
from bestline.sums.exact_line import Evaluator, ExactLine
from bestline.sums.points import COMPILED_FROM
from bestline.sums.rational import rounded
from bestline.sums.sums import Sums

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bestline.show.picture import Picture

_LEFT_OUT = f"a pickled fit of {COMPILED_FROM:,} points or more has no rows; fit the data again"


class Line(ABC):
    """A fitted straight line. It is immutable, and read by name."""

    __slots__ = ("_origin", "_sums")
    _origin: Origin
    _sums: Sums

    method: ClassVar[str]
    _STATISTICS: ClassVar[tuple[str, ...]] = ()  # the further attributes in `to_dict`

    _WILD: ClassVar[float] = 1e6  # a y this many times a small one does not set the scale of noise

    @property
    @abstractmethod
    def _line(self) -> ExactLine: ...

    @abstractmethod
    def slope_interval(self, level: float = 0.95) -> Interval: ...

    @abstractmethod
    def _account(self, equation: Equation, level: float) -> Account: ...

    @property
    def slope(self) -> float:
        """The change in y for each 1 of x, or for each `per` where x is a time."""
        return rounded(self._line.slope)

    @property
    def intercept(self) -> float:
        """The line's height at x = 0, which for dates is 1970-01-01."""
        return rounded(self._line.at(0))

    @property
    def n(self) -> int:
        return self._sums.n

    @property
    def dropped(self) -> int:
        """How many rows were left out for a missing value."""
        return self._origin.dropped.rows

    @property
    def dropped_at(self) -> tuple[str, ...]:
        """Where the first few dropped rows are, such as "line 12" or "position 3"."""
        return self._origin.dropped.places

    @property
    def x_name(self) -> str:
        return self._origin.names.x

    @property
    def y_name(self) -> str:
        return self._origin.names.y

    @property
    def per(self) -> str | None:
        """The unit of time that the slope is per, if x is a time."""
        return self._origin.axis.per

    @property
    def x_range(self) -> tuple[XValue, XValue]:
        value = self._origin.axis.value
        return value(self._sums.x_min), value(self._sums.x_max)

    @property
    def equation(self) -> str:
        """The line in the columns' own names, with enough digits to reuse."""
        return self._caption().text()

    @property
    def reading(self) -> str:
        """How the file was read, in one line. It is empty if the data was not a file."""
        return self._origin.reading

    @property
    def notes(self) -> tuple[str, ...]:
        """Rows that were dropped, and the reason for anything undefined or out of range."""
        return self._shown_notes()

    def predict(self, x: Any) -> Any:
        """Return the line's height at x: a float for one x, and an array for several."""
        return self._heights(self._query(x))

    def report(self, level: float = 0.95, predict: Iterable[Any] = (), **new_point: float) -> str:
        """Return the report that `print` shows, with a row for each x in `predict`."""
        return as_text(self._document(level, predict, new_point))

    def to_dict(
        self, level: float = 0.95, predict: Iterable[Any] = (), **new_point: float
    ) -> dict[str, Any]:
        """Return the results ready for JSON: None for NaN and infinity, and ISO text for times."""
        names = (
            "method",
            "x_name",
            "y_name",
            "n",
            "dropped",
            "x_range",
            "per",
            "slope",
            "intercept",
        )
        results = {name: getattr(self, name) for name in (*names, *self._STATISTICS)}
        results |= {"level": level, "slope_interval": self.slope_interval(level)}
        results |= self._further_results(level)
        if predictions := self._predictions(predict, level, new_point):
            equation = self._caption()
            results["predictions"] = [
                {
                    "x": self._origin.axis.value(x),
                    "y": rounded(self._line.at(x)),
                    "mean_interval": mean,
                    "prediction_interval": one,
                    "outside_range": equation.is_outside(x),
                }
                for x, mean, one in predictions
            ]
        return {name: plain(value) for name, value in (results | {"notes": self.notes}).items()}

    def plot(self, ax: "Axes | None" = None, level: float = 0.95) -> "Axes":
        """Draw the points and the line on `ax`, or on a new figure with a panel of residuals."""
        from bestline.show import plot

        picture = self._picture(level)
        if ax is not None:
            return plot.draw_line(picture, ax)
        import matplotlib.pyplot as plt

        return plot.draw_figure(picture, plt.figure(**plot.FIGURE))

    def to_image(self, kind: str = "png", level: float = 0.95) -> bytes:
        """Return the figure of `plot` as the bytes of a "png", "svg" or "pdf" file."""
        if kind not in ("png", "svg", "pdf"):
            raise DataError(f"kind is {kind!r}; choose png, svg or pdf")
        from bestline.show.plot import rendered

        return rendered(self._picture(level), kind)

    def to_html(self, level: float = 0.95, predict: Iterable[Any] = (), **new_point: float) -> str:
        """Return one self-contained page with the report, the plot and any checks and steps."""
        from bestline.show.html import page

        document = self._document(level, predict, new_point)
        return page(self._caption(), document, self.to_image("svg", level), self._appendix())

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.equation}, n = {self.n}>"

    def _repr_html_(self) -> str:
        from bestline.show.html import notebook_view

        return notebook_view(self._document(0.95, (), {}))

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        slots = [name for cls in type(self).__mro__ for name in getattr(cls, "__slots__", ())]
        state = {name: getattr(self, name) for name in slots}
        held = Held(_LEFT_OUT)
        if self.n < COMPILED_FROM:
            with contextlib.suppress(DataError):
                rows = self._origin.stored_rows()
                held = Held(Rows(rows.points, rows.extras))
        return None, state | {"_origin": self._origin._replace(stored_rows=held)}

    def _caption(self) -> Equation:
        parts = self._line, self._sums, self._origin.axis, self.x_name, self.y_name
        equation = Equation(*parts)
        if equation.hides_noise and self.n <= SMALL_FILE_ROWS:
            with contextlib.suppress(
                DataError
            ):  # beside a 9.9e37, real values would pass for noise
                sizes = np.abs(self._origin.rows().points.y.floats())
                typical = float(np.quantile(sizes[sizes > 0], 0.25)) if sizes.any() else 0.0
                return Equation(*parts, y_ceiling=typical * self._WILD)
        return equation

    def _query(self, x: Any) -> Query:
        return query_of(x, self._origin.axis, self.x_name)

    def _heights(self, query: Query) -> Any:
        if query.is_one:
            return math.nan if query.missing[0] else rounded(self._line.at(query.x.at(0)))
        heights = Evaluator(self._line, self._sums, query.x).heights()
        heights[query.missing] = np.nan
        return heights

    def _predictions(
        self, xs: Iterable[Any], level: float, new_point: dict[str, float]
    ) -> list[Prediction]:
        if unknown := new_point.keys() - {"weight", "sigma"}:
            raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
        queries = [self._query(x) for x in listed(xs)]
        if any(query.missing.any() or not query.is_one for query in queries):
            raise DataError("give one number or date for each prediction")
        return [self._prediction(query, level, new_point) for query in queries]

    def _prediction(self, query: Query, level: float, new_point: dict[str, float]) -> Prediction:
        return Prediction(query.x.at(0))

    def _shown_notes(self) -> tuple[str, ...]:
        return tuple(dropped_note(*self._origin.dropped))

    def _further_results(self, level: float) -> dict[str, Any]:
        return {}

    def _appendix(self) -> str:
        """Return HTML to follow the plot in `to_html`."""
        return ""

    def _document(self, level: float, xs: Iterable[Any], new_point: dict[str, float]) -> Document:
        equation, predictions = self._caption(), self._predictions(xs, level, new_point)
        return line_report(
            equation, self._account(equation, level), level, predictions, self._shown_notes()
        )

    def _picture(self, level: float) -> "Picture":
        from bestline.show.picture import picture_of

        points = self._origin.rows().points
        picture = picture_of(
            self._caption(), self._sums, points, f"{self.method.title()}, n = {self.n:,}"
        )
        if self._origin.weighting == "sigma" and points.w is not None:
            picture = picture._replace(y_sigma=points.w.floats() ** -0.5)
        return picture


def exact(value: Any, name: str) -> Fraction:
    """Return a number that the caller gave as a parameter."""
    try:
        return Fraction(value.item() if isinstance(value, np.generic) else value)
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"{name} is {value!r}; give one finite number") from None
