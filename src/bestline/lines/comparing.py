"""Whether several lines share one slope."""

import math
from collections.abc import Sequence
from fractions import Fraction

from bestline.distributions import chi_squared_tail, f_test
from bestline.records import Significance
from bestline.sums.model import Model
from bestline.sums.rational import rounded


def one_slope_test(models: Sequence[Model]) -> Significance:
    """F = [Σ Sxx·(slope − common slope)² / (k − 1)] / [Σ RSS / Σ df], each line at its own height.

    With known sigmas the denominator is 1, with infinite degrees of freedom.
    """
    sxy, sxx = sum(model.sxy for model in models), sum(model.sxx for model in models)
    between = sum(model.sxy**2 / model.sxx for model in models) - Fraction(sxy * sxy, sxx)
    extra = len(models) - 1
    if models[0].known_sigma:
        p = chi_squared_tail(rounded(between), extra)
        return Significance(rounded(between, extra), (extra, math.inf), p)
    df, rss = sum(model.df for model in models), sum(model.rss for model in models)
    return f_test(rounded(between * df, rss * extra), extra, df)
