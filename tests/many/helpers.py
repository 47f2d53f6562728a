"""Compare rows of a table with exact arithmetic."""

import math

import numpy as np

import bestline
from bestline.sums import engine
from tests.truth import close, digits, exact_line

FULL = (
    "n",
    "slope",
    "intercept",
    "r_squared",
    "slope_se",
    "intercept_se",
    "residual_sd",
    "slope_p",
)
LARGE = engine.GROUPS.compiled_from + 403  # enough for the kernels, and not whole lanes


def fewest_digits(row, x, y, w=None, through_origin=False):
    truth = exact_line(x, y, w, through_origin)
    return min(digits(row[name], value) for name, value in truth.items())


def assert_is_fit(row, x, y, **options):
    """The row says what `fit` says, and is null where `fit` finds no line."""
    names = [name for name in FULL[1:] if name in row]
    try:
        fit = bestline.fit(x, y, **options)
    except bestline.DataError:
        assert [row[name] for name in names] == [None] * len(names)
        return
    assert row["n"] == fit.n
    for name in names:
        got = math.nan if row[name] is None else row[name]
        assert got == close(getattr(fit, name), 1e-11 if name == "slope_p" else 1e-13), name


def noisy(n, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 10, n)
    return x, 2 * x + 1 + random.normal(size=n)


def options_for(n):
    """Each way of weighting, as keywords whose arrays have a value for each row."""
    random = np.random.default_rng(5)
    w = random.uniform(0.1, 3, n)
    return {
        "plain": {},
        "origin": {"through_origin": True},
        "weights": {"weights": np.where(random.random(n) < 0.1, 0, w)},
        "wild weights": {"weights": 10.0 ** random.integers(-3, 4, n)},
        "1/x2": {"weights": "1/x2"},
        "sigma": {"sigma": w},
        "tiny sigma": {"sigma": w * 1e-170},
        "sigma and origin": {"sigma": w * 1e3, "through_origin": True},
    }


def at_rows(options, rows):
    return {k: v[rows] if isinstance(v, np.ndarray) else v for k, v in options.items()}


# Each is x, y, and then its slope, intercept, R² and the slope's standard error.
CONVENTIONS = [
    ([1, 2, 4, 8], [0.7] * 4, (0, 0.7, None, 0)),
    ([0.1] * 4, [1, 2, 4, 3], (None,) * 4),
    ([1, 2, 4, 7], [3, 6, 12, 21], (3, 0, 1, 0)),
    ([0.1, 0.7, 0.3, 1e9], [0.2, 1.4, 0.6, 2e9], (2, 0, 1, 0)),
    ([1, 3, math.nan, 5], [2, 7, 1, math.nan], (2.5, -0.5, 1, None)),
    ([1, 2, 3, 4], [5, math.nan, math.nan, math.nan], (None,) * 4),
    ([1, 2, 3, 4], [math.nan] * 4, (None,) * 4),
    ([1, 2, 3, math.nan], [1, 4, 1, 0], (0, 2, 0, math.sqrt(3))),
]
