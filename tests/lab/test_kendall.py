import math
from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats

from bestline.lines.kendall import mann_kendall_p, score_variance, sen_ranks, ties_in
from tests.truth import close


def score(x, y):
    pairs = combinations(zip(x, y, strict=True), 2)
    return int(sum(np.sign(c - a) * np.sign(d - b) for (a, b), (c, d) in pairs))


def textbook_p(y):
    """For evenly spaced x, as in Gilbert (1987), Statistical Methods for Environmental Pollution
    Monitoring, ch. 16."""
    n, s = len(y), score(range(len(y)), y)
    ties = sum(t * (t - 1) * (2 * t + 5) for t in Counter(y).values())
    variance = (n * (n - 1) * (2 * n + 5) - ties) / 18
    return math.erfc((abs(s) - 1) / math.sqrt(2 * variance)) if s else 1.0


@pytest.mark.parametrize("x", [[1, 2, 3, 4, 5, 6], [1, 1, 1, 2, 3, 3], [1, 2]])
@pytest.mark.parametrize("y", [[1, 2, 3, 4, 5, 6], [1, 2, 2, 2, 2, 3], [4] * 6])
def test_the_variance_is_that_over_every_shuffle(x, y):
    y = y[: len(x)]
    every = np.var([score(x, shuffled) for shuffled in permutations(y)])
    assert score_variance(len(x), ties_in(np.array(x)), ties_in(np.array(y))) == close(every)


def test_many_series_at_once_with_gaps():
    random = np.random.default_rng(0)
    ys = (random.integers(0, 6, (40, 15)) + np.arange(15) // 4).astype(float)
    ys[random.random(ys.shape) < 0.2], ys[0], ys[1, 1:] = np.nan, 3, np.nan
    series = [y[~np.isnan(y)].tolist() for y in ys]
    scores, n = np.array([(score(range(len(y)), y), len(y)) for y in series]).T
    found = mann_kendall_p(scores, n, y_ties=ties_in(np.sort(ys)))
    assert found.tolist() == close(list(map(textbook_p, series)), 1e-12)


def test_sens_ranks_pick_scipys_interval():
    random = np.random.default_rng(1)
    xs, y = np.sort(random.integers(0, 12, (5, 25))), random.normal(size=25)
    for x, *ranks in zip(xs, *sen_ranks(25, ties_in(xs), 0.9), strict=True):
        pairs = combinations(zip(x, y, strict=True), 2)
        slopes = np.sort([(d - b) / (c - a) for (a, b), (c, d) in pairs if a != c])
        assert tuple(slopes[ranks]) == close(stats.theilslopes(y, x, 0.9)[2:])
