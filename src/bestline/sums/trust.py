"""Whether fast sums are good enough to give every digit of a fit.

For linear functions f and g of (x, y), the kernel's Σw·f·g is within ERROR·‖f‖·‖g‖ of the truth,
where ‖f‖ adds up the norms that its blocks were summed under. Sxx, RSS and the rest are such sums.
"""

from math import hypot

from bestline.sums import formulas
from bestline.sums.formulas import Moments
from bestline.sums.rational import rounded
from bestline.sums.sums import Sums

# A block's 1,024 remainders are each under 2⁻⁵² of its norms' product, and adding them in doubles
# loses at most 2⁻⁸⁶. The factor 3 covers the weights' low parts and the adding of blocks.
ERROR = 3 * 2.0**-86
TOLERANCE = 2.0**-53


def is_trusted(sums: Sums, through_origin: bool) -> bool:
    if not sums.error_bounds:
        return True
    if through_origin and not _vouches(sums, formulas.about_origin(sums.moments), centred=False):
        return False
    return _vouches(sums, sums.moments, centred=True)


def _vouches(sums: Sums, m: Moments, centred: bool) -> bool:
    s = formulas.spread(m)
    if s.xx <= 0:
        return False
    scale = m.w * sums.denominator
    weight, x_mean, y_mean = rounded(m.w, sums.denominator), rounded(m.x, m.w), rounded(m.y, m.w)
    sxx, slope = rounded(s.xx, scale), rounded(*formulas.slope(s))
    above, below = formulas.rss(m, s)
    rss = rounded(above, below * sums.denominator)

    one = dx = dy = 0.0
    for x_pivot, y_pivot, one_norm, x_norm, y_norm in sums.error_bounds:
        one = hypot(one, one_norm)
        dx = hypot(dx, x_norm + _distance(x_pivot, x_mean) * one_norm)
        dy = hypot(dy, y_norm + _distance(y_pivot, y_mean) * one_norm)
    residual = dy + abs(slope) * dx

    # Bounds on Sxy and Syy follow from these, since they are slope·Sxx and RSS + slope²·Sxx.
    allowed = TOLERANCE / ERROR
    if not (dx * dx < allowed * sxx and residual * residual < allowed * rss):
        return False
    slope_error = dx * residual / sxx
    intercept_error = one * residual / weight + abs(x_mean) * slope_error
    intercept = rounded(*formulas.height(m, s, 0))
    return slope_error < allowed * abs(slope) and (
        not centred or intercept_error < allowed * abs(intercept)
    )


def _distance(pivot: float, mean: float) -> float:
    return abs(pivot - mean) + abs(pivot) * 2.0**-51  # both were rounded
