"""Dask, on two worker processes that talk over loopback."""

import os

import numpy as np
import pandas as pd
import polars as pl
import pytest

from bestline import DataError, Summary, fit, fit_along, fit_columns, fit_groups, fit_rolling
from tests.many.helpers import assert_is_fit, noisy

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(dashboard_address="127.0.0.1:0", **options) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


def sales(n):
    x, y = noisy(n)
    y[::50] = np.nan
    when = np.datetime64("2026-01-01", "ns") + (x * 1e15).astype("m8[ns]")
    store = [[None, "north", "south", "line"][k % 7 % 4] for k in range(n)]
    y = np.where(np.arange(n) % 7 == 3, 5, y)
    return pd.DataFrame({"note": "", "when": when, "x": x + 1e12, "y": y, "w": x, "store": store})


def test_the_fit_is_that_of_the_whole():
    frame = sales(1_000)
    spread = dd.from_pandas(frame, npartitions=11)
    line = fit(2, "Y", data=spread, weights="w", per="week")
    whole = fit("when", "y", data=frame, weights="w", per="week")
    assert line.equation == whole.equation
    assert (line.slope, line.slope_se, line.dropped) == (whole.slope, whole.slope_se, whole.dropped)
    assert line.dropped_at[0] == "position 0 of partition 0"
    with pytest.raises(DataError, match="only sums come back"):
        line.points()


def test_series_are_summed_on_the_workers(client):
    frame, here = sales(200), os.getpid()

    class Stays(float):
        def __reduce__(self):
            raise AssertionError("a row left its worker")

    def pinned(part):
        assert os.getpid() != here
        return pd.Series([Stays(value) for value in part], part.index, object)

    spread = dd.from_pandas(frame, npartitions=1)
    line = fit(spread["x"].map_partitions(pinned, meta=("x", object)), spread["y"])
    assert line.n == frame["y"].count()
    assert len(client.nthreads()) == 2


@pytest.mark.parametrize("n", [300, 9_000])
def test_groups(n):
    frame = sales(n)
    spread = dd.from_pandas(frame, chunksize=n * 4 // 9)
    table = fit_groups("x", "y", "store", data=spread, weights="w")
    assert isinstance(table, pd.DataFrame)
    rows = pl.DataFrame(table).rows(named=True)
    assert [row["store"] for row in rows] == [None, "north", "south", "line"]
    for row in rows:
        group = frame[frame["store"].fillna("") == (row["store"] or "")]
        assert_is_fit(row, group["x"], group["y"], weights=group["w"])


def test_a_cube_in_runs_of_time():
    cube = np.random.default_rng(0).normal(size=(60, 8, 9))
    spread = pytest.importorskip("dask.array").from_array(cube, (20, 4, 9))
    lines = fit_along(spread, 0, standard_errors="ar1")
    row = {name: lines[name][5, 7].compute() for name in ("n", "slope", "slope_low")}
    assert_is_fit(row, np.arange(60), cube[:, 5, 7], standard_errors="ar1")


def test_empty_partitions_and_series_as_keys():
    spread = dd.from_pandas(sales(100).reset_index(), npartitions=5)
    late = spread[spread["index"] >= 60]
    assert fit_groups(late["x"], late["w"], [late["store"]])["n"].sum() == 40


def test_refusals():
    frame = sales(100)
    spread = dd.from_pandas(frame.assign(w=frame["w"].where(frame.index != 53, -1)), npartitions=2)
    for call, cause in [
        (lambda: fit("x", "y", data=spread, weights="w"), "negative at position 3 of partition 1"),
        (lambda: fit("x", "y", data=spread, missing="error"), "missing at position 0"),
        (lambda: fit("x", "sales", data=spread), "no column 'sales'"),
        (lambda: fit(spread["x"], frame["y"]), "some are not"),
        (lambda: fit(spread["x"], spread["y"].repartition(npartitions=1)), "differently"),
        (lambda: fit_groups("x", "y", "store", data=spread, method="theil-sen"), "compute"),
        (lambda: fit_groups("x", "y", "store", data=spread, standard_errors="ar1"), "compute"),
        (lambda: fit_rolling("x", "y", 3, data=spread), "compute"),
        (lambda: fit_columns("x", ["y"], data=spread), "compute"),
        (lambda: Summary().update(spread["x"], spread["y"]), "compute"),
    ]:
        with pytest.raises(DataError, match=cause):
            call()


def test_a_whole_number_as_sigma_is_not_a_column():
    spread = dd.from_pandas(pd.DataFrame({"x": range(5), "y": [1, 3, 2, 5, 4]}), npartitions=2)
    assert fit("x", "y", data=spread, sigma=2).slope == 0.8
