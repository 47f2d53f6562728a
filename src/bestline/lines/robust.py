"""Standard errors that allow for unequal spread or for autocorrelation."""

import math

import numpy as np

from bestline.errors import DataError
from bestline.lines.diagnostics import Diagnostics, Residuals
from bestline.sums.exact_line import over_runs
from bestline.sums.model import Errors, Model
from bestline.sums.sums import Array


def errors_by(method: str, diagnostics: Diagnostics, lags: int | None) -> Errors:
    if method == "hc3":
        return hc3(diagnostics)
    model, residuals = diagnostics.model, diagnostics.residuals().take(diagnostics.order)
    errors = hac(model, residuals, lags) if method == "hac" else ar1(model, residuals)
    return errors._replace(in_x_order=diagnostics.order is not None)


def hc3(diagnostics: Diagnostics) -> Errors:
    """MacKinnon and White's sandwich, with each residual divided by 1 − leverage."""
    model = diagnostics.model

    def covariance(rows: slice) -> tuple[float, float, float]:
        _, part = diagnostics.read(rows)
        with np.errstate(all="ignore"):  # 0 / 0 at leverage 1 makes the errors undefined
            inflated = part.e / part.one_minus_h
        return _covariance(inflated * part.level(model), inflated * part.across, model.df)

    height, cross, slope = map(sum, zip(*over_runs(covariance, model.sums.n), strict=True))
    return Errors("hc3", height, cross, slope, model.df)


def hac(model: Model, residuals: Residuals, lags: int | None) -> Errors:
    """Newey and West's sandwich, with Bartlett's weights, times n / df."""
    n = model.sums.n
    if lags is None:
        lags = min(n - 1, math.floor(4 * (n / 100) ** (2 / 9) + 1e-9))  # 16, at n = 51,200
    elif lags >= n:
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
    # Not `@`: the linear algebra library's own threads would fight with ours.
    pairs = (height, height), (height, slope), (slope, slope)
    a, b, c = (factor * float(np.einsum("i,i", p, q)) for p, q in pairs)
    return a, b, c


def _moving_sums(values: Array, width: int) -> Array:
    totals = np.cumsum(np.concatenate([np.zeros(width), values, np.zeros(width - 1)]))
    return np.asarray(totals[width:] - totals[:-width])
