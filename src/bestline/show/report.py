"""The one-screen report of a line, by any method."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from bestline.records import Interval
from bestline.show.document import Document, Paragraph, TextTable
from bestline.show.equation import Equation
from bestline.show.numbers import counted, figure, measured, p_value, percent, span
from bestline.sums.rational import rounded


class Uncertainty(NamedTuple):
    """How sure a coefficient is. None means that the method has no such figure."""

    se: float | None = None
    interval: Interval | None = None
    p: float | None = None


class Prediction(NamedTuple):
    x: Fraction
    mean: Interval | None = None
    new_point: Interval | None = None


class Account(NamedTuple):
    """What a method has to say of its line."""

    slope: Uncertainty
    height: Uncertainty | None  # at the equation's anchor, or at 0; None through the origin
    quality: Sequence[str]
    method: Sequence[str]
    flags: Sequence[str] = ()


def line_report(
    equation: Equation,
    account: Account,
    level: float,
    predictions: Sequence[Prediction],
    notes: Sequence[str],
) -> Document:
    assert account.slope.interval is not None
    first, last = equation.x_text(equation.x_min), equation.x_text(equation.x_max)
    extent = f"{equation.x_name} from {first} to {last}"
    document: Document = [
        Paragraph([equation.text()], "equation"),
        Paragraph([equation.reading(account.slope.interval, level), *account.quality]),
        _coefficients(equation, account, level),
    ]
    if predictions:
        document += _predictions(equation, predictions, level)
    return [
        *document,
        Paragraph([f"{counted(equation.n, 'point')}, {extent}.", *account.method]),
        Paragraph(account.flags, "flag"),
        Paragraph(notes, "note"),
    ]


def _coefficients(equation: Equation, account: Account, level: float) -> TextTable:
    per = f" per {equation.axis.per}" if equation.axis.per else ""
    rows = [(f"slope{per}", equation.slope, account.slope)]
    if account.height is not None:
        anchor = equation.anchor
        name = "intercept" if anchor is None else f"value at {equation.x_text(anchor)}"
        rows.append((name, equation.height(anchor or Fraction(0)), account.height))

    titles = ("std. error", f"{percent(level)} interval", "p")
    shown = [k for k in range(3) if account.slope[k] is not None]
    low, high = account.slope.interval or (0, 0)
    reach = equation.x_max - equation.x_min or equation.x_max
    if equation.is_exact and (high - low) * rounded(abs(reach)) <= 1000 * equation.noise:
        shown = []  # the errors would be 0, or noise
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


def _predictions(equation: Equation, predictions: Sequence[Prediction], level: float) -> Document:
    header = [equation.x_name, f"predicted {equation.y_name}"]
    first = predictions[0]
    sure = first.mean is not None and not (
        first.mean.high - first.mean.low <= 1000 * equation.noise
    )
    if sure:
        header.append(f"mean, {percent(level)} interval")
    if sure and first.new_point is not None:
        header.append(f"one new point, {percent(level)} interval")
    rows = []
    for x, mean, new_point in predictions:
        cells = [span(*interval) for interval in (mean, new_point) if sure and interval is not None]
        mark = "outside the data's range" if equation.is_outside(x) else ""
        rows.append([equation.x_text(x), equation.y_text(equation.height(x)), *cells, mark])
    return [TextTable([*header, ""], rows)]
