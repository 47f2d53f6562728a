"""Tests of whether a straight line with even, independent scatter suits the data."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.distributions import beta_below, f_test, t_test
from bestline.lines import robust
from bestline.lines.diagnostics import Diagnostics, Residuals
from bestline.records import Significance
from bestline.sums.exact_line import by_runs
from bestline.sums.model import Model
from bestline.sums.points import Scaled
from bestline.sums.sums import Array

FALSE_ALARMS = 0.01
_FEWEST_DF = 4  # with fewer, a pattern in the residuals cannot be told from chance
_ALL_BUT_DECIDES = 0.98  # a leverage at which the other points no longer hold the line
_NOTICEABLE = 0.02  # the Cook's distance of a point that moves the line by 0.2 standard errors
_ROUNDING = 1e-20  # a share of a unit vector's square that only rounding leaves


class Pattern(NamedTuple):
    """A pattern's p (NaN if it cannot be tested), and which way it goes."""

    p: float = math.nan
    rising: bool = False

    @property
    def flagged(self) -> bool:
        return self.p < FALSE_ALARMS


class InfluentialPoint(NamedTuple):
    """The most influential row, and the model without it (None if the others have no line)."""

    row: int
    is_outlier: bool
    without: Model | None


class Findings(NamedTuple):
    curvature: Pattern
    spread: Pattern
    autocorrelation: Pattern
    durbin_watson: float
    with_ar1: Model
    influential: InfluentialPoint | None


def examine(diagnostics: Diagnostics) -> Findings:
    model, residuals = diagnostics.model, diagnostics.residuals()
    order = diagnostics.order
    curvature, uncurved = _curvature(model, residuals)
    # A bend also looks like unequal spread and like runs, so take it out before seeking those.
    rest = uncurved if curvature.flagged else residuals
    ar1 = robust.ar1(model, residuals.take(order))._replace(in_x_order=order is not None)
    return Findings(
        curvature,
        _spread(model, rest),
        _autocorrelation(model, rest.take(order)),
        durbin_watson(residuals.take(order).e),
        model._replace(robust=ar1, known_sigma=False),
        _influential(diagnostics, residuals),
    )


def _correlation_test(r: float, df: int) -> Pattern:
    t = r * math.sqrt(df / max(1 - r * r, _ROUNDING))
    return Pattern(t_test(t, df).p, r > 0)


def _curvature(model: Model, residuals: Residuals) -> tuple[Pattern, Residuals]:
    """Test an x² term, and return the residuals without it."""
    e, across, _, root_w = residuals
    if model.df < 2 or not e.any():
        return Pattern(), residuals
    bend = across * across / root_w
    size = float(bend @ bend)
    for direction in (residuals.level(model), across) * 2:  # twice, as once leaves rounding
        bend = bend - np.multiply(bend, direction).sum() * direction
    if not (left := float(bend @ bend)) > _ROUNDING * size:
        return Pattern(), residuals  # x takes only two values
    bend /= math.sqrt(left)
    r = float(e @ bend)
    rest = e - r * bend
    share = float(rest @ rest)
    rest = rest / math.sqrt(share) if share > _ROUNDING else np.zeros_like(rest)
    return _correlation_test(r, model.df - 1), residuals._replace(e=rest)


def _spread(model: Model, residuals: Residuals) -> Pattern:
    """Test whether the size of the residuals changes with x (Glejser)."""
    e, across, one_minus_h, root_w = residuals
    usable = one_minus_h > 0
    size, x = np.abs(e[usable]) / np.sqrt(one_minus_h[usable]), (across / root_w)[usable]
    if model.df < _FEWEST_DF or x.min() == x.max():
        return Pattern()
    if model.through_origin:
        x = np.abs(x)
    size, x = size - size.mean(), x - x.mean()
    scale = float(size @ size) * float(x @ x)
    if not scale > _ROUNDING:
        return Pattern()
    return _correlation_test(float(size @ x) / math.sqrt(scale), model.df)


def durbin_watson(e: Array) -> float:
    steps = np.diff(e)
    return float(steps @ steps) / float(e @ e) if e.any() else math.nan


