"""The one-screen report of a line, by any method."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from bestline.core.rational import rounded
from bestline.show.caption import Caption
from bestline.show.document import Document, Grid, Lines
from bestline.show.numbers import counted, figure, measured, p_value, percent, span
from bestline.stats.records import Interval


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
    height: Uncertainty | None  # at the caption's anchor, or at 0; None through the origin
    quality: Sequence[str]
    method: Sequence[str]
    flags: Sequence[str] = ()


def line_report(
    caption: Caption,
    account: Account,
    level: float,
    predictions: Sequence[Prediction],
    notes: Sequence[str],
) -> Document:
    assert account.slope.interval is not None
    extent = (
        f"{caption.x_name} from {caption.x_text(caption.x_min)} to {caption.x_text(caption.x_max)}"
    )
    document: Document = [
        Lines([caption.equation()], "equation"),
        Lines([caption.reading(account.slope.interval, level), *account.quality]),
        _coefficients(caption, account, level),
    ]
    if predictions:
        document += _predictions(caption, predictions, level)
    return [
        *document,
        Lines([f"{counted(caption.n, 'point')}, {extent}.", *account.method]),
        Lines(account.flags, "flag"),
        Lines(notes, "note"),
    ]


def _coefficients(caption: Caption, account: Account, level: float) -> Grid:
    per = f" per {caption.axis.per}" if caption.axis.per else ""
    rows = [(f"slope{per}", caption.slope, account.slope)]
    if account.height is not None:
        anchor = caption.anchor
        name = "intercept" if anchor is None else f"value at {caption.x_text(anchor)}"
        rows.append((name, caption.height(anchor or Fraction(0)), account.height))

    titles = ("std. error", f"{percent(level)} interval", "p")
    shown = [k for k in range(3) if account.slope[k] is not None]
    low, high = account.slope.interval or (0, 0)
    reach = caption.x_max - caption.x_min or caption.x_max
    if caption.is_exact and (high - low) * rounded(abs(reach)) <= 1000 * caption.dust:
        shown = []  # the errors would be 0, or dust
    cells = []
    for name, value, (se, interval, p) in rows:
        texts = (
            "" if se is None else figure(se, 3),
            "" if interval is None else span(*interval),
            "" if p is None else p_value(p),
        )
        sure = se if shown and se is not None and math.isfinite(se) else 0.0
        cells.append([name, measured(value, sure, 4), *(texts[k] for k in shown)])
    return Grid(["", "estimate", *(titles[k] for k in shown)], cells)


def _predictions(caption: Caption, predictions: Sequence[Prediction], level: float) -> Document:
    header = [caption.x_name, f"predicted {caption.y_name}"]
    first = predictions[0]
    sure = first.mean is not None and not (first.mean.high - first.mean.low <= 1000 * caption.dust)
    if sure:
        header.append(f"mean, {percent(level)} interval")
    if sure and first.new_point is not None:
        header.append(f"one new point, {percent(level)} interval")
    rows = []
    for x, mean, new_point in predictions:
        cells = [span(*interval) for interval in (mean, new_point) if sure and interval is not None]
        mark = "outside the data's range" if caption.is_outside(x) else ""
        rows.append([caption.x_text(x), caption.y_text(caption.height(x)), *cells, mark])
    return [Grid([*header, ""], rows)]
