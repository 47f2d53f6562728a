"""Standard errors that allow for unequal spread or for autocorrelation."""

import math

import numpy as np

from bestline.core.sums import Array
from bestline.errors import DataError
from bestline.stats.model import Errors, Model
from bestline.stats.residuals import Residuals

METHODS = ("classical", "hc3", "hac", "ar1")


def errors_by(method: str, model: Model, residuals: Residuals, lags: int | None) -> Errors:
    if method == "hac":
        return hac(model, residuals, lags)
    return hc3(model, residuals) if method == "hc3" else ar1(model, residuals)


def hc3(model: Model, residuals: Residuals) -> Errors:
    """MacKinnon and White's sandwich, with each residual divided by 1 − leverage."""
    with np.errstate(all="ignore"):  # 0 / 0 at leverage 1 makes the errors undefined
        inflated = residuals.e / residuals.room
    scores = inflated * residuals.level(model), inflated * residuals.across
    return Errors("hc3", *_covariance(*scores, model.df), model.df)


def hac(model: Model, residuals: Residuals, lags: int | None) -> Errors:
    """Newey and West's sandwich, with Bartlett's weights, times n / df."""
    n = model.sums.n
    if lags is None:
        lags = min(n - 1, math.floor(4 * (n / 100) ** (2 / 9)))
    elif not (isinstance(lags, int | np.integer) and 0 <= lags < n):
        raise DataError(f"lags is {lags!r}; give a whole number from 0 to {n - 1}")
    # Bartlett's weights are those of squared moving sums, which take one pass for any lags.
    scores = residuals.e * residuals.level(model), residuals.e * residuals.across
    height, slope = (_moving_sums(score, lags + 1) for score in scores)
    return Errors("hac", *_covariance(height, slope, n / (lags + 1)), model.df, lags=int(lags))


def ar1(model: Model, residuals: Residuals) -> Errors:
    """Classical errors for the number of independent points that the series is worth."""
    n, e = model.sums.n, residuals.e
    rho = float(e[1:] @ e[:-1])
    df = min(n, n * (1 - rho) / (1 + rho)) - (n - model.df)
    if df <= 0:
        return Errors("ar1", math.nan, math.nan, math.nan, math.nan, rho=rho)
    factor = model.df / df
    return Errors("ar1", 0.0 if model.through_origin else factor, 0.0, factor, df, rho=rho)


def _covariance(height: Array, slope: Array, factor: float) -> tuple[float, float, float]:
    a, b, c = (
        factor * float(p @ q) for p, q in ((height, height), (height, slope), (slope, slope))
    )
    return a, b, c


def _moving_sums(values: Array, width: int) -> Array:
    totals = np.cumsum(np.concatenate([np.zeros(width), values, np.zeros(width - 1)]))
    return np.asarray(totals[width:] - totals[:-width])
