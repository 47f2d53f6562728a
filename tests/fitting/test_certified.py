"""NIST's certified values (Statistical Reference Datasets, linear regression)."""

from pathlib import Path

import pytest

import bestline
from tests.truth import close

NORRIS = Path(__file__).parents[3] / "shared/data/reference/norris.csv"


def results(fit):
    table = fit.anova()
    return (
        fit.slope,
        fit.slope_se,
        fit.residual_sd,
        fit.r_squared,
        *table["sum_of_squares"][:2],
        table["f"][0],
    )


@pytest.mark.skipif(not NORRIS.exists(), reason="the reference data is not beside the project")
def test_norris():
    fit = bestline.fit(data=NORRIS)
    assert (fit.intercept, fit.intercept_se) == close((-0.262323073774029, 0.232818234301152))
    assert results(fit) == close(
        (
            1.00211681802045,
            0.429796848199937e-3,
            0.884796396144373,
            0.999993745883712,
            4255954.13232369,
            26.6173985294224,
            5436385.54079785,
        )
    )


def test_noint1():
    fit = bestline.fit(range(60, 71), range(130, 141), through_origin=True)
    assert results(fit) == close(
        (
            2.07438016528926,
            0.165289256198347e-1,
            3.56753034006338,
            0.999365492298663,
            200457.727272727,
            127.272727272727,
            15750.25,
        )
    )


def test_noint2():
    fit = bestline.fit([4, 5, 6], [3, 4, 4], through_origin=True)
    assert results(fit) == close(
        (
            0.727272727272727,
            0.420827318078432e-1,
            0.369274472937998,
            0.993348115299335,
            40.7272727272727,
            0.272727272727273,
            298.666666666667,
        )
    )
