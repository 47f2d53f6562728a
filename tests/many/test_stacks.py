"""Robust errors and Theil–Sen for groups and columns: each row is the single call."""

from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats

from bestline import DataError, fit_columns, fit_groups
from tests.many.helpers import assert_is_fit, at_rows, autocorrelated, noisy, options_for
from tests.truth import close, hard_inputs

WAYS = {
    "hc3": {"standard_errors": "hc3"},
    "hac": {"standard_errors": "hac"},
    "hac, 1 lag": {"standard_errors": "hac", "lags": 1, "level": 0.8},
    "ar1": {"standard_errors": "ar1"},
    "theil-sen": {"method": "theil-sen", "level": 0.9},
}
EACH_WAY = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
REL = 2e-12


def assert_groups_are_fits(x, y, key, **options):
    table = fit_groups(x, y, key, **options)
    assert table["key"].to_list() == list(dict.fromkeys(key.tolist()))
    for row in table.rows(named=True):
        rows = key == row["key"]
        if row["n"] <= options.get("lags", -1):
            assert row["slope_se"] is row["slope_p"] is row["slope_low"] is None
        else:
            assert_is_fit(row, x[rows], y[rows], rel=REL, **at_rows(options, rows))


def assert_columns_are_fits(x, ys, **options):
    for k, row in enumerate(fit_columns(x, ys, **options).rows(named=True)):
        assert_is_fit(row, x, ys[:, k], rel=REL, **options)


