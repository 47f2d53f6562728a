import json
import math
import pickle
import statistics
import tracemalloc
from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import bestline
from bestline import DataError
from tests.truth import X, Y, close

# Pearson's (1901) points with York's (1966) weights.
PEARSON = (
    [0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4],
    [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5],
)
YORK = {
    "x_sigma": np.array([1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1]) ** -0.5,
    "y_sigma": np.array([1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500]) ** -0.5,
}


def test_pearson_york():
    line = bestline.york(*PEARSON, **YORK)
    assert (line.slope, line.intercept) == close((-0.48053340745, 5.47991022403), 1e-10)
    found = line.slope_se, line.intercept_se, line.chi_squared / 8
    assert found == close((0.057985009, 0.294970735, 1.483294149), 1e-8)


def test_york_at_any_offset_and_size():
    x, y = np.rint(np.multiply(PEARSON, 10))
    line = bestline.york(
        x + 1e14, y * 1e200, x_sigma=YORK["x_sigma"] * 10, y_sigma=YORK["y_sigma"] * 1e201
    )
    assert (line.slope, line.chi_squared) == close((-0.48053340745e200, 8 * 1.483294149), 1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_york_finds_the_global_minimum(seed):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(2, 6))
    (sx, sy), rho = random.lognormal(-1, 2, (2, 6)), random.uniform(-0.95, 0.95, 6) * (seed % 2)
    b = np.tan(np.linspace(-1.5707, 1.5707, 100_001))[:, None]
    w = 1 / (sy**2 + b**2 * sx**2 - 2 * b * rho * sx * sy)
    gaps = y - b * x - ((w * (y - b * x)).sum(1) / w.sum(1))[:, None]
    scanned = (w * gaps**2).sum(1).min()
    found = bestline.york(x, y, x_sigma=sx, y_sigma=sy, correlation=rho).chi_squared
    assert scanned * 0.99 <= found <= scanned * (1 + 1e-12)


def test_york_with_exact_x_is_weighted_least_squares():
    line = bestline.york(*PEARSON, x_sigma=0, y_sigma=YORK["y_sigma"])
    peer, covariance = np.polyfit(*PEARSON, 1, w=1 / YORK["y_sigma"], cov="unscaled")
    assert (line.slope, line.intercept) == close(tuple(peer), 1e-12)
    assert (line.slope_se, line.intercept_se) == close(tuple(np.sqrt(np.diag(covariance))), 1e-12)
    assert bestline.york(X, [7] * 5, x_sigma=1, y_sigma=1).slope == 0


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([0, 1, 0, 1], [0, 0, 9, 9], {}, "did not converge"),
        (X, Y, {"x_sigma": [1, 1, -1, 1, 1]}, "negative at position 2"),
        (X, Y, {"correlation": 1.5}, "between -1 and 1"),
    ],
)
def test_york_refuses(x, y, options, message):
    with pytest.raises(DataError, match=message):
        bestline.york(x, y, **{"x_sigma": 1, "y_sigma": 1, **options})


def by_svd(x, y, ratio):
    points = np.c_[x - x.mean(), (y - y.mean()) / math.sqrt(ratio)]
    across, up = np.linalg.svd(points)[2][0]
    slope = up / across * math.sqrt(ratio)
    return slope, y.mean() - slope * x.mean()


@pytest.mark.parametrize("ratio", [0.01, 1, 4])
@pytest.mark.parametrize("last", [7.4, 1e4])
def test_deming_and_its_jackknife(ratio, last):
    x, y = np.array(PEARSON)
    x[-1] = last
    line = bestline.deming(x, y, ratio=ratio)
    assert (line.slope, line.intercept) == close(by_svd(x, y, ratio), 1e-11)
    others = np.array([by_svd(np.delete(x, i), np.delete(y, i), ratio) for i in range(10)])
    assert (line.slope_se, line.intercept_se) == close(tuple(others.std(axis=0) * 3), 1e-10)


def test_deming_edges():
    assert round(bestline.deming(*PEARSON).slope, 5) == -0.54556  # Pearson's own answer
    exact = bestline.deming([2**62 + v for v in X], [3 * (2**62 + v) for v in X])
    assert (exact.slope, exact.intercept, exact.slope_se) == (3, 0, 0)
    assert math.isnan(bestline.deming([1, 2], [3, 5]).slope_se)
    with pytest.raises(DataError, match="uncorrelated"):
        bestline.deming([0, 1, 0, 1], [0, 0, 9, 9])
    with pytest.raises(DataError, match="more than 0"):
        bestline.deming(X, Y, ratio=0)


def tied_inputs(seed):
    random = np.random.default_rng(seed)
    n = random.integers(3, 90)
    x, y = random.integers(0, random.integers(2, 15), (2, n))
    x[:2] = 0, 1
    wide = random.normal(size=(2, n)) * 10.0 ** random.integers(-150, 150, (2, n))
    return [
        (x, y),
        (x / 10, y / 10 + x / 10),
        (x + 2**62, y * 2**58),
        (x / 10, 0.3 * x + 0.1),
        (x + 1e12, random.standard_cauchy(n)),
        (np.array([Decimal(int(v)) / 10 for v in x]), y),
        wide,
    ][seed % 7]


