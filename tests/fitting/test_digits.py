"""Correct digits against exact fractions, on both sides of the switch to the kernels."""

import functools
from fractions import Fraction

import numpy as np
import pytest

import bestline
from tests.truth import close, digits, exact_line, hard_inputs

inputs = functools.cache(hard_inputs)
NAMES = list(hard_inputs(5))


def assert_all_digits(fit, exact):
    found = {name: digits(getattr(fit, name), value) for name, value in exact.items()}
    assert min(found.values()) >= 15, found


@pytest.mark.parametrize("n", [20, 1_000, 300_000])
@pytest.mark.parametrize("name", NAMES)
def test_fifteen_digits(name, n):
    x, y = inputs(n)[name]
    assert_all_digits(bestline.fit(x, y), exact_line(x, y))


@pytest.mark.parametrize("n", [20, 1_000, 25_000])
@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_fifteen_digits_with_weights(name, through_origin, n):
    x, y = inputs(n)[name]
    w = np.random.default_rng(1).lognormal(0, 2, n)
    fit = bestline.fit(x, y, weights=w, through_origin=through_origin)
    assert_all_digits(fit, exact_line(x, y, w, through_origin))


@pytest.mark.parametrize("n", [1_000, 25_000])
@pytest.mark.parametrize("noise", [1e-3, 1e-4, 1e-5, 1e-6, 1e-8])
def test_fits_at_the_edge_of_what_fast_sums_hold(noise, n):
    random = np.random.default_rng(2)
    x = np.sort(random.lognormal(0, 2, n))
    y = 3 * x - 2 + noise * random.normal(size=n)
    assert_all_digits(bestline.fit(x, y), exact_line(x, y))
    assert_all_digits(bestline.fit(x, y, weights="1/x2"), exact_line(x, y, 1 / (x * x)))


@pytest.mark.parametrize("n", [100, 25_000])
def test_every_magnitude_in_one_column(n):
    random = np.random.default_rng(3)
    x, y = random.normal(size=(2, n)) * 10.0 ** random.integers(-170, 150, (2, n))
    x[0] = y[1] = 5e-324
    assert_all_digits(bestline.fit(x, y), exact_line(x, y))


def test_an_offset_that_the_sample_for_the_pivot_misjudges():
    x, y = (values.copy() for values in inputs(25_000)["x near 1e12"])
    x[12_345], y[777] = 1e-3 / 3, 1e9 / 7
    assert_all_digits(bestline.fit(x, y), exact_line(x, y))


def test_int64_at_both_ends_of_its_range():
    x = np.resize(np.array([2**63 - 1, -(2**63) + 1, 2**63 - 3, -(2**63) + 5]), 25_000)
    y = np.arange(25_000) % 7
    assert_all_digits(bestline.fit(x, y), exact_line(x, y))


def test_a_file_whose_blocks_cancel_is_summed_again(tmp_path):
    import polars as pl

    x, y = inputs(300_000)["tiny intercept"]
    paths = [tmp_path / f"{k}.parquet" for k in range(8)]
    for k, path in enumerate(paths):
        half = slice(k % 2, None, 2)
        pl.DataFrame({"x": x[half], "y": y[half]}).write_parquet(path)
    fit = bestline.fit(data=paths)
    assert fit.n == 1_200_000
    assert digits(fit.intercept, exact_line(x, y)["intercept"]) >= 15


@pytest.mark.parametrize("name", ["x near 1e12", "int64 near 2^62", "rounding alone", "size 1e200"])
def test_residuals_and_predictions_keep_their_digits(name):
    x, y = inputs(1_000)[name]
    exact, fit = exact_line(x, y), bestline.fit(x, y)
    heights = [exact["intercept"] + exact["slope"] * Fraction(v) for v in x.tolist()]
    residuals = [float(Fraction(v) - h) for v, h in zip(y.tolist(), heights, strict=True)]
    assert fit.points()["residual"].to_list() == close(residuals, 1e-11)
    assert fit.predict(x) == close(np.array(heights, float), 1e-15)
    assert fit.predict(x[3]) == float(heights[3])


def test_a_statistic_out_of_range_spoils_no_other():
    x, y = inputs(20)["size 1e200"]
    huge, plain = bestline.fit(x, y), bestline.fit(*inputs(20)["plain"])
    assert huge.sxx == huge.rss == np.inf
    assert huge.to_dict()["sxx"] is None
    assert "sxx" in huge.notes[0]
    assert huge.slope_p == close(plain.slope_p, 1e-10)
    assert huge.residual_sd == close(plain.residual_sd * 1e200)
    assert huge.prediction_interval(3e200).high == close(plain.prediction_interval(3).high * 1e200)
    assert huge.durbin_watson == close(plain.durbin_watson)
    tiny = bestline.fit(*inputs(20)["size 1e-170"], sigma=1e-170)
    assert tiny.syy == close(plain.syy)
    assert tiny.chi_squared == close(plain.rss)


@pytest.mark.parametrize("name", ["x near 1e12", "rounding alone"])
def test_residuals_of_long_columns_keep_their_digits(name):
    x, y = inputs(300_000)[name]
    exact = exact_line(x, y)
    expected = [
        float(Fraction(v) - exact["intercept"] - exact["slope"] * Fraction(u))
        for u, v in zip(x[::999], y[::999], strict=True)
    ]
    assert bestline.fit(x, y).points()["residual"][::999].to_list() == close(expected, 1e-11)