def xs(n):
    """Each kind of x that has its own rule for the order of a series."""
    random = np.random.default_rng(n)
    steps = random.permutation(n)
    return {
        "uneven numbers": random.uniform(1, 9, n),
        "shuffled years": 1980 + steps / 12,
        "newest first": np.datetime64("2026-01-01") - np.arange(n),
        "tied times": np.datetime64("2026-01-01", "ns") + (steps // 2) ** 2 * 1_000_000_007,
    }


@EACH_WAY
@pytest.mark.parametrize("kind", xs(1))
@pytest.mark.parametrize("k", [5, 45])
def test_series_with_gaps_in_any_order(way, kind, k):
    x, ys = xs(48)[kind], autocorrelated(48, k)
    ys[:, 3:][np.random.default_rng(0).random((48, k - 3)) < 0.05] = np.nan
    ys[:, 0], ys[:, 1], ys[2:, 4] = np.nan, 0.7, np.nan
    assert_columns_are_fits(x, ys, **way)
    assert_groups_are_fits(np.repeat(x, k), ys.ravel(), np.tile(np.arange(k), 48), **way)


@pytest.mark.parametrize("errors", ["hc3", "hac", "ar1"])
@pytest.mark.parametrize("name", [name for name in options_for(1) if "sigma" not in name])
def test_weights_and_the_origin(errors, name):
    (x, y), options = noisy(240), options_for(240)[name] | {"standard_errors": errors}
    y[::17] = np.nan
    assert_groups_are_fits(x, y, np.arange(240) // 3 % 7 + (np.arange(240) > 236) * 7, **options)
    assert_columns_are_fits(x, np.c_[y, y[::-1], x * x], **options)


@EACH_WAY
@pytest.mark.parametrize("name", hard_inputs(3))
def test_hard_inputs_keep_their_digits(way, name):
    x, y = hard_inputs(60)[name]
    assert_groups_are_fits(x, y, np.arange(60) % 2, **way)
    assert_columns_are_fits(x, np.c_[y, y[::-1]], **way)


@EACH_WAY
def test_small_whole_numbers_with_ties_and_perfect_lines(way):
    random = np.random.default_rng(3)
    x, y, key = random.integers(0, 4, 500), random.integers(0, 3, 500), random.integers(0, 110, 500)
    assert_groups_are_fits(x, y, key, **way)


@EACH_WAY
def test_rows_are_chosen_and_straightened(way):
    x, y = noisy(90)
    options = way | {"y_as": "ln", "x_as": "sqrt", "between": (2, 9.5), "where": x < 9}
    assert_groups_are_fits(x, y + 9, np.arange(90) % 3, **options)
    assert_columns_are_fits(x, np.c_[y + 9, x**2], **options)
    with pytest.raises(DataError, match="'column 1' has no ln"):
        fit_columns(x, np.c_[y + 9, -x], **options)
    with pytest.raises(DataError, match="missing at position 0"):
        fit_columns(x, np.c_[y, np.r_[np.nan, y[1:]]], missing="error", **way)


@EACH_WAY
def test_decimals_and_files(way, tmp_path):
    x, y = (values.round(3) for values in noisy(40))
    exact = np.array([Decimal(str(value)) for value in y])
    assert_groups_are_fits(x, exact, np.arange(40) % 2, **way)
    assert_columns_are_fits(x, np.c_[exact, exact[::-1]], **way)
    frame = pl.DataFrame({"x": x, "y": y, "z": y * y, "key": ["a", "b"] * 20})
    paths = [tmp_path / "1.parquet", tmp_path / "2.parquet"]
    frame[:25].write_parquet(paths[0])
    frame[25:].write_parquet(paths[1])
    for call, last in ((fit_groups, ["y", "key"]), (fit_columns, [["y", "z"]])):
        assert call("x", *last, data=paths, **way).equals(call("x", *last, data=frame, **way))


@EACH_WAY
def test_no_rows(way):
    assert fit_groups([], [], [], **way).height == 0
    assert fit_columns([], np.empty((0, 2)), **way)["n"].to_list() == [0, 0]


def test_against_statsmodels_and_scipy():
    x, ys = np.arange(40.0), autocorrelated(40, 3) + np.arange(40)[:, None] / 30
    ways = {"HC3": {}, "HAC": {"maxlags": 3, "use_correction": True}}
    for kind, keywords in ways.items():
        table = fit_columns(x, ys, standard_errors=kind.lower(), level=0.9)
        for row, y in zip(table.rows(named=True), ys.T, strict=True):
            peer = sm.OLS(y, sm.add_constant(x)).fit(cov_type=kind, cov_kwds=keywords, use_t=True)
            assert [row["intercept_se"], row["slope_se"]] == close(list(peer.bse), 1e-10)
            assert [row["slope_low"], row["slope_high"]] == close(list(peer.conf_int(0.1)[1]), 1e-9)
    for row, y in zip(fit_columns(x, ys, method="theil-sen").rows(named=True), ys.T, strict=True):
        peer, tau = stats.theilslopes(y, x, method="joint"), stats.kendalltau(x, y).statistic
        names = "slope", "intercept", "slope_low", "slope_high"
        assert [row[name] for name in names] == close(list(peer), 1e-11)
        z = (abs(tau) * 780 - 1) / np.sqrt(40 * 39 * 85 / 18)
        assert [row["kendall_tau"], row["slope_p"]] == close([tau, 2 * stats.norm.sf(z)], 1e-11)


@pytest.mark.parametrize("n", [2, 7, 40])
@pytest.mark.parametrize("places", [1, 17])
def test_a_small_intercept_under_a_steep_line_keeps_its_digits(n, places):
    x = np.arange(n) * 1.1
    noise = np.random.default_rng(n).normal(size=(n, 60)) * np.logspace(-9, 0, 60)
    assert_columns_are_fits(x, (2.3 * x[:, None] + noise).round(places), method="theil-sen")


def test_long_series_never_list_their_pairs():
    x, y = noisy(200_000)  # listed, their slopes would take 40 GB
    assert_groups_are_fits(x, y, np.arange(200_000) % 2, method="theil-sen")


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"method": "deming"}, "method is 'deming'"),
        ({"method": "theil-sen", "weights": "1/x"}, "weights does not go with theil-sen"),
        ({"method": "theil-sen", "standard_errors": "ar1"}, "does not go with theil-sen"),
        ({"level": 95}, "level is 95"),
        ({"standard_errors": "hac", "lags": 3}, "from 0 to 2"),
        ({"standard_errors": "ar1", "sigma": 0.5}, "classical"),
    ],
)
def test_refusals(keywords, cause):
    with pytest.raises(DataError, match=cause):
        fit_groups([1, 2, 3], [1, 2, 4], [0, 0, 0], **keywords)
    with pytest.raises(DataError, match=cause):
        fit_columns([1, 2, 3], [[1], [2], [4]], **keywords)