def _autocorrelation(model: Model, residuals: Residuals) -> Pattern:
    """Test for runs, by Durbin and Watson's beta law with the exact mean and variance for this x.

    Only runs are sought: it is they that make intervals too narrow.
    """
    n, df = model.sums.n, model.df
    if df < _FEWEST_DF or not residuals.e.any():
        return Pattern()
    steps = np.diff(np.broadcast_arrays(residuals.level(model), residuals.across))
    bends = np.diff(steps, prepend=0, append=0)
    gram = np.array([[a @ b for b in steps] for a in steps])
    first = 2 * (n - 1) - float(np.trace(gram))
    second = 6 * n - 8 - 2 * float(np.vdot(bends, bends)) + float(np.vdot(gram, gram))
    mean = first / df
    variance = 2 * (second - first * mean) / (df * (df + 2))
    return Pattern(beta_below(durbin_watson(residuals.e) / 4, mean / 4, variance / 16), True)


def _influential(diagnostics: Diagnostics, residuals: Residuals) -> InfluentialPoint | None:
    model = diagnostics.model
    if model.df == 0:
        return None
    leverage, studentized, cooks = by_runs(
        lambda rows: diagnostics.influence(residuals.take(rows), rows.start), model.sums.n, 3
    )
    # Each point gets a share of the false alarms, in proportion to leverage (weighted Bonferroni).
    allowed = FALSE_ALARMS * leverage / (model.sums.n - model.df)
    candidates = np.flatnonzero((cooks > _NOTICEABLE) & (np.abs(studentized) > 2))
    outliers = [
        row
        for row in candidates.tolist()
        if t_test(studentized[row], model.df - 1).p < allowed[row]
    ]
    row = int(leverage.argmax())
    if residuals.one_minus_h[row] == 0:
        return InfluentialPoint(row, False, None)
    if outliers:
        worst, (x, y, *_) = max(outliers, key=lambda row: cooks[row]), diagnostics.points
        rest = diagnostics.left_out(worst).line
        # In rounded data the rest can lie on a line by luck, which makes any miss look huge.
        if rest and abs(y.at(worst) - rest.line.at(x.at(worst))) > 2.5 * _recording_step(y):
            return InfluentialPoint(worst, True, rest)
    if leverage[row] > _ALL_BUT_DECIDES and model.df >= _FEWEST_DF:
        rest, flat = diagnostics.left_out(row).line, Fraction(0)
        if rest and model.test_slope(flat).p < 0.05 and not rest.test_slope(flat).p < 0.05:
            return InfluentialPoint(row, False, rest)
    return None


def _recording_step(y: Scaled) -> float:
    """Return the last decimal place that the values use, or 0 if they use many."""
    values = y.take(slice(1000)).floats()
    with np.errstate(all="ignore"):
        return next((10.0**-k for k in range(13) if (values.round(k) == values).all()), 0.0)


def lack_of_fit(diagnostics: Diagnostics) -> Significance:
    """Compare the line's misses of each x's mean y with the scatter of replicates about theirs."""
    model, points, residuals = diagnostics.model, diagnostics.points, diagnostics.residuals()
    _, first, group = np.unique(points.x.values, return_index=True, return_inverse=True)
    pure_df = points.size - len(first)
    lack_df = model.df - pure_df
    if pure_df < 1 or lack_df < 1:
        return Significance(math.nan, (max(lack_df, 0), pure_df), math.nan)
    root_w = np.broadcast_to(residuals.root_w, group.shape)
    w, residual = root_w * root_w, residuals.e / root_w
    # Measuring from each group's first row makes identical replicates differ by exactly zero.
    same = points.y.values == points.y.values[first][group]
    within = np.where(same, 0.0, residual - residual[first][group])
    group_weight = np.bincount(group, w)
    means = np.bincount(group, w * within) / group_weight
    pure = w @ (within - means[group]) ** 2
    lack = group_weight @ (means + residual[first]) ** 2
    with np.errstate(all="ignore"):
        return f_test(float((lack / lack_df) / (pure / pure_df)), lack_df, pure_df)
