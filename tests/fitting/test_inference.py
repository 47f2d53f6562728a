"""Errors, tests, intervals and influence against statsmodels, and coverage by simulation."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.stattools import durbin_watson

import bestline
from bestline import DataError
from tests.truth import X, Y, close, exact_line

RANDOM = np.random.default_rng(5)
XS = RANDOM.uniform(1, 10, 60)
YS = 2 + 0.3 * XS + RANDOM.normal(size=60) * np.sqrt(XS)
WS = RANDOM.uniform(0.2, 5, 60)
NEW = np.array([0.5, 4, 14])
WEIGHTINGS = {None: np.ones(60), "column": WS, "1/x": 1 / XS, "1/x2": 1 / XS**2}


def design(x, through_origin):
    return x[:, None] if through_origin else np.c_[np.ones(len(x)), x]


def both(weighting, through_origin, standard_errors="classical", **peer_options):
    weights = WS if weighting == "column" else weighting
    ours = bestline.fit(
        XS, YS, weights=weights, through_origin=through_origin, standard_errors=standard_errors
    )
    model = sm.WLS(YS, design(XS, through_origin), WEIGHTINGS[weighting])
    return ours, model.fit(use_t=True, **peer_options)


def same(value):
    return close(value, 1e-10)


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
class TestAgainstStatsmodels:
    @pytest.mark.parametrize(
        ("method", "options"),
        [
            ("classical", {}),
            ("hc3", {"cov_type": "HC3"}),
            ("hac", {"cov_type": "HAC", "cov_kwds": {"maxlags": 3, "use_correction": True}}),
        ],
    )
    def test_coefficients(self, weighting, through_origin, method, options):
        ours, peer = both(weighting, through_origin, method, **options)
        assert (ours.slope, ours.slope_se, ours.slope_p) == same(
            (peer.params[-1], peer.bse[-1], peer.pvalues[-1])
        )
        assert ours.slope_interval(0.9) == same(tuple(peer.conf_int(0.1)[-1]))
        assert ours.anova()["f"][0] == same(float(peer.tvalues[-1] ** 2))
        band = peer.get_prediction(design(NEW, through_origin)).conf_int()
        assert np.transpose(ours.mean_interval(NEW)) == same(band)
        assert ours.mean_interval(4) == same(tuple(band[1]))
        if not through_origin:
            assert (ours.intercept_se, ours.intercept_p) == same((peer.bse[0], peer.pvalues[0]))
            assert ours.intercept_interval() == same(tuple(peer.conf_int()[0]))
            assert ours.slope_intercept_covariance == same(peer.cov_params()[0, 1])

    def test_quality(self, weighting, through_origin):
        ours, peer = both(weighting, through_origin)
        assert (ours.r_squared, ours.adjusted_r_squared) == same((peer.rsquared, peer.rsquared_adj))
        assert (ours.rss, ours.df, ours.residual_sd**2) == same(
            (peer.ssr, peer.df_resid, peer.scale)
        )
        assert ours.anova()["sum_of_squares"].to_list() == same(
            [peer.ess, peer.ssr, peer.ess + peer.ssr]
        )
        assert ours.durbin_watson == same(durbin_watson(peer.wresid))
        t = (peer.params[-1] - 0.25) / peer.bse[-1]
        assert ours.test_slope(0.25) == same(
            (t, peer.df_resid, 2 * stats.t.sf(abs(t), peer.df_resid))
        )

    def test_prediction_interval(self, weighting, through_origin):
        ours, peer = both(weighting, through_origin)
        new_weight = {None: 1.0, "column": NEW, "1/x": 1 / NEW, "1/x2": 1 / NEW**2}[weighting]
        expected = peer.get_prediction(design(NEW, through_origin), weights=new_weight).conf_int(
            obs=True
        )
        given = {"weight": NEW} if weighting == "column" else {}
        assert np.transpose(ours.prediction_interval(NEW, **given)) == same(expected)

    def test_points(self, weighting, through_origin):
        ours, peer = both(weighting, through_origin)
        influence = sm.OLS(peer.model.wendog, peer.model.wexog).fit().get_influence()
        points = ours.points()
        assert points["fitted"].to_numpy() == same(peer.fittedvalues)
        assert points["residual"].to_numpy() == same(peer.resid)
        assert points["leverage"].to_numpy() == same(influence.hat_matrix_diag)
        assert points["studentized"].to_numpy() == same(influence.resid_studentized_external)
        assert points["cooks_distance"].to_numpy() == same(influence.cooks_distance[0])


def test_known_sigmas():
    ours = bestline.fit(XS, YS, sigma=WS)
    peer = sm.WLS(YS, design(XS, False), WS**-2).fit(cov_type="fixed scale", use_t=False)
    assert (ours.intercept_se, ours.slope_se) == same(tuple(peer.bse))
    assert ours.slope_interval() == same(tuple(peer.conf_int()[1]))
    assert (ours.slope_p, ours.chi_squared) == same((peer.pvalues[1], peer.ssr))
    assert ours.chi_squared_p == same(stats.chi2.sf(peer.ssr, 58))
    assert bestline.fit([0, 1], [1, 3], sigma=[0.3, 0.4]).slope_se == same(0.5)


def test_ar1_errors_by_their_definition():
    x = np.arange(100.0)
    y = 0.1 * x + np.convolve(RANDOM.normal(size=102), [1, 1, 1], "valid")
    peer = sm.OLS(y, design(x, False)).fit()
    rho = peer.resid[1:] @ peer.resid[:-1] / peer.ssr
    m = 100 * (1 - rho) / (1 + rho)
    se = peer.bse * math.sqrt(98 / (m - 2))
    ours = bestline.fit(x, y, standard_errors="ar1")
    assert (ours.intercept_se, ours.slope_se) == same(tuple(se))
    assert ours.slope_interval() == same(stats.t.interval(0.95, m - 2, peer.params[1], se[1]))

    order = RANDOM.permutation(100)
    days = np.datetime64("2026-01-01") + order
    assert bestline.fit(days, y[order], standard_errors="ar1").slope_se == same(se[1])
    assert bestline.fit(x[order], y[order], standard_errors="ar1").slope_se == same(se[1])
    uneven = x[order] + np.linspace(0, 0.9, 100)  # no longer a series, so taken as given
    assert bestline.fit(uneven, y[order], standard_errors="ar1").slope_se < 0.7 * se[1]
    assert math.isnan(bestline.fit(x, np.cos(x / 16), standard_errors="ar1").slope_se)


@pytest.mark.parametrize("years", [10, 400])
def test_decimal_years_in_the_order_of_a_melted_table_are_a_series(years):
    x = (1600 + np.arange(12 * years) / 12).round(3)
    y = np.convolve(RANDOM.normal(size=len(x) + 4), np.ones(5), "valid")
    melted = np.arange(len(x)).reshape(-1, 12).T.ravel()[5:]  # every January, then February
    ours = bestline.fit(x[melted], y[melted], standard_errors="ar1")
    in_order = bestline.fit(x[np.sort(melted)], y[np.sort(melted)], standard_errors="ar1")
    assert ours.slope_se == same(in_order.slope_se)
    assert "rows in order of x" in str(ours)
    assert bestline.fit(x[melted], y[melted]).checks()[2].flagged


def test_a_new_point_never_gets_a_made_up_weight():
    for options, word in (({"weights": Y}, "weight="), ({"sigma": Y}, "sigma=")):
        with pytest.raises(DataError, match=word):
            bestline.fit(X, Y, **options).prediction_interval(2)
        with pytest.raises(DataError, match=word):
            bestline.fit(X, Y, **options).inverse(2)
    assert np.isnan(bestline.fit(XS, YS, weights="1/x").prediction_interval(-1)).all()
    with pytest.raises(DataError, match="classical"):
        bestline.fit(X, Y, standard_errors="hc3").prediction_interval(2)
    with pytest.raises(DataError, match="between 0 and 1"):
        bestline.fit(X, Y).slope_interval(95)


@pytest.mark.parametrize("copies", [1, 10_000])
def test_leverage_one(copies):
    fit = bestline.fit([0.1] * 3 * copies + [0.7], [1, 2, 4] * copies + [9], standard_errors="hc3")
    assert fit.points().row(-1)[-3:] == (1, None, None)
    assert math.isnan(fit.slope_se)
    assert "leverage 1" in fit.notes[0]


def test_influence_keeps_its_digits_beside_a_far_point_or_a_spike():
    for x, y in (([*X, 1e12], [*Y, 3.0]), ([*X, 2], [*Y, 1e12])):
        rest = exact_line(X, Y)
        spread = math.sqrt(1.2 * (1 + 1 / 5 + (x[5] - 2) ** 2 / 10))
        expected = (y[5] - rest["intercept"] - rest["slope"] * x[5]) / spread
        assert bestline.fit(x, y).points()["studentized"][5] == same(expected)


def test_lack_of_fit_against_nested_models():
    x = np.repeat([1.0, 2, 4, 7, 9], [3, 1, 4, 2, 2])
    y, w = x**1.2 + RANDOM.normal(size=12) / 3, RANDOM.uniform(1, 3, 12)
    means = sm.WLS(y, (x[:, None] == np.unique(x)).astype(float), w).fit()
    f, p, df = means.compare_f_test(sm.WLS(y, design(x, False), w).fit())
    test = bestline.fit(x, y, weights=w).lack_of_fit()
    assert (test.statistic, test.p) == same((f, p))
    assert test.df == (df, 7)
    assert math.isnan(bestline.fit(X, Y).lack_of_fit().p)


@pytest.mark.parametrize("options", [{"weights": "1/x2"}, {"sigma": 0.1 * XS[:8]}, {}])
def test_95_percent_intervals_cover_95_percent(options):
    random, x, trials = np.random.default_rng(6), XS[:8], 1_500
    sd = (lambda at: 0.1 * at) if options else (lambda at: 0.5)
    new = {"sigma": sd(9)} if "sigma" in options else {}
    hits = np.zeros(4)
    for _ in range(trials):
        fit = bestline.fit(x, 1 + 2 * x + sd(x) * random.normal(size=8), **options)
        intervals = (
            fit.slope_interval(),
            fit.intercept_interval(),
            fit.mean_interval(9),
            fit.prediction_interval(9, **new),
        )
        truths = 2, 1, 19, 19 + sd(9) * random.normal()
        hits += [low < truth < high for (low, high), truth in zip(intervals, truths, strict=True)]
    assert hits / trials == pytest.approx(0.95, abs=0.017)  # three standard errors
