"""The textbook line in exact arithmetic, and inputs on which floating point goes wrong.

This shares no code with bestline. The digits benchmark uses it too.
"""

import math
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest

X, Y = [0, 1, 2, 3, 4], [1, 3, 2, 5, 4]  # slope 4/5, intercept 7/5, slope SE √3/5, R² 16/25


def close(value, rel=1e-13):
    return pytest.approx(value, rel=rel, abs=0, nan_ok=True)


def _integers(values):
    ratios = [
        v.as_integer_ratio() for v in (values.tolist() if hasattr(values, "tolist") else values)
    ]
    scale = math.lcm(*{below for _, below in ratios})
    return np.array([above * (scale // below) for above, below in ratios], object), scale


def root(value):
    context = Context(prec=50)
    return Fraction(context.sqrt(context.divide(Decimal(value.numerator), value.denominator)))


def exact_line(x, y, w=None, through_origin=False):
    (x, dx), (y, dy) = _integers(x), _integers(y)
    w, dw = _integers([1] * len(x) if w is None else w)
    total = Fraction(w.sum(), dw)
    x_mean, y_mean = Fraction(w @ x, dw * dx) / total, Fraction(w @ y, dw * dy) / total
    if through_origin:
        x_mean = y_mean = 0
    sxx = Fraction((w * x) @ x, dw * dx * dx) - total * x_mean**2
    sxy = Fraction((w * x) @ y, dw * dx * dy) - total * x_mean * y_mean
    syy = Fraction((w * y) @ y, dw * dy * dy) - total * y_mean**2
    slope = sxy / sxx
    df = len(x) - (1 if through_origin else 2)
    return {
        "slope": slope,
        "intercept": y_mean - slope * x_mean,
        "r_squared": sxy**2 / (sxx * syy),
        "slope_se": root((syy - slope * sxy) / df / sxx),
    }


def digits(got, exact):
    """Count correct significant digits, from 0 to 17."""
    if not math.isfinite(got) or (exact == 0 and got != 0):
        return 0.0
    error = abs(Fraction(got) - exact) / abs(exact) if exact else 0
    return 17.0 if error < 1e-17 else -math.log10(min(error, 1)) + 0.0


def hard_inputs(n, seed=0):
    random = np.random.default_rng(seed)
    x, noise = random.uniform(0, 10, n), random.normal(size=n)
    y, steps = 2 * x + 1 + noise, random.integers(0, 10**6, n)
    ticks = 1_800_000_000 * 10**9 + random.integers(0, 3 * 10**16, n)
    return {
        "plain": (x, y),
        "x near 1e12": (x + 1e12, y),
        "y near 1e12": (x, y + 1e12),
        "int64 near 2^62": (2**62 + steps, 2**62 - 3 * steps + random.integers(0, 99, n)),
        "nanosecond ticks": (ticks, (ticks - ticks[0]) * 1e-15 + noise),
        "one far point": (np.r_[1e12, x[1:]], np.r_[2e12, y[1:]]),
        "tiny intercept": (x, y - float(exact_line(x, y)["intercept"])),
        "noise of 1e-12": (x, 2 * x + 1 + 1e-12 * noise),
        "rounding alone": (x, 0.1 * x + 0.3),
        "size 1e-170": (x * 1e-170, y * 1e-170),
        "size 1e200": (x * 1e200, y * 1e200),
        "float32": ((x + 1000).astype(np.float32), y.astype(np.float32)),
    }
