"""What a calibration adds to the report of its line."""

import math
from typing import NamedTuple

from bestline.show.caption import Caption
from bestline.show.document import Document, Grid, Lines
from bestline.show.numbers import figure, measured, p_value, percent, printable, span
from bestline.stats.records import Limits, Significance


class Standard(NamedTuple):
    x: float
    y: float
    back_calculated: float
    percent_error: float


class Trial(NamedTuple):
    """How well one weighting gives the standards back, in percent and without sign."""

    weights: str
    n: int
    slope: float
    intercept: float
    mean_percent_error: float
    largest_percent_error: float
    percent_error_at_lowest: float


class Unknown(NamedTuple):
    name: str
    readings: tuple[float, ...]
    value: float
    se: float
    low: float
    high: float
    outside_range: bool


class Results(NamedTuple):
    level: float
    alpha: float
    standards: tuple[Standard, ...]
    lack_of_fit: Significance
    weightings: tuple[Trial, ...]
    detection_limits: Limits | None
    unknowns: tuple[Unknown, ...]


def calibration_report(results: Results, caption: Caption) -> Document:
    return [
        *_standards(results, caption),
        *_weightings(results),
        *_limits(results, caption),
        *_unknowns(results, caption),
    ]


def _error(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.1f}" if abs(value) < 1e6 else figure(value)


def _amount(value: float, caption: Caption, uncertainty: float = 0.0) -> str:
    if abs(value) < (caption.x_max - caption.x_min) / 10**12:
        return "0"
    return measured(value, uncertainty if 0 < uncertainty < math.inf else abs(value), 4)


def _standards(results: Results, caption: Caption) -> Document:
    rows = [
        [figure(x, 8), figure(y, 8), _amount(found, caption), _error(error, "+")]
        for x, y, found, error in results.standards
    ]
    test, lines = results.lack_of_fit, []
    if isinstance(test.df, tuple) and not math.isnan(test.p) and not caption.is_exact:
        verdict = "The line misses by no more than the replicates' scatter explains."
        if test.p < results.alpha:
            verdict = "The line misses by more than the replicates' scatter; try a narrower range."
        lines.append(
            f"Lack of fit: F = {figure(test.statistic)} on {test.df[0]} and {test.df[1]} degrees "
            f"of freedom, p-value {p_value(test.p)}. {verdict}"
        )
    header = [caption.x_name, caption.y_name, "back-calculated", "% error"]
    return [Lines(["Standards"], "heading"), Grid(header, rows), Lines(lines)]


def _weightings(results: Results) -> Document:
    if not results.weightings:
        return []
    all_used = results.weightings[0].n == len(results.standards)
    title = "Back-calculated % error by weighting" + ("" if all_used else " (standards above 0)")
    rows = [[trial.weights, *map(_error, trial[4:])] for trial in results.weightings]
    return [
        Lines([title], "heading"),
        Grid(["weights", "mean", "largest", "at the lowest standard"], rows),
        Lines(["Choose by these errors, not by R², which barely notices the low standards."]),
    ]


def _limits(results: Results, caption: Caption) -> Document:
    title = Lines([f"Limits for one reading, in {caption.x_name}"], "heading")
    if results.detection_limits is None:
        reason = "they assume one scatter at every amount, and a weighted fit says that it changes"
        return [title, Lines([f"No detection limits: {reason}."])]
    limits = [
        "0" if caption.is_exact and v >= 0 else figure(v, 3) for v in results.detection_limits
    ]
    rows = [
        ["ICH (3.3 and 10 s/slope)", "", *limits[:2]],
        [f"DIN 32645 (α = {figure(results.alpha)})", *limits[2:]],
    ]
    return [title, Grid(["method", "decision", "detection", "quantitation"], rows)]


def _unknowns(results: Results, caption: Caption) -> Document:
    rows = [
        [
            printable(unknown.name),
            " ".join(figure(reading, 8) for reading in unknown.readings),
            _amount(unknown.value, caption, 0.0 if caption.is_exact else unknown.se),
            "exact fit" if unknown.se < caption.x_max / 10**12 else span(unknown.low, unknown.high),
            "outside the standards' range" if unknown.outside_range else "",
        ]
        for unknown in results.unknowns
    ]
    header = ["sample", caption.y_name, caption.x_name, f"{percent(results.level)} interval", ""]
    return [Lines(["Unknowns"], "heading"), Grid(header, rows)] if rows else []
