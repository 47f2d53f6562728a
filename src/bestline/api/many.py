"""What the tables of many lines share: their form, their exact rows, and their columns."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from bestline.api.fitted import Fit
from bestline.api.origin import Held, Origin
from bestline.axis import NUMBERS, Kind, axis_for
from bestline.distributions import two_sided_p
from bestline.rows.batch import Names
from bestline.rows.gathering import Dropped
from bestline.rows.sources import Source
from bestline.sums import engine, formulas
from bestline.sums.accumulators import ERROR_PER_ROW
from bestline.sums.many.lines import CLOSE, MARGIN, Form, Lines
from bestline.sums.model import Model, model_of
from bestline.sums.sums import Array, Sums

# Close groups or columns are summed again exactly, unless that would take more than seconds.
_MOST_REDONE, _MOST_REDONE_ROWS = 50_000, 5_000_000
_WORTH_A_THREAD = 5_000
_NOWHERE = Origin(Names("x", "y"), NUMBERS, None, Dropped(), Held(""))


class Fitted(NamedTuple):
    """A table of lines, and what a command says about the rows behind it."""

    table: Any
    used: int
    dropped: Dropped
    kind: Kind | None


def form_of(source: Source, kind: Kind | None, per: str | None, through_origin: bool) -> Form:
    """`kind` is None if no row has an x."""
    axis = axis_for(kind or "date", per)
    return Form(bool(through_origin), source.weighting == "sigma", axis.scale)


def worth_redoing(lines: Lines) -> Array:
    close = np.flatnonzero(lines.doubts == CLOSE)
    is_quick = len(close) <= _MOST_REDONE and lines.counts[close].sum() <= _MOST_REDONE_ROWS
    return close if is_quick else close[:0]


def add_p_values(lines: Lines, form: Form) -> None:
    """Turn the t statistics that a kernel left as `slope_p` into p-values."""

    def convert(run: slice) -> None:
        t, df = lines.statistics[-1, run], lines.counts[run] - (2.0 - form.through_origin)
        t[:] = two_sided_p(t, math.inf if form.known_sigma else df)

    engine.over_slices(convert, lines.size, lines.size, _WORTH_A_THREAD)


def put_sums(
    lines: Lines, rows: Array, sums: Iterable[Sums], form: Form, exact: bool = True
) -> None:
    """Fill in these lines just as `fit` would. Sums that have been in a cell are not `exact`."""
    counts, doubts, statistics = [], [], []
    for each in sums:
        model = model_of(_on_axis(each, form), form.through_origin, form.known_sigma)
        has_line = each.n >= form.least_points and model.spread.xx > 0
        model, doubt = _judged(model) if has_line and not exact else (model, 0)
        fit = Fit(model, _NOWHERE)
        counts.append(each.n)
        doubts.append(doubt)
        statistics.append([getattr(fit, name) if has_line else math.nan for name in lines.names])
    lines.counts[rows], lines.doubts[rows] = counts, doubts
    lines.statistics[:, rows] = np.reshape(statistics, (-1, len(lines.names))).T


def _on_axis(sums: Sums, form: Form) -> Sums:
    if form.x_scale == 1:
        return sums
    return Sums(sums.n, sums.moments, sums.denominator, 0, 0).in_units(form.x_scale)


def _judged(model: Model) -> tuple[Model, int]:
    """Make a line perfect if rounding could be all of its scatter, and say if it is close."""
    s = model.spread
    rest = formulas.unexplained(s)
    error = Fraction(16 * model.sums.n * ERROR_PER_ROW) * s.xx * s.yy
    if rest < error:
        model = model._replace(spread=s._replace(yy=Fraction(s.xy * s.xy, s.xx)))
    return model, CLOSE if rest < int(MARGIN) * error else 0


def columns_of(lines: Lines, first: Iterable[tuple[str, Any]] = ()) -> dict[str, Any]:
    """Return the table's columns. One of the `first` whose name is taken gets "_key" after it."""
    results = {"n": lines.counts, **dict(zip(lines.names, lines.statistics, strict=True))}
    keys: dict[str, Any] = {}
    for name, values in first:
        while name.lower() in [taken.lower() for taken in results | keys]:  # as in a spreadsheet
            name += "_key"
        keys[name] = values
    return keys | results
