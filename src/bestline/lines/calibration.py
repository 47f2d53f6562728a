"""`calibrate`: a line through standards, the checks that a laboratory makes, and unknowns."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bestline.column import Column
from bestline.errors import DataError
from bestline.lines.least_squares import Fit, fit, fit_source
from bestline.options import options_for, takes
from bestline.rows.batch import Batch, Source
from bestline.rows.sources import source_of
from bestline.rows.values import column_from, listed
from bestline.show.calibration import Results, Standard, Trial, Unknown, calibration_report
from bestline.show.document import Document, as_text
from bestline.show.plain import plain
from bestline.sums.sums import Array

NewPoint = dict[str, float | None]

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
        view = self.fit.view(self.results.level)
        return view.report + calibration_report(self.results, view.equation)


@takes("calibrate")
def calibrate(
    x: object = None,
    y: object = None,
    *,
    data: object = None,
    unknowns: Iterable[object] = (),
    new_weight: float | None = None,
    new_sigma: float | None = None,
    level: float = 0.95,
    alpha: float = 0.05,
    **keywords: object,
) -> Calibration:
    """Fit readings y to amounts x, and estimate the amount in each unknown.

    Each of `unknowns` is one sample: a reading, or a list of its replicates. A row with a y and
    no x is an unknown too. After a column of weights or sigmas an unknown needs its own: its
    row's, or else `new_weight` or `new_sigma`.
    """
    source = source_of(x, y, data, options_for("calibrate", keywords))
    samples: list[tuple[str, object, NewPoint]] = []
    new_point = {"weight": new_weight, "sigma": new_sigma}
    standards: list[Batch] = []
    for batch in source.batches():
        if sum(earlier.size for earlier in standards) + batch.size > MOST_ROWS:
            raise DataError(f"a calibration lists every row, and takes {MOST_ROWS:,}; use fit")
        is_unknown = batch.x.missing() & ~batch.y.missing()
        for _, unwanted in batch.unwanted:
            is_unknown &= ~unwanted
        rows = np.flatnonzero(is_unknown).tolist()
        samples += [_sample(batch, source, row, new_point) for row in rows]
        standards.append(batch._replace(unwanted=(*batch.unwanted, (None, is_unknown))))
    samples += [
        (f"unknown {k}", given, new_point) for k, given in enumerate(listed(unknowns), start=1)
    ]

    line = fit_source(source._replace(batches=lambda: standards))
    if line.per:
        raise DataError("a calibration needs amounts as x, not times")
    amounts, readings = line._dataset.rows().original
    found, errors = _back_calculated(line, amounts)
    results = Results(
        level,
        alpha,
        tuple(map(Standard, *(column.tolist() for column in (amounts, readings, found, errors)))),
        line.lack_of_fit(),
        () if source.is_straightened else _trials(amounts, readings, line.through_origin),
        None if line.weighting or source.is_straightened else line.detection_limits(alpha),
        tuple(_unknown(line, level, *sample) for sample in samples),
    )
    return Calibration(line, results)


def _sample(
    batch: Batch, source: Source, row: int, new_point: NewPoint
) -> tuple[str, object, NewPoint]:
    def value(column: Column) -> float:
        return float(column.scaled(slice(row, row + 1)).floats()[0])

    if batch.w is not None and source.names.w is not None and not batch.w.missing()[row]:
        new_point = {"sigma" if source.weighting == "sigma" else "weight": value(batch.w)}
    return str(batch.places.at(row)), value(batch.y), new_point


def _unknown(line: Fit, level: float, name: str, given: object, new_point: NewPoint) -> Unknown:
    try:
        estimate = line.inverse(given, level, **new_point)
    except DataError as error:
        raise error.about(name) from None
    readings = tuple(column_from(listed(given), name).scaled().floats().tolist())
    return Unknown(
        name,
        readings,
        *estimate,
        line._equation.is_outside(float(line._dataset.axis.forward(np.array([estimate.value]))[0])),
    )


def _back_calculated(line: Fit, amounts: Array) -> tuple[Array, Array]:
    """Return each standard's x as read off the line, and its error in percent."""
    with np.errstate(all="ignore"):
        miss = np.asarray(line.residuals) / (line.slope or math.nan)
        if line.x_as:
            axis = line._dataset.axis
            miss = axis.back(axis.forward(amounts) + miss) - amounts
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
