"""York's line, for points with known errors in both x and y (York and others, 2004)."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.errors import DataError
from bestline.sums.exact_line import ExactLine, standardizers_for
from bestline.sums.points import Points, Scaled
from bestline.sums.rational import rounded
from bestline.sums.sums import Array, Sums

_STEEPEST = 1e12  # with x and y in their own spreads, a steeper line counts as vertical
_SCAN_CELLS = 1 << 15


class YorkSolution(NamedTuple):
    line: ExactLine
    chi_squared: float
    slope_se: float
    pivot: Fraction  # the x at which the line's height and slope are uncorrelated
    pivot_se: float


class _Problem(NamedTuple):
    x: Array
    y: Array
    x_variance: Array
    y_variance: Array
    covariance: Array

    def weigh(self, b: Array) -> tuple[Array, Array, Array, Array]:
        """For a column of slopes, return weights, intercepts, residuals and adjusted x."""
        lean = b * self.x_variance - self.covariance
        w = 1 / (self.y_variance + b * (lean - self.covariance))
        residual = self.y - b * self.x
        intercept = (np.vecdot(w, residual) / w.sum(axis=1))[:, None]
        residual -= intercept
        return w, intercept, residual, self.x + w * residual * lean

    def descent(self, b: Array) -> Array:
        """Return −½·dχ²/db."""
        w, _, residual, adjusted = self.weigh(b[:, None])
        return np.asarray(np.vecdot(w * residual, adjusted))

    def chi_squared(self, b: float) -> float:
        w, _, residual, _ = self.weigh(np.array([[b]]))
        return float(np.vecdot(w * residual, residual)[0])


@np.errstate(all="ignore")  # what overflows ends as a failure to converge
def york_solution(sums: Sums, points: Points, x_sigma: Array, correlation: Array) -> YorkSolution:
    """`points.w` holds 1 / (y's sigma)²."""
    assert points.w is not None
    x_standardizer, y_standardizer = standardizers_for(sums, points.x, points.y)
    x, y = (standardizer.read(slice(None))[0] for standardizer in (x_standardizer, y_standardizer))
    sx = x_sigma / rounded(x_standardizer.step)
    y_variance = 1 / Scaled(points.w.values, points.w.unit * y_standardizer.step**2).floats()
    problem = _Problem(x, y, sx * sx, y_variance, correlation * sx * np.sqrt(y_variance))

    b = _best_slope(problem, float(np.abs(correlation).max())) if y.any() else 0.0
    if not math.isfinite(chi_squared := problem.chi_squared(b)):
        raise DataError(
            "York's method did not converge: no sloping line fits better than a vertical one; "
            "check the sigmas, or swap x and y"
        )
    w, intercept, _, adjusted = (row[0] for row in problem.weigh(np.array([[b]])))
    pivot = float(w @ adjusted / w.sum())
    per_step = y_standardizer.step / x_standardizer.step
    height = y_standardizer.zero + Fraction(intercept.item()) * y_standardizer.step
    return YorkSolution(
        ExactLine(x_standardizer.zero, height, Fraction(b) * per_step),
        chi_squared,
        rounded(per_step) / math.sqrt(w @ (adjusted - pivot) ** 2),
        x_standardizer.zero + Fraction(pivot) * x_standardizer.step,
        rounded(y_standardizer.step) / math.sqrt(w.sum()),
    )


def _best_slope(problem: _Problem, correlation: float) -> float:
    """Find every minimum of χ² and take the least: York's iteration can settle in a false one."""
    from scipy.optimize import brentq

    slopes = _slopes_to_scan(problem, correlation)
    step = max(1, _SCAN_CELLS // len(problem.x))
    descents = np.concatenate(
        [problem.descent(slopes[k : k + step]) for k in range(0, len(slopes), step)]
    )
    minima = [
        brentq(
            lambda b: problem.descent(np.array([b]))[0],
            slopes[k],
            slopes[k + 1],
            xtol=1e-20,
            rtol=1e-15,
            maxiter=500,
        )
        for k in np.flatnonzero((descents[:-1] > 0) & (descents[1:] <= 0))
    ]
    best = min(minima, key=problem.chi_squared, default=math.nan)
    beats_vertical = problem.chi_squared(best) < problem.chi_squared(_STEEPEST) * (1 - 1e-12)
    return float(best) if beats_vertical else math.nan


def _slopes_to_scan(problem: _Problem, correlation: float) -> Array:
    """A point's weight changes where |slope| is near its σy/σx, so χ² can only turn there."""
    ratios = np.sqrt(problem.y_variance / problem.x_variance)
    ratios = np.append(ratios[ratios < _STEEPEST], 1.0)
    low, high = max(ratios.min(), 1 / _STEEPEST) / 8, ratios.max() * 8
    per_doubling = min(2 / math.sqrt(1 - correlation**2), 64)  # correlation sharpens the changes
    sizes = np.geomspace(low, high, math.ceil(math.log2(high / low) * per_doubling))
    sizes = np.concatenate([sizes, high * np.array([1e2, 1e4, 1e6])])
    return np.concatenate([-sizes[::-1], [0.0], sizes])
