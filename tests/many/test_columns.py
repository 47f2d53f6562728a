from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from bestline import DataError, fit_columns
from tests.many.helpers import FULL, LARGE, assert_is_fit, fewest_digits, noisy, options_for
from tests.truth import X, Y, hard_inputs

WIDTHS = pytest.mark.parametrize("k", [3, 131])


def series(n, k):
    return noisy(n)[0], np.random.default_rng(4).normal(size=(n, k)) + noisy(n)[1][:, None]


@pytest.mark.parametrize("n", [40, LARGE])
@pytest.mark.parametrize("name", hard_inputs(9))
def test_every_column_has_13_digits(name, n):
    x, y = hard_inputs(n)[name]
    ys = np.column_stack([y, y[::-1], np.roll(y, 1)])
    for row in fit_columns(x, ys).iter_rows(named=True):
        assert fewest_digits(row, x, ys[:, row["column"]]) >= 13


@WIDTHS
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("name", options_for(1))
def test_each_column_drops_its_own_rows(name, order, k):
    (x, ys), options = series(300, k), options_for(300)[name]
    ys[np.random.default_rng(0).random(ys.shape) < 0.2] = np.nan
    x[4], ys[:, 1], ys[:, 2] = np.nan, np.nan, 0.7
    table = fit_columns(x, np.asarray(ys, order=order), **options)
    assert table.columns == ["column", *FULL]
    for row in table.iter_rows(named=True):
        assert_is_fit(row, x, ys[:, row["column"]], **options)


def test_very_many_columns_of_mixed_sizes_in_a_strided_array():
    x, ys = series(12, 40_006)
    ys = ys[::-1, ::2]
    ys[:, 5] *= 1e200
    ys[:, 6] *= 1e-170
    ys[:, 7] *= 1e80
    table = fit_columns(x, ys)
    for k in [*range(9), *range(9, 20_003, 499), 20_002]:
        assert_is_fit(table.row(k, named=True), x, ys[:, k])


@WIDTHS
def test_masked_integers_against_dates(k):
    days = np.datetime64("2026-01-01") + np.arange(30)
    ys = np.ma.masked_greater((series(30, k)[1] * 10).astype(np.int16), 190)
    for row in fit_columns(days, ys, per="year").iter_rows(named=True):
        assert_is_fit(row, days, ys[:, row["column"]], per="year")


def test_lists_lose_nothing():
    ys = [[2**62 + y, Decimal(y) / 10, y / 2 if y > 1 else None] for y in Y]
    assert fit_columns(X, ys).select("n", "slope").rows() == [(5, 0.8), (5, 0.08), (4, 0.3)]


@pytest.mark.parametrize("copies", [1, 500])
@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame, dict])
def test_frames_and_names(kind, copies):
    up, down = [float(y) for y in Y] * copies, [-float(y) for y in Y] * copies
    by_name = fit_columns("t", ["up", "down"], data=kind({"t": X * copies, "down": down, "up": up}))
    for table in (by_name, fit_columns(X * copies, kind({"up": up, "down": down}))):
        assert isinstance(table, pd.DataFrame if kind is pd.DataFrame else pl.DataFrame)
        assert (list(table["column"]), list(table["slope"])) == (["up", "down"], [0.8, -0.8])


def test_a_file(csv):
    table = fit_columns("t", ["a", 3], data=csv("t,a,b\n1,2,\n2,4,1\n3,,0\n4,8,-1\n"))
    assert table.select("column", "n", "slope").rows() == [("a", 3, 2), ("b", 3, -1)]


@WIDTHS
def test_bad_values_are_named(k):
    x, ys = series(30, k)
    ys[7, 2] = np.nan
    with pytest.raises(DataError, match="missing at position 7"):
        fit_columns(x, ys, missing="error")
    ys[9, 1] = -np.inf
    with pytest.raises(DataError, match="'column 1' is infinite at position 9"):
        fit_columns(x, ys)


@pytest.mark.parametrize(
    ("ys", "cause"),
    [
        (Y, r"shape \(5,\)"),
        (np.ones((2, 5)), "has 5 values"),
        (np.ones((5, 0)), "shape"),
        ({}, "no col"),
    ],
)
def test_bad_shapes(ys, cause):
    with pytest.raises(DataError, match=cause):
        fit_columns(X, ys)


@pytest.mark.parametrize("second", [[2, 4], [2.0, 4.0]])
def test_pandas_labels_are_kept_even_if_repeated(second):
    ys = pd.DataFrame({0: [1, 2], 1: second}).set_axis([1990, 1990], axis=1)
    table = fit_columns([1, 2], ys)
    assert (table["column"].tolist(), table["slope"].tolist()) == ([1990, 1990], [1, 2])
