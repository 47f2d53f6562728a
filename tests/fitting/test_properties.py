"""What the algebra promises, on generated data."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import bestline
from bestline.sums.compiled import compiled_sums
from bestline.sums.exact import exact_sums
from bestline.sums.model import model_of
from bestline.sums.sums import Weights
from bestline.sums.trust import is_trusted
from tests.truth import close, hard_inputs

finite = st.floats(allow_nan=False, allow_infinity=False)
modest = st.floats(-1e6, 1e6).map(lambda value: round(value, 6))
seeds = st.integers(0, 2**32)


def rows(values):
    pairs = st.lists(st.tuples(values, values), min_size=3, max_size=80)
    return pairs.map(lambda found: np.array(found).T)


def totals(sums):
    return [Fraction(total, sums.denominator) for total in sums.moments]


@given(rows(finite | modest), st.integers(0, 80))
def test_any_split_adds_up_to_the_sums_of_fractions(points, cut):
    x, y = points
    parts = exact_sums(x[:cut], y[:cut], None) + exact_sums(x[cut:], y[cut:], None)
    u, v = (np.array([Fraction(value) for value in column]) for column in points)
    assert totals(parts) == [len(x), u.sum(), v.sum(), u @ u, u @ v, v @ v]
    assert (parts.n, parts.x_min, parts.x_max) == (len(x), x.min(), x.max())


@given(rows(finite), seeds)
def test_order_does_not_matter(points, seed):
    assume(points[0].min() < points[0].max())
    one = bestline.fit(*points)
    other = bestline.fit(*np.random.default_rng(seed).permutation(points, axis=1))
    for name in ("slope", "intercept", "r_squared", "slope_se"):
        assert getattr(one, name) == close(getattr(other, name), 0)


@given(rows(st.integers(-999, 999)), st.integers(-(2**60), 2**60), st.integers(1, 999))
def test_shifting_and_scaling(points, shift, scale):
    x, y = points
    assume(x.min() < x.max())
    fit, moved = bestline.fit(x, y), bestline.fit(x + shift, y * -scale + shift)
    assert (moved.slope, moved.slope_se) == close((-scale * fit.slope, scale * fit.slope_se), 1e-15)
    assert (moved.r, moved.slope_p) == close((-fit.r, fit.slope_p), 0)


@given(rows(modest), modest, modest)
def test_no_line_has_a_smaller_rss(points, slope, intercept):
    assume(points[0].min() < points[0].max())
    fit = bestline.fit(*points)
    by_hand = sum(
        (Fraction(y) - Fraction(slope) * Fraction(x) - Fraction(intercept)) ** 2
        for x, y in points.T
    )
    assert fit.rss_at(slope, intercept) == float(by_hand) >= fit.rss
    assert min(fit.rss_at(slope), fit.rss_at(fit.slope, fit.intercept)) >= fit.rss


@given(seeds, st.integers(-8, 0), st.integers(-3, 13), st.booleans(), st.booleans())
def test_the_kernels_agree_with_the_exact_method(seed, noise, offset, is_sorted, weighted):
    random = np.random.default_rng(seed)
    x = random.standard_t(random.integers(1, 9), 5_000)
    x = np.sort(x) if is_sorted else x
    y = random.normal() * x + 10.0**noise * random.normal(size=len(x)) + random.normal() * 10
    x += 10.0**offset
    weights = Weights(random.lognormal(size=len(x)), random.integers(3)) if weighted else None
    exact, fast = exact_sums(x, y, weights), compiled_sums(x, y, weights, exact=False)
    assert totals(compiled_sums(x, y, weights, exact=True)) == totals(exact)
    assert (fast.n, fast.x_min, fast.x_max) == (exact.n, exact.x_min, exact.x_max)
    assert [float(t) for t in totals(fast)] == close([float(t) for t in totals(exact)], 1e-15)
    if is_trusted(fast, through_origin=False):
        a, b = model_of(fast), model_of(exact)
        for ours, true in (
            (a.rss, b.rss),
            (a.line.slope, b.line.slope),
            (a.line.at(0), b.line.at(0)),
        ):
            assert abs(ours - true) <= abs(true) / 2**53


def test_ordinary_data_stays_on_the_fast_path():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 100_000)
    y = 2 * x + 1 + 0.005 * random.normal(size=len(x))
    for shift in (0, 2000, 1e12):
        for order in (slice(None), x.argsort()):
            sums = compiled_sums(x[order] + shift, y[order], None, exact=False)
            assert sums.error_bounds
            assert is_trusted(sums, through_origin=False)


@pytest.mark.parametrize("n", [32, 512, 1024, 2048, 8192, 20_000])
@pytest.mark.parametrize("bits", range(19, 26))
def test_sums_stay_exact_when_every_digit_is_at_its_largest(bits, n):
    worst = sum(((1 << bits - 1) - 1) << bits * place for place in range(3))
    for value in (worst >> max(0, worst.bit_length() - 63), worst & (2**53 - 1), 2**63 - 1):
        x = np.full(n, value)
        x[0] -= 1
        for column in (x, x.astype(float)):
            exact = [int(v) for v in column.tolist()]
            powers = [sum(v**k for v in exact) for k in range(4)]
            assert totals(compiled_sums(column, column, None, exact=True))[3] == powers[2]
            assert totals(exact_sums(column, column, None))[3] == powers[2]
            assert totals(exact_sums(column, column, Weights(column)))[4] == powers[3]


@pytest.mark.parametrize("power", [None, 0, 1, 2])
@pytest.mark.parametrize("kind", ["plain", "largest digits", "wide", "float32", "integers"])
@pytest.mark.parametrize("n", [30, 9_001])
def test_exact_sums_are_the_same_with_and_without_numba(n, kind, power):
    random = np.random.default_rng(n)
    x, y, w = random.uniform([[-9], [-1], [0.5]], 10, (3, n))
    if kind == "largest digits":
        x = y = w = np.full(n, sum(0.49999 * 2.0 ** (-21 * k) for k in range(3)))
    elif kind == "wide":
        x, w = x * 10.0 ** random.integers(-20, 20, n), w * 10.0 ** random.integers(-3, 3, n)
    elif kind != "plain":
        x, y, w = ((1000 * v).astype(np.float32 if kind == "float32" else int) for v in (x, y, w))
    weights = None if power is None else Weights(w, power)
    w = [np.ones(n), w, 1 / w.astype(float), 1 / w.astype(float) ** 2][
        0 if power is None else power + 1
    ]
    u, v, w = (np.array([Fraction(value) for value in column.tolist()]) for column in (x, y, w))
    truth = [w.sum(), w @ u, w @ v, w * u @ u, w * u @ v, w * v @ v]
    assert totals(exact_sums(x, y, weights)) == truth
    assert totals(compiled_sums(x, y, weights, exact=True)) == truth


@pytest.mark.parametrize("name", hard_inputs(3))
def test_predictions_at_many_x_are_those_at_each(name):
    x, y = hard_inputs(60)[name]
    fit = bestline.fit(x, y)
    if x.dtype == float:  # where the line crosses 0, its two terms cancel
        x = np.r_[x, fit.x_intercept().value * (1 + np.arange(-3, 4) * 2.0**-40)]
    assert fit.predict(x) == close(np.array([fit.predict(each) for each in x.tolist()]), 2.3e-16)
