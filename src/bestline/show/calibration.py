"""What a calibration adds to the report of its line."""

import math
from typing import NamedTuple

from bestline.records import Limits, Significance
from bestline.show.document import Document, Paragraph, TextTable
from bestline.show.equation import Equation
from bestline.show.numbers import figure, measured, p_value, percent, span
from bestline.show.terminal import printable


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


def calibration_report(results: Results, equation: Equation) -> Document:
    return [
        *_standards(results, equation),
        *_weightings(results),
        *_limits(results, equation),
        *_unknowns(results, equation),
    ]


def _names(equation: Equation) -> list[str]:
    return [printable(equation.axis.name), printable(equation.y_axis.name)]


def _error(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.1f}" if abs(value) < 1e6 else figure(value)


def _amount(value: float, equation: Equation, uncertainty: float = 0.0) -> str:
    if not equation.axis.straightened and abs(value) < (equation.x_max - equation.x_min) / 10**12:
        return "0"
    return measured(value, uncertainty if 0 < uncertainty < math.inf else abs(value), 4)


def _standards(results: Results, equation: Equation) -> Document:
    rows = [
        [figure(x, 8), figure(y, 8), _amount(found, equation), _error(error, "+")]
        for x, y, found, error in results.standards
    ]
    test, lines = results.lack_of_fit, []
    if isinstance(test.df, tuple) and not math.isnan(test.p) and not equation.is_exact:
        verdict = "The line misses by no more than the replicates' scatter explains."
        if test.p < results.alpha:
            verdict = "The line misses by more than the replicates' scatter; try a narrower range."
        lines.append(
            f"Lack of fit: F = {figure(test.statistic)} on {test.df[0]} and {test.df[1]} degrees "
            f"of freedom, p-value {p_value(test.p)}. {verdict}"
        )
    header = [*_names(equation), "back-calculated", "% error"]
    return [Paragraph(["Standards"], "heading"), TextTable(header, rows), Paragraph(lines)]


def _weightings(results: Results) -> Document:
    if not results.weightings:
        return []
    all_used = results.weightings[0].n == len(results.standards)
    title = "Back-calculated % error by weighting" + ("" if all_used else " (standards above 0)")
    rows = [[trial.weights, *map(_error, trial[4:])] for trial in results.weightings]
    return [
        Paragraph([title], "heading"),
        TextTable(["weights", "mean", "largest", "at the lowest standard"], rows),
        Paragraph(["Choose by these errors, not by R², which barely notices the low standards."]),
    ]


def _limits(results: Results, equation: Equation) -> Document:
    title = Paragraph([f"Limits for one reading, in {_names(equation)[0]}"], "heading")
    if equation.axis.straightened or equation.y_axis.straightened:
        return []
    if results.detection_limits is None:
        reason = "they assume one scatter at every amount, and a weighted fit says that it changes"
        return [title, Paragraph([f"No detection limits: {reason}."])]
    limits = [
        "0" if equation.is_exact and v >= 0 else figure(v, 3) for v in results.detection_limits
    ]
    rows = [
        ["ICH (3.3 and 10 s/slope)", "", *limits[:2]],
        [f"DIN 32645 (α = {figure(results.alpha)})", *limits[2:]],
    ]
    return [title, TextTable(["method", "decision", "detection", "quantitation"], rows)]


def _unknowns(results: Results, equation: Equation) -> Document:
    rows = [
        [
            printable(unknown.name),
            " ".join(figure(reading, 8) for reading in unknown.readings),
            _amount(unknown.value, equation, 0.0 if equation.is_exact else unknown.se),
            "exact fit"
            if unknown.se < equation.x_max / 10**12
            else span(unknown.low, unknown.high),
            "outside the standards' range" if unknown.outside_range else "",
        ]
        for unknown in results.unknowns
    ]
    header = ["sample", *_names(equation)[::-1], f"{percent(results.level)} interval", ""]
    return [Paragraph(["Unknowns"], "heading"), TextTable(header, rows)] if rows else []
