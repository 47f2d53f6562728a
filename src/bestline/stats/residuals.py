"""A fit's rows as vectors of length 1, on which leverage, influence and robust errors are plain."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.core import threads
from bestline.core.points import Points, Scaled
from bestline.core.rational import rounded, signed_root, square_root
from bestline.core.sums import Array
from bestline.stats.model import Model, model_of
from bestline.stats.straight import RUN_ROWS, WORTH_A_THREAD, Gauge

# Past this, 1 − leverage or 1 − (a row's share of RSS) is worked out exactly, not by subtracting.
_NEARLY_ALL = 0.999


class Residuals(NamedTuple):
    """With W = Σw, and x measured from the model's centre:"""

    e: Array  # √w·residual / √RSS, and all zero for a perfect fit
    across: Array  # √w·x / √Sxx
    root_w: Array | float  # √(w / W)
    room: Array  # 1 − leverage

    def level(self, model: Model) -> Array:
        """Return the direction in which the line's height is fitted: none, through the origin."""
        return np.broadcast_to(0.0 if model.through_origin else self.root_w, self.e.shape)

    def take(self, order: Array | None) -> "Residuals":
        if order is None:
            return self
        root_w = self.root_w if isinstance(self.root_w, float) else self.root_w[order]
        return Residuals(self.e[order], self.across[order], root_w, self.room[order])


class LeftOut(NamedTuple):
    """What leaving out one row shows. At leverage 1 the other rows have no line."""

    line: Model | None
    room: float
    e: float
    rss_left: float  # as a share of RSS


def residuals_of(model: Model, points: Points) -> Residuals:
    gauge = Gauge(model.line, model.sums, points.x, points.y)
    weight, rss = model.total_weight, model.rss
    stretch, shift = gauge.x.standardizing(model.line.x, model.sxx / weight)
    e_scale = square_root(gauge.y.step**2 * weight, rss) if rss else 0.0
    root_w: Array | float = 1 / math.sqrt(points.size)
    if points.w is not None:
        root_w = np.sqrt(Scaled(points.w.values, points.w.unit / weight).floats())
    e, across, room = np.empty((3, points.size))

    def fill(rows: slice) -> None:
        reading, residual = gauge.read(rows)
        root = root_w if isinstance(root_w, float) else root_w[rows]
        np.multiply(residual, root * e_scale, out=e[rows])
        u = np.multiply(reading * stretch + shift, root, out=across[rows])
        np.subtract(1.0 if model.through_origin else 1 - root * root, u * u, out=room[rows])

    threads.over_slices(fill, points.size, RUN_ROWS, WORTH_A_THREAD)
    if room.min() < 1 - _NEARLY_ALL:
        for row in np.flatnonzero(room < 1 - _NEARLY_ALL).tolist():
            _, room[row], e[row], _ = left_out(model, points, row)
    return Residuals(e, across, root_w, room)


def left_out(model: Model, points: Points, row: int) -> LeftOut:
    others = points.without(row)
    without = model_of(others.sums(), model.through_origin) if others.size else None
    if without is None or without.spread.xx == 0:
        return LeftOut(None, 0.0, 0.0, math.nan)
    room = without.sxx / model.sxx
    if not model.through_origin:
        room *= without.total_weight / model.total_weight
    residual = room * (points.y.at(row) - without.line.at(points.x.at(row)))
    weight = points.w.at(row) if points.w else Fraction(1)
    e = signed_root(residual, weight * residual**2, model.rss) if model.rss else 0.0
    return LeftOut(without, rounded(room), e, rounded(without.rss, model.rss))


class Influence(NamedTuple):
    leverage: Array
    studentized: Array
    cooks_distance: Array


def influence_of(model: Model, points: Points, residuals: Residuals) -> Influence:
    e, across, root_w, room = residuals
    leverage, studentized, cooks = np.empty((3, points.size))
    df, defined = model.df, model.rss > 0
    cooks_scale = df / (model.sums.n - df) if defined else math.nan
    t_scale = df - 1 if defined and df > 1 else math.nan

    def fill(rows: slice) -> list[int]:
        root = (
            0.0 if model.through_origin else root_w if isinstance(root_w, float) else root_w[rows]
        )
        h = np.subtract(1.0, room[rows], out=leverage[rows])
        np.add(root * root, across[rows] ** 2, out=h, where=h < 0.5)
        with np.errstate(all="ignore"):
            share = e[rows] ** 2 / room[rows]
            np.multiply(share * cooks_scale, h / room[rows], out=cooks[rows])
            np.copysign(np.sqrt(share * t_scale / (1 - share)), e[rows], out=studentized[rows])
        return [rows.start + i for i in np.flatnonzero(share > _NEARLY_ALL).tolist()]

    found = threads.over_slices(fill, points.size, RUN_ROWS, WORTH_A_THREAD)
    for row in (row for rows in found for row in rows if df > 1):
        left = left_out(model, points, row).rss_left
        ratio = e[row] ** 2 / room[row] * t_scale / left if left else math.inf
        studentized[row] = math.copysign(math.sqrt(ratio), e[row])
    return Influence(leverage, studentized, cooks)


def time_order(points: Points, by_x: bool) -> Array | None:
    """Return the order in which to take rows as a series, or None for the order given."""
    x = points.x.values
    return np.argsort(x, kind="stable") if by_x and (x[1:] < x[:-1]).any() else None
