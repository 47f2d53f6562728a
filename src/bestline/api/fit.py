"""`fit`: the least-squares line of two columns."""

import sys
from typing import Any

from bestline.api.fitted import Fit
from bestline.api.origin import take_in
from bestline.errors import DataError
from bestline.lines import robust
from bestline.lines.diagnostics import Diagnostics
from bestline.rows.sources import Source, source_of
from bestline.rows.values import library_of
from bestline.sums.model import model_of


def fit(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    weights: Any = None,
    sigma: Any = None,
    through_origin: bool = False,
    standard_errors: str = "classical",
    lags: int | None = None,
    per: str | None = None,
    missing: str = "drop",
) -> Fit:
    """Fit y = slope·x + intercept by least squares.

    >>> line = fit([1, 2, 3, 4, 5], [2.1, 3.9, 6.2, 7.8, 10.1])
    >>> line.equation
    'y = 1.99 × x + 0.05'

    Args:
        x, y: Values, or with `data` the names of columns. x may hold dates or durations.
        data: A dataframe, a mapping, the path of a file, or the result of `read`.
        weights: Relative weights, or "1/x" or "1/x2".
        sigma: Known standard deviations of y.
        through_origin: Fix the intercept at 0.
        standard_errors: "classical", "hc3", "hac" or "ar1".
        lags: The lags of "hac".
        per: The unit of time that the slope is per, from "second" to "year". The default is "day".
        missing: "drop" leaves out and counts each row with a missing value; "error" refuses it.

    Raises:
        DataError: The data has no line, or holds a value that cannot be used.
    """
    if "dask" in sys.modules and "dask" in (library_of(data), library_of(x), library_of(y)):
        from bestline.api.cluster import take_in_partitions

        if standard_errors != "classical" or lags is not None:
            raise DataError("only sums come back from Dask, so its standard errors are classical")
        sums, origin = take_in_partitions(x, y, data, weights, sigma, per, missing, through_origin)
        return Fit(model_of(sums, bool(through_origin), sigma is not None), origin)
    source = source_of(x, y, data, weights, sigma)
    return fit_source(source, through_origin, standard_errors, lags, per, missing)


def fit_source(
    source: Source,
    through_origin: bool = False,
    standard_errors: str = "classical",
    lags: int | None = None,
    per: str | None = None,
    missing: str = "drop",
) -> Fit:
    needs_rows, known_sigma = standard_errors != "classical", source.weighting == "sigma"
    if needs_rows or lags is not None:
        _check_robust_options(standard_errors, lags, known_sigma)
    sums, origin = take_in(source, per, missing, through_origin, keep=needs_rows)
    model = model_of(sums, bool(through_origin), known_sigma)
    if needs_rows:
        diagnostics = Diagnostics(model, origin.rows().points)
        errors = robust.errors_by(standard_errors, diagnostics, origin.axis.per is not None, lags)
        model = model._replace(robust=errors)
    return Fit(model, origin)


def _check_robust_options(method: str, lags: int | None, known_sigma: bool) -> None:
    if method not in robust.METHODS:
        raise DataError(f"standard_errors is {method!r}; choose one of {', '.join(robust.METHODS)}")
    if lags is not None and method != "hac":
        raise DataError("lags belong to hac standard errors; choose those, or leave lags out")
    if known_sigma:
        raise DataError(
            f"{method} standard errors come from the residuals, and known sigmas do not; "
            "give weights of 1/sigma² instead"
        )
