"""The working of a least-squares fit with the user's numbers, for a reader to check by hand."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from bestline.show.equation import Equation
from bestline.show.numbers import digits_for, figure
from bestline.show.working.arithmetic import Term, Value, Working, place_for, settle, value
from bestline.show.working.tables import ShownRows, WorkedColumn, WorkedTable
from bestline.show.working.writing import Step, Steps
from bestline.sums.model import Model
from bestline.sums.points import Points
from bestline.sums.rational import root

__all__ = ["Steps", "steps_of"]

_Draft: TypeAlias = tuple[str, Sequence[str | Working | WorkedTable]]

_FAR = 10_000  # standard deviations from zero, past which the shortcut from means needs a shift
_WEIGHTS = {
    "weights": "Each point counts in proportion to its weight w.",
    "1/x": "Each point counts in proportion to its weight, w = 1/x.",
    "1/x2": "Each point counts in proportion to its weight, w = 1/x².",
    "sigma": "Each point counts in proportion to its weight, w = 1/sigma².",
}


def steps_of(
    model: Model, equation: Equation, points: Points | None, weighting: str | None
) -> Steps:
    """Return the steps. Without `points`, they start from the totals."""
    sheet = _Sheet(model, equation, points, weighting)
    if model.through_origin:
        drafts = [sheet.products(), sheet.gradient()]
    else:
        drafts = [sheet.means(), sheet.products(), sheet.gradient()]
        drafts += [sheet.gradient_from_means(), sheet.intercept()]
    drafts += [sheet.residuals(), sheet.r_squared()]
    lines = [part for _, parts in drafts for part in parts if isinstance(part, Working)]
    settle(sheet.rows.lines + lines)
    return Steps(
        Step(
            title,
            [part.grid() if isinstance(part, WorkedTable) else part for part in parts if part],
        )
        for title, parts in drafts
    )


class _Sheet:
    """The quantities that the steps share, with noise set to 0, and a method for each step."""

    def __init__(
        self, model: Model, equation: Equation, points: Points | None, weighting: str | None
    ) -> None:
        self.model, self.equation, self.weighting = model, equation, weighting
        self.centred = not model.through_origin
        self.start = (equation.anchor if self.centred else None) or Fraction(0)
        self.w = w = "w" if weighting else ""
        self.count = value("Σw" if w else "n", model.total_weight)
        self.x_sd, self.y_sd = (root(s / model.total_weight) for s in (model.sxx, model.syy))
        self.x_mean = self._mean("x̄", model.line.x - self.start, self.x_sd)
        self.y_mean = self._mean("ȳ", model.line.y, self.y_sd)
        self.is_flat = model.syy == 0 or (equation.is_flat and self.centred)
        names = ("Sxx", "Sxy", "Syy") if self.centred else (f"Σ{w}x²", f"Σ{w}xy", f"Σ{w}y²")
        sums = (model.sxx, model.sxy if equation.slope else 0, 0 if self.is_flat else model.syy)
        self.sxx, self.sxy, self.syy = map(value, names, sums)
        self.m = value("m", equation.slope)
        height = equation.height(self.start)
        self.c = value("c", height, digits_for(height, equation.tolerance, 6))
        if not height:
            self.c.place = place_for(self.y_sd, 4)

        self.rows = ShownRows(points.size if points else 0)
        self.data: list[WorkedColumn] = []  # x, y, and w if there are weights
        if points:
            self.data.append(self.rows.given("x", lambda row: points.x.at(row) - self.start))
            self.data.append(self.rows.given("y", points.y.at, equation.is_flat))
            self.data += [self.rows.given("w", points.w.at)] if points.w else []

    def _meaning(self) -> str:
        equation, x = self.equation, self.equation.x_term()
        if equation.anchor is not None and not self.centred:
            is_date = equation.axis.kind == "date"
            x = f"{equation.axis.per}s since 1970-01-01" if is_date else equation.x_name
        elif x != equation.x_name:
            x = x[1:-1]
        named = [f"{a} is {b}" for a, b in (("x", x), ("y", equation.y_name)) if a != b]
        weights = _WEIGHTS.get(self.weighting or "", "")
        return f"Here {' and '.join(named)}. {weights}".strip() if named else weights

    def _summed(self, heading: str, total: Value, *factors: WorkedColumn) -> WorkedColumn:
        """Return the column of the factors' product, times w if there are weights."""

        def product(first: Term, *others: Term) -> Term:
            return first * product(*others) if others else first

        column = self.rows.worked(self.w + heading, product, *self.data[2:], *factors)
        return self.rows.totalled(column, total)

    def _total(self, symbol: str, mean: Value) -> tuple[Value, Working]:
        total = value(f"Σ{self.w}{symbol}", mean.exact * self.count.exact)
        return total, Working(mean, total / self.count)

    def _mean(self, symbol: str, exact: Fraction, scale: Fraction) -> Value:
        """The mean of 0.1, 0.2 and −0.3 is not quite 0 in doubles, but it is shown as 0."""
        epsilon = max(self.model.sums.x_epsilon, self.model.sums.y_epsilon)
        if abs(exact) <= 4 * Fraction(epsilon) * scale:
            return Value(symbol, Fraction(0), place_for(scale))
        return value(symbol, exact)

    def means(self) -> _Draft:
        x_total, x_line = self._total("x", self.x_mean)
        y_total, y_line = self._total("y", self.y_mean)
        table: str | WorkedTable = ""
        if self.data and self.w:
            x, y, w = self.data
            sums = self._summed("x", x_total, x), self._summed("y", y_total, y)
            table = WorkedTable(self.rows, [x, y, self.rows.totalled(w, self.count), *sums])
        text = "The best line passes through the mean point (x̄, ȳ)."
        return "Find the means", [self._meaning(), text, table, x_line, y_line]

    def products(self) -> _Draft:
        totals = (self.sxx, self.sxy, self.syy)
        if self.centred:
            title, intro = "Measure from the means", ""
            text = "Take each mean from its column. Square and multiply the deviations, and add."
            headings = ("(x − x̄)²", "(x − x̄)(y − ȳ)", "(y − ȳ)²")
        else:
            title, intro = "Add up the products", self._meaning()
            text = "The line must pass through (0, 0), so no means are taken away."
            headings = ("x²", "xy", "y²")
        lines = [
            Working(total, Value(f"Σ{self.w}{heading}", total.exact, total.place))
            for total, heading in zip(totals, headings, strict=True)
        ]
        if not self.data:
            return title, [intro, text, *lines]
        columns, (x, y) = list(self.data), self.data[:2]
        if self.centred:
            x_noise = Fraction(self.model.sums.x_epsilon) * abs(self.x_mean.exact)
            x_noise = min(x_noise, self.x_sd / 10**6)
            x = self.rows.worked("x − x̄", lambda x: x - self.x_mean, x, noise=x_noise)
            y = self.rows.worked("y − ȳ", lambda y: y - self.y_mean, y, noise=self.equation.noise)
            columns += [x, y]
        for heading, total, pair in zip(headings, totals, ((x, x), (x, y), (y, y)), strict=True):
            columns.append(self._summed(heading, total, *pair))
        return title, [intro, text, WorkedTable(self.rows, columns), *lines]

    def gradient(self) -> _Draft:
        text = "This is the slope that makes the sum of the squared residuals least."
        line = "" if self.centred else f"The intercept c is 0, so {self.equation.text()}."
        return "Find the gradient", [text, Working(self.m, self.sxy / self.sxx), line]

    def gradient_from_means(self) -> _Draft:
        count, x, y = self.count.exact, self.x_mean, self.y_mean
        text = "The same gradient comes from four means, with no table of deviations."
        shifted: list[Working] = []
        if abs(x.exact) > _FAR * self.x_sd or (abs(y.exact) > _FAR * self.y_sd and self.m.exact):
            a, b = _round_number_near(x.exact, self.x_sd), _round_number_near(y.exact, self.y_sd)
            text += (
                " So far from zero they would nearly cancel, so use u = x − a and v = y − b, "
                f"with a = {figure(a, 30)} and b = {figure(b, 30)}."
            )
            u, v = value("u\u0304", x.exact - a), value("v\u0304", y.exact - b)
            shifted = [Working(u, x - value("a", a, 30)), Working(v, y - value("b", b, 30))]
            x, y = u, v
        p, q = "uv" if shifted else "xy"
        mean_product = self.sxy.exact / count + x.exact * y.exact
        xy = self._mean(f"mean({p}{q})", mean_product, self.x_sd * self.y_sd)
        xx = value(f"mean({p}²)", self.sxx.exact / count + x.exact**2)
        means = self._total(p + q, xy)[1], self._total(f"{p}²", xx)[1]
        gradient = Working(self.m, (x * y - xy) / (x.squared() - xx))
        return "Check it from the means", [text, *shifted, *means, gradient]

    def intercept(self) -> _Draft:
        return "Find the y-intercept", [
            "Go back along the line from the mean point to where x is 0.",
            Working(self.c, self.y_mean - self.m * self.x_mean),
            f"So the line y = mx + c is {self.equation.text()}.",
        ]

    def residuals(self) -> _Draft:
        rss = value("RSS", 0 if self.equation.is_exact else self.model.rss, 4)
        title = "Add up the squared residuals"
        text = "A residual, e = y − ŷ, is how far a point lies above the line's height ŷ."
        remark = "With known sigmas, this sum is χ²." if self.weighting == "sigma" else ""
        if self.equation.is_exact:
            remark = "Every point is on the line."
        if not self.data:
            rss.place = rss.place if rss.exact else place_for(self.syy.exact, 4)
            shortcut = Working(rss, self.syy - self.sxy.squared() / self.sxx)
            return title, [text, shortcut, remark]

        def height(x: Term) -> Term:
            return self.m * x + self.c if self.centred else self.m * x

        x, y = self.data[:2]
        fitted = self.rows.worked("ŷ", height, x, noise=self.equation.noise)
        noise = math.inf if self.equation.is_exact else self.equation.noise
        e = self.rows.worked("e", Term.__sub__, y, fitted, noise=noise, digits=3)
        fitted.cells[0].place.unit = min(fitted.cells[0].place.unit, e.cells[0].place.unit)
        table = WorkedTable(self.rows, [*self.data, fitted, e, self._summed("e²", rss, e, e)])
        total = Working(rss, Value(f"Σ{self.w}e²", rss.exact, rss.place))
        return title, [text, table, total, remark]

    def r_squared(self) -> _Draft:
        title = "Find R²"
        if self.is_flat:
            return title, [f"y does not vary, so {self.syy.symbol} is 0 and R² is undefined."]
        share = self.sxy.exact**2 / (self.sxx.exact * self.syy.exact)
        share = Fraction(1) if self.equation.is_exact else share
        result = value("R²", share, max(4, digits_for(1, 1 - share) + 1))
        about = "" if self.centred else " about zero (so it is uncentred)"
        return title, [
            f"R² is the share of the variation in y{about} that the line accounts for.",
            Working(result, self.sxy.squared() / (self.sxx * self.syy)),
        ]


def _round_number_near(mean: Fraction, sd: Fraction) -> Fraction:
    unit = place_for(sd, 1).unit * 10
    return round(mean / unit) * unit
