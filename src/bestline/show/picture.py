"""What a plot shows, as plain arrays. Matplotlib and the page both draw from this."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.show.equation import Equation
from bestline.sums.exact_line import Evaluator
from bestline.sums.points import Points
from bestline.sums.rational import rounded
from bestline.sums.sums import Array, Sums

_LINE_STEPS = 100


class Band(NamedTuple):
    label: str
    low: Array
    high: Array


class Picture(NamedTuple):
    """Every x is where `Equation.plotted` puts it."""

    equation: Equation
    subtitle: str
    x: Array
    y: Array
    residuals: Array
    line_x: Array
    line_y: Array
    bands: Sequence[Band] = ()
    x_sigma: Array | None = None
    y_sigma: Array | None = None


def line_grid(equation: Equation) -> list[Fraction]:
    """Return evenly spaced x across the data, or from 0 where the data has one x."""
    start = equation.x_min if equation.x_min < equation.x_max else Fraction(0)
    return [start + (equation.x_max - start) * k / _LINE_STEPS for k in range(_LINE_STEPS + 1)]


def picture_of(equation: Equation, sums: Sums, points: Points, subtitle: str) -> Picture:
    evaluator, grid = Evaluator(equation.line, sums, points.x, points.y), line_grid(equation)
    if equation.anchor is None:
        x = points.x.floats()
    else:
        zero = evaluator.x.zero
        step = equation.plotted(zero + evaluator.x.step) - equation.plotted(zero)
        x = evaluator.x.read(slice(None))[0] * step + equation.plotted(zero)
    return Picture(
        equation,
        subtitle,
        x,
        points.y.floats(),
        np.zeros(points.size) if equation.is_exact else evaluator.residuals(),
        np.array([equation.plotted(x) for x in grid]),
        np.array([rounded(equation.line.at(x)) for x in grid]),
    )
