"""Weights, robust errors, diagnostics, plots, streams and the other lines."""

import contextlib
import io
import warnings

import dask.dataframe
import numpy as np
import odrpack
import pandas as pd
import polars as pl
import statsmodels.api as sm
from matplotlib.figure import Figure as Canvas
from scipy import stats

import bestline
from benchmarks.arrays import polars_sums
from benchmarks.harness import (
    Figure,
    Job,
    best_times,
    duration,
    four_statistics,
    peak_bytes,
    sample,
)

odr = None
with warnings.catch_warnings(action="ignore"), contextlib.suppress(ImportError):
    from scipy import odr  # a peer for as long as SciPy keeps it


def fitted(x, y, **options):
    return lambda: four_statistics(bestline.fit(x, y, **options))


def peer_points(x, y):
    """Statsmodels' own leave-one-out residuals take n fits, so this gives it the short formula."""
    result = sm.OLS(y, sm.add_constant(x)).fit()
    influence = result.get_influence()
    inner, df = influence.resid_studentized_internal, result.df_resid
    cooks = inner**2 / 2 * influence.hat_matrix_diag / (1 - influence.hat_matrix_diag)
    return result.fittedvalues, cooks, inner * np.sqrt((df - 1) / (df - inner**2))


def peer_plot(x, y):
    figure, (slope, intercept) = Canvas(figsize=(7.5, 6)), np.polyfit(x, y, 1)
    upper, lower = figure.subplots(2, sharex=True)
    upper.plot(x, y, ".", [0, 10], [intercept, intercept + 10 * slope], "-")
    lower.plot(x, y - slope * x - intercept, ".")
    figure.savefig(io.BytesIO(), format="png", dpi=130)


def odr_peers(x, y, x_sigma, y_sigma):
    """These stop at the first minimum that they reach."""
    weights = {"weight_x": x_sigma**-2.0, "weight_y": y_sigma**-2.0}
    start, peers = np.array([1.0, 0.0]), {}
    if odr:
        data = x, y, x_sigma, y_sigma
        peers["`scipy.odr`"] = lambda: odr.ODR(odr.RealData(*data), odr.unilinear, [1, 0]).run()
    return peers | {
        "odrpack": lambda: odrpack.odr_fit(lambda x, b: b[0] * x + b[1], x, y, start, **weights)
    }


