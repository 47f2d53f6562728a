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
    assert raised.mean(axis=0)[:3] == pytest.approx(0.01, abs=0.008)
    assert raised.mean(axis=0)[3] <= 0.018  # among many points, chance moves no line far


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
    assert f"{low:.4f} to {high:.4f}" in flags(x, series[0])["autocorrelation"]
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


def share_flagged(name, draw, trials=300, call=bestline.fit, **options):
    random = np.random.default_rng(7)
    lines = (call(*draw(random), **options) for _ in range(trials))
    return np.mean([any(c.flagged and c.name == name for c in line.checks()) for line in lines])


def series(random, n, rho):
    from scipy.signal import lfilter

    return np.arange(n), 0.1 * np.arange(n) + lfilter([1], [1, -rho], random.normal(size=2 * n))[n:]


@pytest.mark.parametrize("by_x_first", [False, True])
def test_sorting_by_y_makes_no_runs(by_x_first):
    def draw(random):
        x = random.integers(0, 10, 100) if by_x_first else random.uniform(0, 10, 100)
        y = x + 2 * random.normal(size=100)
        order = np.lexsort((y, x)) if by_x_first else np.argsort(y)
        return x[order], y[order]

    assert share_flagged("autocorrelation", draw) < 0.05


@pytest.mark.parametrize("n", [30, 100])
def test_runs_are_no_bend_and_hide_none(n):
    def bent(random):
        x, y = series(random, n, 0.7)
        return x, y + 40 * (x / n - 0.5) ** 2

    assert share_flagged("curvature", lambda r: series(r, n, 0.7), standard_errors="ar1") < 0.08
    assert share_flagged("curvature", bent, 100, standard_errors="ar1") > (0.9 if n > 30 else 0.5)
    assert share_flagged("autocorrelation", lambda r: series(r, n, 0.7), 100) > 0.65


def test_only_a_point_that_changes_the_answer_is_influential():
    def with_errors(errors):
        return np.linspace(0, 10, len(errors)), np.linspace(0, 10, len(errors)) + errors

    name, fan = "influential_point", bestline.PRESETS["fanning"]
    assert share_flagged(name, lambda r: with_errors(r.exponential(size=300))) < 0.05
    assert share_flagged(name, lambda r: fan.draw(int(r.integers(10**6)))) < 0.05
    assert (
        share_flagged(name, lambda r: with_errors(r.normal(size=100) + 8 * np.eye(100)[50])) > 0.95
    )
    message = flags(range(1, 8), [1, 2.1, 2.9, 7, 5, 6.1, 6.9])[name]
    assert "an outlier" in message
    assert "without it the intercept is 0.0286, not 0.457" in message


def test_a_bend_too_slight_to_matter_is_not_flagged():
    x, errors = np.linspace(-1, 1, 500_000), np.random.default_rng(0).normal(size=500_000)
    assert flags(x, x + 0.025 * x**2 / np.std(x**2) + errors) == {}


def test_a_curve_gets_the_log_that_straightens_it_and_no_advice_on_errors():
    t = np.arange(0, 55, 5)
    (decay,) = flags(t, 9 * np.exp(-t / 20)).values()
    assert "log of y" in decay
    assert (
        "log of x" in flags([1e6, 1e5, 1e4, 1e3, 1e2], [15.1, 18.5, 21.9, 25.2, 28.6])["curvature"]
    )
    t = np.linspace(-1, 1, 60)
    assert list(flags(t, t**3 + 1e-3 * np.random.default_rng(0).normal(size=60)))[:1] == [
        "curvature"
    ]


def test_theil_sen_says_when_its_interval_is_too_narrow():
    def tied(random):
        return np.arange(60), (0.02 * np.arange(60) + random.normal(size=60)).round()

    call = bestline.theil_sen
    assert share_flagged("autocorrelation", lambda r: series(r, 80, 0.6), 60, call) > 0.9
    assert share_flagged("autocorrelation", lambda r: series(r, 80, 0), 200, call) < 0.04
    assert share_flagged("ties", tied, 30, call) > 0.9
    assert share_flagged("ties", lambda r: series(r, 80, 0), 30, call) == 0


def test_several_samples_are_not_replicates():
    fit = bestline.fit([0, 5, 10, 20], [0.01, 0.5, 1.01, 1.99])
    with pytest.raises(bestline.DataError, match="one at a time"):
        fit.inverse([0.1, 0.5, 1.9])
    assert fit.inverse([0.49, 0.5, 0.53]).value == pytest.approx(5, abs=0.1)
