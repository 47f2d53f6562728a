"""What a plot shows, as plain arrays. Matplotlib and the page both draw from this."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.core.points import Points
from bestline.core.rational import rounded
from bestline.core.sums import Array, Sums
from bestline.show.caption import Caption
from bestline.stats.straight import Gauge

_LINE_STEPS = 100


class Band(NamedTuple):
    label: str
    low: Array
    high: Array


class Picture(NamedTuple):
    """Every x is where `Caption.plotted` puts it."""

    caption: Caption
    subtitle: str
    x: Array
    y: Array
    residuals: Array
    line_x: Array
    line_y: Array
    bands: Sequence[Band] = ()
    x_sigma: Array | None = None
    y_sigma: Array | None = None


def line_grid(caption: Caption) -> list[Fraction]:
    """Return evenly spaced x across the data, or from 0 where the data has one x."""
    start = caption.x_min if caption.x_min < caption.x_max else Fraction(0)
    return [start + (caption.x_max - start) * k / _LINE_STEPS for k in range(_LINE_STEPS + 1)]


def picture_of(caption: Caption, sums: Sums, points: Points, subtitle: str) -> Picture:
    gauge, grid = Gauge(caption.line, sums, points.x, points.y), line_grid(caption)
    if caption.anchor is None:
        x = points.x.floats()
    else:
        zero = gauge.x.zero
        step = caption.plotted(zero + gauge.x.step) - caption.plotted(zero)
        x = gauge.x.read(slice(None))[0] * step + caption.plotted(zero)
    return Picture(
        caption,
        subtitle,
        x,
        points.y.floats(),
        np.zeros(points.size) if caption.is_exact else gauge.residuals(),
        np.array([caption.plotted(x) for x in grid]),
        np.array([rounded(caption.line.at(x)) for x in grid]),
    )
