"""Simulated data, the presets and repeated sampling."""

import numpy as np
import pytest
from scipy import stats

import bestline
from bestline.teaching.presets import PRESETS
from bestline.teaching.simulation import sample_slopes, simulate

SETTINGS = {"slope": 2, "noise": 1, "n": 30, "seed": 7}


def test_x_is_uniform_and_the_noise_normal():
    x, y = simulate(slope=2, intercept=-1, noise=3, n=5_000, seed=1, x_range=(4, 6))
    assert stats.kstest(x, stats.uniform(4, 2).cdf).pvalue > 0.01
    assert stats.kstest(y - (2 * x - 1), stats.norm(0, 3).cdf).pvalue > 0.01


def test_one_seed_keeps_its_draws_whatever_the_settings():
    x, noise = simulate(slope=0, noise=1, n=30, seed=7)
    more_x, more_y = simulate(slope=2, intercept=5, noise=3, n=500, seed=7)
    assert (more_x[:30] == x).all()
    assert more_y[:30] == pytest.approx(5 + 2 * x + 3 * noise, rel=1e-15)


def test_no_seed_gives_a_new_sample():
    first, second = (simulate(slope=1, noise=1, n=5)[0] for _ in range(2))
    assert (first != second).all()


@pytest.mark.parametrize(
    "bad",
    [
        {"n": 0},
        {"n": 2.5},
        {"n": 10**12},
        {"noise": -1},
        {"noise": np.nan},
        {"slope": np.inf},
        {"slope": 1e308},
        {"intercept": None},
        {"seed": -1},
        {"seed": "one"},
        {"x_range": (3, 3)},
        {"x_range": 5},
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(bestline.DataError, match=next(iter(bad))):
        simulate(**SETTINGS | bad)


def test_the_first_of_many_samples_is_the_simulated_one():
    sampling, (x, y) = sample_slopes(**SETTINGS), simulate(**SETTINGS)
    reference = stats.linregress(x, y)
    half = stats.t.ppf(0.975, 28) * reference.stderr
    first = sampling.low[0], sampling.slopes[0], sampling.high[0]
    assert first == pytest.approx(reference.slope + half * np.array([-1, 0, 1]), rel=1e-12)
    assert sampling.theory_sd == pytest.approx(1 / np.sqrt(30 * x.var()), rel=1e-12)


@pytest.mark.parametrize("n", [3, 40])
def test_slopes_follow_theory_and_intervals_catch_the_truth(n):
    sampling = sample_slopes(**SETTINGS | {"n": n}, samples=20_000)
    assert stats.kstest(sampling.slopes, stats.norm(2, sampling.theory_sd).cdf).pvalue > 0.01
    assert sampling.caught.mean() == pytest.approx(0.95, abs=0.005)
    edges, counts, expected = sampling.histogram()
    assert counts.sum() == 20_000
    assert expected == pytest.approx(np.diff(stats.norm(2, sampling.theory_sd).cdf(edges)) * 20_000)


@pytest.mark.parametrize("number", "1234")
def test_anscombes_sets_share_their_published_statistics(number):
    x, y = PRESETS[f"anscombe{number}"].draw()
    line = stats.linregress(x, y)
    assert (x.mean(), x.var(ddof=1)) == (9, 11)
    assert (y.mean(), line.slope, line.intercept) == pytest.approx((7.5, 0.5, 3), abs=0.003)
    assert line.rvalue == pytest.approx(0.816, abs=0.001)


@pytest.mark.parametrize(
    ("name", "check"),
    [("outlier", "influential_point"), ("curved", "curvature"), ("fanning", "unequal_spread")],
)
def test_a_preset_has_the_fault_that_it_teaches(name, check):
    for seed in range(10):
        checks = bestline.fit(*PRESETS[name].draw(seed)).checks()
        assert check in [found.name for found in checks if found.flagged]


def test_the_stray_point_plainly_changes_the_slope():
    for seed in range(10):
        x, y = PRESETS["outlier"].draw(seed)
        assert stats.linregress(x[1:], y[1:]).slope - stats.linregress(x, y).slope > 0.25