def peer_passing_bablok(x, y):
    """The shifted median of a list of every slope."""
    i, j = np.triu_indices(len(x), 1)
    slopes = np.sort((y[j] - y[i]) / (x[j] - x[i]))
    slope = slopes[len(slopes) // 2 + np.searchsorted(slopes, -1)]
    return slope, np.median(y - slope * x)


def least_squares(n):
    x, y = sample(n)
    w, large = np.random.default_rng(1).uniform(0.5, 2, n), n == 1_000_000

    def peer(**options):
        return {"statsmodels": lambda: sm.OLS(y, sm.add_constant(x)).fit(**options).bse}

    weighted = {
        "`numpy.polyfit`": lambda: np.polyfit(x, y, 1, w=np.sqrt(w), cov=True),
        "`numpy.cov`": lambda: (np.cov(x, y, aweights=w), x @ w, y @ w),
    }
    yield Job(f"weights, {n:,} points", fitted(x, y, weights=w), weighted)
    for name, options in (
        ({"weights": {"weights": w}, "1/x2": {"weights": "1/x2"}, "sigma": {"sigma": w}}).items()
        if large
        else ()
    ):
        yield Job(
            f"{name} against a plain fit, {n:,} points",
            fitted(x, y, **options),
            {"our plain fit": fitted(x, y)},
            0.5,
        )
    reach = 5 if large else None
    yield Job(
        f"HC3, {n:,} points", fitted(x, y, standard_errors="hc3"), peer(cov_type="HC3"), reach
    )
    hac = peer(cov_type="HAC", cov_kwds={"maxlags": 8})
    yield Job(f"HAC, {n:,} points", fitted(x, y, standard_errors="hac", lags=8), hac)
    points = {"statsmodels": lambda: peer_points(x, y)}
    yield Job(f"`points()`, {n:,} points", lambda: bestline.fit(x, y).points(), points, reach)
    report = {"statsmodels": lambda: str(sm.OLS(y, sm.add_constant(x)).fit().summary())}
    yield Job(f"report with checks, {n:,} points", lambda: str(bestline.fit(x, y)), report)
    plot = {"Matplotlib (no bands)": lambda: peer_plot(x, y)}
    yield Job(f"plot to PNG, {n:,} points", lambda: bestline.fit(x, y).to_image(), plot)


def other_lines(n):
    x, y = sample(n)
    sx, sy = np.random.default_rng(1).uniform(0.1, 1, (2, n))
    reach = 0.7 if n == 50 else None
    yield Job(
        f"York, {n:,} points",
        lambda: bestline.york(x, y, x_sigma=sx, y_sigma=sy).slope_se,
        odr_peers(x, y, sx, sy),
        reach,
    )
    peers = odr_peers(x, y, 1, 1)
    yield Job(f"Deming, {n:,} points", lambda: bestline.deming(x, y).slope_se, peers, reach)
    if n <= 5_000:
        yield Job(
            f"Theil–Sen with its interval, {n:,} points",
            lambda: bestline.theil_sen(x, y).slope_interval(),
            {"SciPy": lambda: stats.theilslopes(y, x)},
            reach or 20,
        )
        yield Job(
            f"Passing–Bablok, {n:,} points",
            lambda: bestline.passing_bablok(x, y),
            {"NumPy, sorting every pair": lambda: peer_passing_bablok(x, y)},
        )
    else:
        (seconds,) = best_times([lambda: bestline.passing_bablok(x, y).intercept_interval()])
        yield Figure(f"Passing–Bablok with its intervals, {n:,} points", duration(seconds))
    if n != 5_000:
        (seconds,) = best_times([lambda: bestline.passing_bablok(x, y).bias(5)])
        yield Figure(f"Passing–Bablok with a bias, {n:,} points", duration(seconds))


def in_pieces(n):
    pieces = list(zip(*(np.split(column, 10) for column in sample(n)), strict=True))

    def ours():
        summary = bestline.Summary()
        for x, y in pieces:
            summary.update(x, y)
        return four_statistics(summary.fit())

    def polars():
        return [polars_sums(pl.DataFrame({"x": x, "y": y}))() for x, y in pieces]

    return Job(f"`Summary` of 10 pieces, {n:,} points", ours, {"Polars, piece by piece": polars})


def on_dask(n):
    frame = dask.dataframe.from_pandas(pd.DataFrame(dict(zip("xy", sample(n), strict=True))), 8)
    peers = {"Dask's cov and mean": lambda: dask.compute(frame.cov(), frame.mean())}
    return Job(
        f"Dask on threads, {n:,} points",
        lambda: four_statistics(bestline.fit("x", "y", data=frame)),
        peers,
    )


def predicting(n):
    x, y = sample(n)
    fit, peer = bestline.fit(x, y), sm.OLS(y, sm.add_constant(x)).fit()
    peers = {"statsmodels": lambda: peer.get_prediction(sm.add_constant(x)).conf_int(obs=True)}
    yield Job(f"prediction intervals at {n:,} x", lambda: fit.prediction_interval(x), peers)
    peers = {"`numpy.polyval`": lambda: np.polyval(peer.params[::-1], x)}
    yield Job(f"`predict` at {n:,} x", lambda: fit.predict(x), peers, 0.25 if n == 50 else 0.5)


def straightened(n):
    x, y = sample(n)
    y = np.exp(y / 10)
    peers = {"`np.log`, then our plain fit": lambda: four_statistics(bestline.fit(x, np.log(y)))}
    yield Job(f"a log of y, {n:,} points", fitted(x, y, y_as="ln"), peers, 1 / 1.2)
    peers = {"`np.log`, then our plain fit": lambda: four_statistics(bestline.fit(np.log(y), x))}
    yield Job(f"a log of x, {n:,} points", fitted(y, x, x_as="ln"), peers, 1 / 1.2)


def jobs():
    yield from straightened(2_000_000)
    for n in (50, 5_000, 1_000_000):
        yield from least_squares(n)
    yield from (in_pieces(n) for n in (10_000, 10_000_000))
    yield on_dask(10_000_000)
    for n in (50, 1_000_000):
        yield from predicting(n)
    (seconds,) = best_times([lambda: str(bestline.calibrate(*sample(20), unknowns=[5, 10]))])
    yield Figure("A calibration's report, 20 standards", duration(seconds))
    for n in (50, 5_000, 100_000):
        yield from other_lines(n)
    x, y = sample(1_000_000)
    for name, points in (("", (x, y)), (" with ties", (x.round(1), y.round(1)))):
        (seconds,) = best_times([lambda points=points: bestline.theil_sen(*points)])
        yield Figure(f"Theil–Sen, 1,000,000 points{name}", duration(seconds))
    a_row = peak_bytes(lambda: bestline.theil_sen(x, y).slope_interval()) / len(x)
    yield Figure("Theil–Sen with its interval, bytes a row", f"{a_row:.0f}", a_row < 150)
