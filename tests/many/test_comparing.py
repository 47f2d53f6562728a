import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from bestline import DataError, compare_slopes, fit, theil_sen
from tests.many.helpers import noisy
from tests.truth import X, Y, close


@pytest.mark.parametrize("weighted", [False, True])
def test_it_is_the_analysis_of_covariance(weighted):
    x, y = noisy(60)
    frame = pd.DataFrame({"x": x, "y": y, "g": np.arange(60) % 7 % 3, "w": x if weighted else 1.0})
    separate, parallel = (
        smf.wls(f"y ~ x {sign} C(g)", frame, weights=frame["w"]).fit() for sign in "*+"
    )
    f, p, _ = separate.compare_f_test(parallel)
    weights = "w" if weighted else None
    test = compare_slopes(
        *[fit("x", "y", data=rows, weights=weights) for _, rows in frame.groupby("g")]
    )
    assert (test.statistic, test.p) == close((f, p), 1e-10)
    assert test.df == (2, 54)


def test_known_sigmas_give_a_normal_test():
    test = compare_slopes(fit(X, Y, sigma=1), fit(X, X, sigma=2))
    z = 0.2 / math.sqrt(1 / 10 + 4 / 10)
    assert (test.statistic, test.p) == close((z * z, 2 * stats.norm.sf(z)))
    assert test.df == (1, math.inf)


def test_perfect_lines():
    assert compare_slopes(fit(X, X), fit(X, X[::-1])) == (math.inf, (1, 6), 0)
    assert math.isnan(compare_slopes(fit(X, X), fit(X, X)).p)
    assert math.isnan(compare_slopes(fit([1, 2], [1, 2]), fit([1, 2], [2, 1])).p)


@pytest.mark.parametrize(
    ("others", "cause"),
    [
        ([], "two or more"),
        ([theil_sen(X, Y)], "least-squares"),
        ([fit(X, Y, standard_errors="hc3")], "classical"),
        ([fit(X, Y, sigma=1)], "differ in weighting"),
        ([fit(np.array(X, "M8[D]"), Y)], "differ in per"),
    ],
)
def test_unlike_fits_are_refused(others, cause):
    with pytest.raises(DataError, match=cause):
        compare_slopes(fit(X, Y), *others)
