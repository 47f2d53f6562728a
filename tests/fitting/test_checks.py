import numpy as np
import pytest

import bestline

# Anscombe (1973), "Graphs in statistical analysis".
X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = {
    "I": (X, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
    "II": (X, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
    "III": (X, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
    "IV": (
        [8] * 7 + [19, 8, 8, 8],
        [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89],
    ),
}


def flags(*data, **options):
    return {c.name: c.message for c in bestline.fit(*data, **options).checks() if c.flagged}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("I", []),
        ("II", ["curvature"]),
        ("III", ["influential_point"]),
        ("IV", ["influential_point"]),
    ],
)
def test_anscombe_is_flagged_for_the_right_reason(name, expected):
    assert list(flags(*ANSCOMBE[name])) == expected


def test_the_influential_point_is_named_with_the_slope_without_it():
    message = flags(*ANSCOMBE["III"])["influential_point"]
    assert "position 2 (x 13, y 12.74)" in message
    assert "without it the slope is 0.345" in message
    assert "undefined without it" in flags(*ANSCOMBE["IV"])["influential_point"]


def test_a_file_names_the_line(csv):
    rows = "".join(f"{x},{y}\n" for x, y in zip(*ANSCOMBE["III"], strict=True))
    assert "at line 6 " in flags(data=csv(f"A title\nx,y\n3,\n{rows}"))["influential_point"]


@pytest.mark.parametrize("draw", ["uniform", "normal"])
@pytest.mark.parametrize("n", [20, 500])
def test_clean_data_is_quiet(n, draw):
    random, trials = np.random.default_rng(n), 1_500
    raised = np.array(
        [
            [check.flagged for check in bestline.fit(x, 2 * x + random.normal(size=n)).checks()]
            for x in getattr(random, draw)(size=(trials, n))
        ]
    )
    assert raised.any(axis=1).mean() <= 0.05
    assert raised.mean(axis=0) == pytest.approx(0.01, abs=0.008)


def test_fanning_is_flagged_until_it_is_weighted():
    random = np.random.default_rng(1)
    x = random.uniform(1, 10, 100)
    y = 2 * x + x * random.normal(size=100)
    assert "grows with x" in flags(x, y)["unequal_spread"]
    assert flags(x, y, weights="1/x2") == {}


def test_autocorrelation_quotes_the_ar1_interval():
    from scipy.signal import lfilter

    random, x = np.random.default_rng(2), np.arange(100)
    series = 0.1 * x + lfilter([1], [1, -0.7], random.normal(size=(600, 200)))[:, 100:]
    low, high = bestline.fit(x, series[0], standard_errors="ar1").slope_interval()
    assert f"{low:.3g} to {high:.3g}" in flags(x, series[0])["autocorrelation"]
    covered = {}
    for method in ("classical", "hac", "ar1"):
        ends = np.array(
            [bestline.fit(x, y, standard_errors=method).slope_interval() for y in series]
        )
        covered[method] = ((ends[:, 0] < 0.1) & (ends[:, 1] > 0.1)).mean()
    assert covered == pytest.approx({"classical": 0.59, "hac": 0.79, "ar1": 0.93}, abs=0.05)


def test_dust_raises_no_flag():
    x = np.linspace(0, 50, 400)
    assert flags(x, 0.1 * x + 0.3) == flags(x, np.full(400, 0.7)) == flags([1, 2], [3, 5]) == {}


def test_one_slip_in_an_exact_line_is_found():
    y = [2.0 * x for x in range(10)]
    y[6] = 21
    assert "without it the slope is 2," in flags(range(10), y)["influential_point"]


def test_the_report_says_when_the_checks_were_not_run():
    x = np.arange(1_000_001.0)
    fit = bestline.fit(x, x * x)
    assert "checks were not run: too large" in str(fit)
    assert fit.checks()[0].flagged


@pytest.mark.parametrize("x", [np.arange(5), np.arange(10), np.array([1, 5, 10, 50, 100, 1000])])
def test_rounded_readings_and_wide_standards_are_not_influential(x):
    ys = (2 * x + np.random.default_rng(3).normal(0, 0.05, (300, len(x)))).round(1)
    assert np.mean(["influential_point" in flags(x, y) for y in ys]) < 0.03


def test_a_slope_that_rests_on_one_far_point_is_flagged():
    x, y = [1, 1.1, 0.9, 1.2, 0.8, 1.05, 30], [5, 3, 4, 6, 5, 3, 40]
    assert "others show no clear slope" in flags(x, y)["influential_point"]


def test_the_next_step_suits_the_fit():
    x = np.arange(1.0, 61)
    wavy = x + np.sin(x / 2)
    assert "free intercept" in flags(x, wavy + 50, through_origin=True)["curvature"]
    assert "chosen allow" in flags(x, wavy, standard_errors="ar1")["autocorrelation"]
    assert "with weights" in flags(x, wavy, sigma=1)["autocorrelation"]
