"""`calibrate`: a line through standards, the checks that a laboratory makes, and unknowns."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bestline.api.fit import fit, fit_source
from bestline.api.fitted import Fit
from bestline.api.plain import plain
from bestline.column import Column
from bestline.errors import DataError
from bestline.rows.batch import Batch
from bestline.rows.sources import source_of
from bestline.rows.values import column_from, listed
from bestline.show.calibration import Results, Standard, Trial, Unknown, calibration_report
from bestline.show.document import Document, as_text
from bestline.show.equation import Equation
from bestline.sums.sums import Array

MOST_ROWS = 100_000


@dataclass(frozen=True)
class Calibration:
    """The standards' `fit`, and in `results` all that the report adds to it."""

    fit: Fit
    results: Results

    @property
    def unknowns(self) -> tuple[Unknown, ...]:
        return self.results.unknowns

    def to_dict(self) -> dict[str, Any]:
        """Return the fit's results and the calibration's, ready for JSON."""
        return self.fit.to_dict(self.results.level) | dict(plain(self.results))

    def __str__(self) -> str:
        return as_text(self._document())

    def _repr_html_(self) -> str:
        from bestline.show.html import notebook_view

        return notebook_view(self._document())

    def _document(self) -> Document:
        line_report = self.fit._document(self.results.level, (), {})
        return line_report + calibration_report(self.results, self.fit._caption())


def calibrate(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    unknowns: Iterable[Any] = (),
    weights: Any = None,
    sigma: Any = None,
    new_weight: float | None = None,
    new_sigma: float | None = None,
    through_origin: bool = False,
    level: float = 0.95,
    alpha: float = 0.05,
    missing: str = "drop",
) -> Calibration:
    """Fit readings y to amounts x, and estimate the amount in each unknown.

    Each of `unknowns` is one sample: a reading, or a list of its replicates. A row with a y and
    no x is an unknown too. After a column of weights or sigmas an unknown needs its own: its
    row's, or else `new_weight` or `new_sigma`.
    """
    source = source_of(x, y, data, weights, sigma)
    samples: list[tuple[str, Any, dict[str, Any]]] = []
    new_point = {"weight": new_weight, "sigma": new_sigma}
    standards: list[Batch] = []
    for batch in source.batches():
        if sum(earlier.size for earlier in standards) + batch.size > MOST_ROWS:
            raise DataError(f"a calibration lists every row, and takes {MOST_ROWS:,}; use fit")
        is_unknown = batch.x.missing() & ~batch.y.missing()
        samples += [_sample(batch, row, new_point) for row in np.flatnonzero(is_unknown).tolist()]
        standards.append(batch._replace(set_aside=is_unknown))
    samples += [
        (f"unknown {k}", given, new_point) for k, given in enumerate(listed(unknowns), start=1)
    ]

    line = fit_source(source._replace(batches=lambda: standards), through_origin, missing=missing)
    if line.per:
        raise DataError("a calibration needs amounts as x, not times")
    rows, equation = line._origin.rows().points, line._caption()
    amounts, readings = rows.x.floats(), rows.y.floats()
    found, errors = _back_calculated(line, amounts)
    results = Results(
        level,
        alpha,
        tuple(map(Standard, *(column.tolist() for column in (amounts, readings, found, errors)))),
        line.lack_of_fit(),
        _trials(amounts, readings, through_origin),
        None if line.weighting else line.detection_limits(alpha),
        tuple(_unknown(line, equation, level, *sample) for sample in samples),
    )
    return Calibration(line, results)


def _sample(batch: Batch, row: int, new_point: dict[str, Any]) -> tuple[str, Any, dict[str, Any]]:
    def value(column: Column) -> float:
        return float(column.scaled(slice(row, row + 1)).floats()[0])

    if batch.w is not None and batch.names.w is not None and not batch.w.missing()[row]:
        new_point = {"sigma" if batch.weighting == "sigma" else "weight": value(batch.w)}
    return batch.place(row), value(batch.y), new_point


def _unknown(
    line: Fit, equation: Equation, level: float, name: str, given: Any, new_point: dict[str, Any]
) -> Unknown:
    try:
        estimate = line.inverse(given, level, **new_point)
    except DataError as error:
        raise DataError(f"{name}: {error}") from None
    readings = tuple(column_from(listed(given), name).scaled().floats().tolist())
    return Unknown(name, readings, *estimate, equation.is_outside(estimate.value))


def _back_calculated(line: Fit, amounts: Array) -> tuple[Array, Array]:
    """Return each standard's x as read off the line, and its error in percent."""
    residuals = np.asarray(line.points()["residual"])
    with np.errstate(all="ignore"):
        miss = residuals / (line.slope or math.nan)
        return amounts + miss, 100 * miss / np.where(amounts == 0, math.nan, amounts)


def _trials(amounts: Array, readings: Array, through_origin: bool) -> tuple[Trial, ...]:
    """Compare the weightings on the standards above zero, the only ones that all three can use."""
    amounts, readings = amounts[amounts > 0], readings[amounts > 0]
    if len(np.unique(amounts)) < 3:
        return ()
    trials = []
    for weights in (None, "1/x", "1/x2"):
        line = fit(amounts, readings, weights=weights, through_origin=through_origin)
        errors = np.abs(_back_calculated(line, amounts)[1])
        lowest = float(errors[amounts == amounts.min()].mean())
        sizes = float(errors.mean()), float(errors.max()), lowest
        trials.append(Trial(weights or "none", line.n, line.slope, line.intercept, *sizes))
    return tuple(trials)
