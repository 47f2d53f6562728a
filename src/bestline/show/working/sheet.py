"""Every number of the working, each as a formula of those before it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from bestline.show.equation import Equation
from bestline.show.numbers import digits_for
from bestline.show.working.arithmetic import (
    MOST_DIGITS,
    Operation,
    Term,
    Value,
    cleaned,
    decimal,
    place_for,
    settle,
    values_of,
)
from bestline.show.working.tables import ShownRows, WorkedColumn, given, worked
from bestline.sums.model import Model
from bestline.sums.points import Points, Scaled
from bestline.sums.rational import Exact, root

_MEAN = {"x": "x̄", "y": "ȳ", "u": "ū", "v": "v̄"}


def settled_sheet(model: Model, equation: Equation, points: Points | None, w: str) -> "Sheet":
    """Return the working with x and y as they are, or shifted if ten digits are then too few."""
    best = Sheet(model, equation, points, w, 0, 0)
    a, b = best.shifts()
    shifts: list[tuple[Exact, Exact]] = [(a, 0), (0, b), (a, b)]
    for shift in dict.fromkeys(shifts):
        if best.misses and best.centred and any(shift):
            best = min(best, Sheet(model, equation, points, w, *shift), key=lambda s: s.misses)
    return best


def _value(
    symbol: str, source: Term | Exact, scale: Exact = 0, is_zero: bool = False, digits: int = 6
) -> Value:
    number = source if isinstance(source, Term) else decimal(source)
    return values_of(symbol, [number], digits, digits + 2, decimal(scale), is_zero)[0]


def _as_written(column: Scaled, row: int) -> Fraction:
    """Read a float as the shortest decimal that gives it, so that 8.3 is 83/10."""
    return Fraction(str(column.values[row])) * column.unit


def _times(*factors: Term) -> Term:
    return reduce(Term.__mul__, factors)


class Sheet:
    """The working in u = x − a and v = y − b, which keep the names x and y if not shifted.

    `w` is the weights' letter, if there are any. What the report treats as rounding noise is 0.
    """

    def __init__(
        self, model: Model, equation: Equation, points: Points | None, w: str, a: Exact, b: Exact
    ) -> None:
        self.model, self.equation, self.w, self.a, self.b = model, equation, w, a, b
        self.centred = not model.through_origin
        self.start = (equation.anchor if self.centred else None) or Fraction(0)
        self.x = "u" if a else "x"
        self.y, self.fitted = ("v", "f") if b else ("y", "ŷ")
        self.is_flat = model.syy == 0 or (equation.is_flat and self.centred)
        self.x_sd = root(model.sxx / model.total_weight)
        self.y_sd = abs(model.line.y) if self.is_flat else root(model.syy / model.total_weight)
        self.rows = ShownRows(points.size if points else 0)
        self.data = self._data(points) if points else []  # x, y, and w if there are weights
        # The columns of each step's table, and its lines of working, by the step's name.
        self.columns: dict[str, list[WorkedColumn]] = {}
        self.lines: dict[str, list[Value]] = {}
        # Each answer, with the fit's own value and the digits to which they should agree.
        self.answers: dict[Value, tuple[Fraction, int]] = {}

        if self.centred:
            self._find_means()
        self._add_products()
        self.m = self._gradient(self.sxy / self.sxx)
        self.lines["gradient"] = [self.m]
        if self.centred:
            self._check_from_means()
            self._find_intercept()
        self._add_residuals()
        if not self.is_flat:
            self._find_r_squared()
        self.misses = settle([line for lines in self.lines.values() for line in lines])

    def shifts(self) -> tuple[Fraction, Fraction]:
        """Return round numbers near the means of x and y."""

        def near(mean: Fraction, sd: Fraction) -> Fraction:
            unit = Fraction(10) ** (decimal(3 * sd).adjusted() + 1)
            return round(mean / unit) * unit

        return near(self.model.line.x - self.start, self.x_sd), near(self.model.line.y, self.y_sd)

    def _data(self, points: Points) -> list[WorkedColumn]:
        shown, start = self.rows.shown, self.start
        # The equation's anchor is an x as it is stored, so the others must be read that way too.
        xs = [points.x.at(k) - start if start else _as_written(points.x, k) for k in shown]
        ys = [_as_written(points.y, k) for k in shown]
        data = [
            given(self.x, [decimal(x - self.a) for x in xs]),
            given(self.y, [decimal(y - self.b) for y in ys]),
        ]
        if points.w:
            data.append(given("w", [cleaned(_as_written(points.w, k)) for k in shown]))
        return data

    def _total(
        self,
        step: str,
        heading: str,
        factors: Sequence[WorkedColumn],
        whole: Fraction,
        scale: Exact = 0,
        digits: int = 6,
    ) -> Value:
        """Add a column to a step's table: w times the factors, if any. Return its sum, `whole`."""
        symbol = f"Σ{self.w}{heading}"
        if not self.data:
            return _value(symbol, whole, scale, digits=digits)
        weights = self.data[2:]
        column = worked(self.w + heading, _times, *weights, *factors) if factors else weights[0]
        column, formula = self.rows.summed(column, decimal(whole))
        total = _value(symbol, formula, scale, not whole, digits)
        self.columns.setdefault(step, []).append(column._replace(total=total))
        return total

    def _mean(
        self, name: str, symbol: str, factors: Sequence[WorkedColumn], exact: Fraction, sd: Fraction
    ) -> Value:
        """Return the mean of the factors' product. A sum that has no column is kept in full."""
        sums = self.model.sums
        is_zero = abs(exact) <= 4 * Fraction(max(sums.x_epsilon, sums.y_epsilon)) * sd
        whole, scale = (number * self.model.total_weight for number in (exact, sd))
        if self.w and len(factors) == 1:
            total = self._total("means", symbol, factors, whole, scale)
        else:
            source: Term | Exact = whole
            if self.data and not self.rows.hidden:
                rows = zip(*(column.cells for column in [*self.data[2:], *factors]), strict=True)
                source = Operation("+", [_times(*row) for row in rows])
            total = _value(f"Σ{self.w}{symbol}", source, scale, is_zero)
            total.place = place_for([total.exact], 6, MOST_DIGITS) if total.exact else total.place
        return _value(name, total / self.count, sd, is_zero)

    def _find_means(self) -> None:
        line, weight = self.model.line, self.model.total_weight
        if self.w:
            self.columns["means"] = self.data[:2]
        self.count = self._total("means", "", [], weight) if self.w else _value("n", weight)
        self.centre = line.x - self.start - self.a, line.y - self.b
        self.x_mean = self._mean(_MEAN[self.x], self.x, self.data[:1], self.centre[0], self.x_sd)
        self.y_mean = self._mean(_MEAN[self.y], self.y, self.data[1:2], self.centre[1], self.y_sd)
        self.mean_point = [
            _value(symbol, _value(letter, shift, digits=MOST_DIGITS) + mean) if shift else mean
            for symbol, letter, shift, mean in (
                ("x̄", "a", self.a, self.x_mean),
                ("ȳ", "b", self.b, self.y_mean),
            )
        ]
        self.lines["means"] = list(dict.fromkeys([self.x_mean, self.y_mean, *self.mean_point]))

    def _add_products(self) -> None:
        model, p, q = self.model, self.x, self.y
        self.columns["products"], x, y = list(self.data), self.data[:1], self.data[1:2]
        if self.centred:
            p, q = f"{p} − {_MEAN[p]}", f"{q} − {_MEAN[q]}"
            if self.data:
                size = decimal(self.y_sd)
                x = [worked(p, lambda x: x - self.x_mean, *x)]
                y = [worked(q, lambda y: y - self.y_mean, *y, scale=size, is_zero=self.is_flat)]
                self.columns["products"] += x + y
            p, q = f"({p})", f"({q})"
        sxy = model.sxy if self.equation.slope else Fraction(0)
        totals = [
            self._total("products", f"{p}²", x + x, model.sxx),
            self._total("products", p + q, x + y, sxy, self.x_sd * self.y_sd * model.total_weight),
            self._total("products", f"{q}²", y + y, Fraction(0) if self.is_flat else model.syy),
        ]
        if self.centred:
            totals = list(map(Value.called, totals, ("Sxx", "Sxy", "Syy")))
        self.sxx, self.sxy, self.syy = self.lines["products"] = totals

    def _gradient(self, formula: Term) -> Value:
        m = _value("m", formula, self.y_sd / self.x_sd, not self.equation.slope)
        self.answers[m] = self.equation.slope, 6
        return m

    def _check_from_means(self) -> None:
        p, q, (x, y), weight = self.x, self.y, self.centre, self.model.total_weight
        exact, sd = self.model.sxy / weight + x * y, self.x_sd * self.y_sd
        xy = self._mean(f"mean({p}{q})", p + q, self.data[:2], exact, sd)
        exact, sd = self.model.sxx / weight + x * x, self.x_sd**2
        xx = self._mean(f"mean({p}²)", f"{p}²", self.data[:1] * 2, exact, sd)
        again = self._gradient((self.x_mean * self.y_mean - xy) / (self.x_mean.squared() - xx))
        again.place = self.m.place
        self.lines["check"] = [xy, xx, again]

    def _find_intercept(self) -> None:
        (x, y), height = self.mean_point, self.equation.height(self.start)
        # Near 0 it is the difference of larger numbers, and six digits of it would cost too many.
        usual = min(6, digits_for(height, self.y_sd / 10**5, 3))
        digits = min(digits_for(height, self.equation.tolerance, usual), MOST_DIGITS)
        self.c = _value("c", y - self.m * x, self.y_sd, not height, digits)
        self.lines["intercept"], self.answers[self.c] = [self.c], (height, digits)

    def height(self, x: Term) -> Term:
        if self.a or self.b:  # c is far from the points, and would take too many digits
            return self.y_mean + self.m * (x - self.x_mean)
        return self.m * x + self.c if self.centred else self.m * x

    def _add_residuals(self) -> None:
        is_exact = self.equation.is_exact
        exact = Fraction(0) if is_exact else self.model.rss
        if self.data:
            x, y, size = *self.data[:2], decimal(self.y_sd)
            fitted = worked(self.fitted, self.height, x, scale=size)
            e = worked("e", Term.__sub__, y, fitted, scale=size, is_zero=is_exact)
            place = fitted.cells[0].place
            place.exponent = min(place.exponent, (y if is_exact else e).cells[0].place.exponent)
            self.columns["residuals"] = [*self.data, fitted, e]
            rss = self._total("residuals", "e²", [e, e], exact, digits=4).called("RSS")
        else:
            shortcut = self.syy - self.sxy.squared() / self.sxx
            rss = _value("RSS", shortcut, self.model.syy, is_exact, 4)
        self.lines["residuals"], self.answers[rss] = [rss], (exact, 4)

    def _find_r_squared(self) -> None:
        model = self.model
        share = Fraction(1) if self.equation.is_exact else 1 - model.rss / model.syy
        share = share if self.equation.slope else Fraction(0)
        digits = max(4, digits_for(1, 1 - share) + 1)  # so that only 1 itself is written as 1
        formula = self.sxy.squared() / (self.sxx * self.syy)
        r_squared = _value("R²", formula, digits=min(digits, MOST_DIGITS - 2))
        self.lines["r_squared"], self.answers[r_squared] = [r_squared], (share, digits)