@pytest.mark.parametrize("seed", range(42))
def test_theil_sen_equals_the_brute_force_median(seed, each_way):
    x, y = tied_inputs(seed)
    points = [(Fraction(a), Fraction(b)) for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    slope = statistics.median(
        (d - b) / (c - a) for (a, b), (c, d) in combinations(points, 2) if a != c
    )
    line = bestline.theil_sen(x, y)
    assert line.slope == float(slope)
    assert line.intercept == float(statistics.median(b - slope * a for a, b in points))
    ranks = [
        stats.rankdata([sorted(set(c)).index(v) for v in c]) for c in zip(*points, strict=True)
    ]
    assert line.kendall_tau == close(stats.kendalltau(*ranks).statistic)


def test_theil_sen_and_its_interval_against_scipy():
    random = np.random.default_rng(0)
    x = random.integers(0, 300, 1_500)
    y = x / 3 + random.standard_cauchy(1_500)
    line, peer = bestline.theil_sen(x, y), stats.theilslopes(y, x, 0.9, method="joint")
    assert (line.slope, line.intercept, *line.slope_interval(0.9)) == close(tuple(peer), 1e-11)


def test_mann_kendall_is_scipys_normal_test_with_a_continuity_correction():
    random = np.random.default_rng(2)
    x, y = random.integers(0, 40, 400), random.integers(0, 9, 400)
    s = np.sum(np.sign(x - x[:, None]) * np.sign(y - y[:, None])) / 2
    z = stats.norm.isf(stats.kendalltau(x, y, method="asymptotic").pvalue / 2)
    line = bestline.theil_sen(x, y)
    assert line.slope_p == close(2 * stats.norm.sf(z * (abs(s) - 1) / abs(s)), 1e-11)
    assert line.to_dict()["kendall_tau"] == close(stats.kendalltau(x, y).statistic)
    flat = bestline.theil_sen(X, [3] * 5)
    assert (math.isnan(flat.kendall_tau), flat.slope_p) == (True, 1)
    assert "tau is undefined" in flat.notes[-1]


@pytest.mark.parametrize("decimals", [1, 17])
def test_many_points_take_little_memory_and_tell_their_progress(caplog, decimals):
    random = np.random.default_rng(3)
    x, y = random.normal(size=(2, 200_000)).round(decimals)
    bestline.deming(x, y).slope_interval()  # loads Numba and SciPy, which take memory too
    with caplog.at_level("DEBUG", "bestline"):
        tracemalloc.start()
        line = bestline.theil_sen(x, y)
        line.slope_interval()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 150 * len(x)
    assert line.kendall_tau == close(stats.kendalltau(x, y).statistic, 1e-11)
    shares = [record.done for record in caplog.records if hasattr(record, "done")]
    assert 0 < shares[0] <= shares[-1] == 1


def test_theil_sen_edges():
    assert bestline.theil_sen(X, np.uint8([200, 150, 110, 40, 10])).slope == -195 / 4
    few = bestline.theil_sen([1, 2, 3], [1, 4, 5])
    assert few.slope_interval() == (-math.inf, math.inf)
    assert "too few" in few.notes[0]
    days = np.datetime64("2026-01-01") + np.array(X)
    assert bestline.theil_sen(days, [0, 1, 2, 3, 99], per="week").slope == 7


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        (["--method", "theil-sen"], bestline.theil_sen(*PEARSON)),
        (["--method", "deming", "--ratio", "2"], bestline.deming(*PEARSON, ratio=2)),
        (["--method", "york", "--x-sigma", "sx", "--sigma", "sy"], bestline.york(*PEARSON, **YORK)),
    ],
)
def test_each_method_shares_the_report_json_and_plot(run, csv, tmp_path, flags, line):
    rows = zip(*PEARSON, *YORK.values(), strict=True)
    path = csv("x,y,sx,sy\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    outputs = "--plot", tmp_path / "a.png", "--report", tmp_path / "a.html"
    assert run("fit", path, *flags, *outputs).stdout == f"{line}\n"
    assert json.loads(run("fit", path, *flags, "--json", "--predict", 3).stdout) == line.to_dict(
        predict=[3]
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert line.equation in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert pickle.loads(pickle.dumps(line)).to_dict() == line.to_dict()
    for flag in ("--through-origin", "--steps"):
        assert run("fit", path, *flags, flag).exit_code == 2


@pytest.mark.parametrize("method", [bestline.theil_sen, bestline.deming])
def test_later_changes_to_the_arrays_never_reach_a_plot(method):
    x = np.arange(30_000.0)
    y = x + np.sin(x)
    small, large = method(x[:5], y[:5]), method(x, y)
    before = small.to_image()
    y[:] = 0
    assert small.to_image() == before
    with pytest.raises(DataError, match="changed"):
        large.to_image()
