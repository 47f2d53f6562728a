"""One view of any line. The report, the plot, the HTML file and the page are drawn from it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bestline.records import Check, Interval
from bestline.show.document import Document, Paragraph, TextTable
from bestline.show.equation import Equation
from bestline.show.numbers import counted, figure, measured, p_value, percent, span
from bestline.show.terminal import printable
from bestline.sums.rational import rounded

if TYPE_CHECKING:
    from bestline.show.picture import Picture
    from bestline.show.working.steps import Steps


class Uncertainty(NamedTuple):
    """How sure a coefficient is. None means that the method has no such figure."""

    se: float | None = None
    interval: Interval | None = None
    p: float | None = None


class Description(NamedTuple):
    """What a method has to say of its line."""

    slope: Uncertainty
    height: Uncertainty | None  # at the equation's anchor, or at 0; None through the origin
    quality: Sequence[str]
    method: Sequence[str]
    checks: Sequence[Check] = ()


class Prediction(NamedTuple):
    x: Fraction
    mean: Interval | None = None
    new_point: Interval | None = None


class Readout(NamedTuple):
    """A figure unrounded, and as it is shown."""

    value: float
    text: str


@dataclass
class View:
    """Each part is worked out when it is first wanted, and once."""

    equation: Equation
    level: float
    predictions: Sequence[Prediction]
    readouts: Mapping[str, Readout]
    left_out: Sequence[str]  # the notes on rows
    undefined: Sequence[str]  # and on statistics
    describe: Callable[[], Description]
    draw: Callable[[], "Picture"]
    work: Callable[[], "Steps"] | None

    @cached_property
    def description(self) -> Description:
        return self.describe()

    @cached_property
    def picture(self) -> "Picture":
        return self.draw()

    @cached_property
    def steps(self) -> "Steps | None":
        return self.work() if self.work else None

    @property
    def headline(self) -> Paragraph:
        return Paragraph([self.equation.text()], "equation")

    @property
    def meaning(self) -> Paragraph:
        interval = self.description.slope.interval
        assert interval is not None
        return Paragraph([self.equation.reading(interval, self.level), *self.description.quality])

    @property
    def method(self) -> Paragraph:
        equation = self.equation
        first, last = equation.x_text(equation.x_min), equation.x_text(equation.x_max)
        extent = f"{counted(equation.n, 'point')}, {equation.x_name} from {first} to {last}."
        return Paragraph([extent, *self.description.method])

    @property
    def flags(self) -> Paragraph:
        return Paragraph([c.message for c in self.description.checks if c.flagged], "flag")

    @property
    def passed_checks(self) -> Paragraph:
        return Paragraph([c.message for c in self.description.checks if not c.flagged])

    @property
    def notes(self) -> Paragraph:
        return Paragraph([printable(note) for note in (*self.left_out, *self.undefined)], "note")

    @property
    def report(self) -> Document:
        tables = [self.coefficients, *([self.predicted] if self.predictions else [])]
        return [self.headline, self.meaning, *tables, self.method, self.flags, self.notes]

    @property
    def coefficients(self) -> TextTable:
        equation, (slope, height) = self.equation, self.description[:2]
        per = f" per {equation.axis.per}" if equation.axis.per else ""
        rows = [(f"slope{per}", equation.slope, slope)]
        if height is not None:
            anchor = equation.anchor
            name = "intercept" if anchor is None else f"value at {equation.x_text(anchor)}"
            rows.append((name, equation.height(anchor or Fraction(0)), height))
        titles = ("std. error", f"{percent(self.level)} interval", "p")
        shown = [k for k in range(3) if slope[k] is not None]
        low, high = slope.interval or (0, 0)
        reach = equation.x_max - equation.x_min or equation.x_max
        if equation.is_exact and (high - low) * rounded(abs(reach)) <= 1000 * equation.noise:
            shown = []  # the errors would be 0, or rounding noise
        cells = []
        for name, value, (se, interval, p) in rows:
            texts = (
                "" if se is None else figure(se, 3),
                "" if interval is None else span(*interval),
                "" if p is None else p_value(p),
            )
            sure = se if shown and se is not None and math.isfinite(se) else 0.0
            cells.append([name, measured(value, sure, 4), *(texts[k] for k in shown)])
        return TextTable(["", "estimate", *(titles[k] for k in shown)], cells)

    @property
    def predicted(self) -> TextTable:
        equation, (_, mean, new_point) = self.equation, self.predictions[0]
        header = [equation.x_name, f"predicted {equation.y_name}"]
        sure = mean is not None and not (mean.high - mean.low <= 1000 * equation.noise)
        if sure:
            header.append(f"mean, {percent(self.level)} interval")
        if sure and new_point is not None:
            header.append(f"one new point, {percent(self.level)} interval")
        rows = []
        for x, *intervals in self.predictions:
            cells = [span(*interval) for interval in intervals if sure and interval is not None]
            mark = "outside the data's range" if equation.is_outside(x) else ""
            rows.append([equation.x_text(x), equation.y_text(equation.height(x)), *cells, mark])
        return TextTable([*header, ""], rows)
