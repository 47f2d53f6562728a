"""Deming's line, for errors in both x and y with a known ratio of variances."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.sums import formulas
from bestline.sums.exact_line import Evaluator, ExactLine
from bestline.sums.points import Points
from bestline.sums.rational import rounded
from bestline.sums.sums import Sums

_ROOT_BITS = 256  # far more than a double's, since ȳ − slope·x̄ may cancel most of them


def deming_line(sums: Sums, ratio: Fraction) -> ExactLine | None:
    """Solve Sxy·b² + (ratio·Sxx − Syy)·b − ratio·Sxy = 0. None means that no slope is best."""
    m, s = sums.moments, formulas.spread(sums.moments)
    gap = s.yy - ratio * s.xx
    if s.xy == 0 and gap >= 0:
        return None
    square = gap * gap + 4 * ratio * s.xy * s.xy
    scaled_root = math.isqrt(square.numerator * square.denominator << 2 * _ROOT_BITS)
    root = Fraction(scaled_root, square.denominator << _ROOT_BITS)
    slope = (gap + root) / (2 * s.xy) if gap > 0 else 2 * ratio * s.xy / (root - gap)
    return ExactLine(Fraction(m.x, m.w), Fraction(m.y, m.w), slope)


class Jackknife(NamedTuple):
    """How the n lines that each leave out one point vary, in steps of x and y."""

    centre: Fraction
    x_step: Fraction
    y_step: Fraction
    height: float  # the variance of the height at the centre
    cross: float
    slope: float

    @property
    def slope_se(self) -> float:
        return math.sqrt(self.slope) * rounded(self.y_step, self.x_step)

    def height_se(self, x: Fraction) -> float:
        z = rounded(x - self.centre, self.x_step)
        return math.sqrt(abs(self.height + z * (2 * self.cross + z * self.slope))) * rounded(
            self.y_step
        )


@np.errstate(all="ignore")  # a line that cannot be solved leaves the errors undefined
def jackknife(line: ExactLine, sums: Sums, points: Points, ratio: Fraction) -> Jackknife:
    """Solve for each change in slope from the residuals: the slopes agree too well to subtract."""
    n, evaluator = points.size, Evaluator(line, sums, points.x, points.y)
    x, e = evaluator.read(slice(None))
    x -= rounded(line.x - evaluator.x.zero, evaluator.x.step)
    xx, xe, ee = x * x, x * e, e * e
    sxx, sxe, see = (terms.sum() - terms * (n / (n - 1)) for terms in (xx, xe, ee))
    per_step = evaluator.x.step / evaluator.y.step
    slope = line.slope * per_step
    g = 1 / (slope * slope + ratio * per_step * per_step)
    a = rounded(g) * sxe + rounded(g * slope) * sxx
    b = sxx - rounded(g) * see
    c = sxe + rounded(g * slope) * see
    turn = 2 * c / (b + np.sqrt(b * b + 4 * a * c))
    lift = (turn * x - e) / (n - 1)  # the change in height at x̄
    # Where one point holds nearly all of a sum, too little is left to find by subtracting.
    for row in np.flatnonzero((sxx < xx / 1000) | (see < ee / 1000)).tolist():
        other = deming_line(points.without(row).sums(), ratio)
        turn[row] = rounded((other.slope - line.slope) * per_step) if other else math.nan
        lift[row] = rounded(other.at(line.x) - line.y, evaluator.y.step) if other else math.nan
    lift, turn = lift - lift.mean(), turn - turn.mean()
    moments = (float(p @ q) * (n - 1) / n for p, q in ((lift, lift), (lift, turn), (turn, turn)))
    return Jackknife(line.x, evaluator.x.step, evaluator.y.step, *moments)
