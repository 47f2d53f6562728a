"""Exact ranks among the slopes of all pairs of points, without listing the pairs.

Sort the points by y − t·x. As t rises past a pair's slope, that pair swaps places. So the slopes
between two values of t are the inversions between two orders, which a merge sort can count or
sample. Samples say where to cut next (Matoušek, 1991); they affect the time, never the answer.
"""

import math
from bisect import bisect_right, insort
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.core.points import Points, Scaled
from bestline.core.rational import over_one_denominator, rounded
from bestline.core.sums import Array
from bestline.stats.distributions import critical_t
from bestline.stats.inversions import count_inversions, pick_inversions
from bestline.stats.records import Interval
from bestline.stats.straight import Straight

_FEWEST_SAMPLES = 5_000
_LISTED_SAMPLES = 8  # list all the slopes that are left, once they are this few samples' worth


class _Cut(NamedTuple):
    """A slope, how many are below it and up to it, and the orders just before and after it."""

    below: int
    up_to: int
    slope: Fraction
    before: Array
    after: Array


class PairSlopes:
    def __init__(self, points: Points) -> None:
        (x, self._x_unit), (y, self._y_unit) = _integers(points.x), _integers(points.y)
        order = np.lexsort((points.y.values, points.x.values))
        x, y, self._n = x[order], y[order], len(order)
        self._middle = int(x[self._n // 2]), int(y[self._n // 2])
        self._x, self._y = x - self._middle[0], y - self._middle[1]
        self._shear = Fraction(0)
        if int(np.abs(self._x).max()) * int(np.abs(self._y).max()) < 2**56 // self._n:
            self._x, self._y = self._x.astype(np.int64), self._y.astype(np.int64)
        else:
            self._flatten()
        (self._near_x, x_size), (self._near_y, y_size) = _near(self._x), _near(self._y)
        self._near_unit = Fraction(y_size, x_size)

        new_x = np.concatenate([[True], self._x[1:] != self._x[:-1]])
        self._x_ties = _run_lengths(new_x)
        self._repeats = _pairs(_run_lengths(new_x | np.append(True, self._y[1:] != self._y[:-1])))
        self.count = self._n * (self._n - 1) // 2 - _pairs(self._x_ties)
        self._x_rank = np.cumsum(new_x)
        first, last = np.arange(self._n), np.argsort(-self._x_rank, kind="stable")
        ends = (0, first), (self.count, last)
        self._cuts = [_Cut(rank, rank, Fraction(0), order, order) for rank, order in ends]

    def _flatten(self) -> None:
        """Take out a typical slope exactly, so that doubles can tell nearly equal ones apart."""
        picks = np.linspace(0, self._n // 2 - 1, min(101, self._n // 2)).astype(int)
        far = picks + (self._n + 1) // 2
        pairs = zip(self._y[far] - self._y[picks], self._x[far] - self._x[picks], strict=True)
        slopes = sorted(Fraction(rise, run) for rise, run in pairs if run)
        self._shear = slopes[len(slopes) // 2] if slopes else Fraction(0)
        self._y = self._y * self._shear.denominator - self._x * self._shear.numerator

    def median_line(self) -> Straight:
        """The median slope, through the median of y − slope·x."""
        slope = (self._select((self.count - 1) // 2) + self._select(self.count // 2)) / 2
        middle = self._order(slope)[0][[(self._n - 1) // 2, self._n // 2]]
        height = sum(int(self._y[i]) - slope * int(self._x[i]) for i in middle) / Fraction(2)
        y = (self._middle[1] + height / self._shear.denominator) * self._y_unit
        return Straight(self._middle[0] * self._x_unit, y, self._in_units(slope))

    def ranks_of_interval(self, level: float) -> tuple[int, int]:
        """Sen's (1968) interval, from the variance of Kendall's S with ties in x."""
        sizes = np.append(self._x_ties, self._n).astype(float)
        terms = sizes * (sizes - 1) * (2 * sizes + 5) / 18
        width = critical_t(level, math.inf) * math.sqrt(terms[-1] - terms[:-1].sum())
        return round((self.count - width) / 2) - 1, round((self.count + width) / 2)

    def interval(self, level: float) -> Interval:
        low, high = self.ranks_of_interval(level)
        return Interval(
            rounded(self._in_units(self._select(low))) if low >= 0 else -math.inf,
            rounded(self._in_units(self._select(high))) if high < self.count else math.inf,
        )

    def _in_units(self, slope: Fraction) -> Fraction:
        return (slope / self._shear.denominator + self._shear) * self._y_unit / self._x_unit

    def _select(self, rank: int) -> Fraction:
        """Return the slope with `rank` slopes before it."""
        random = np.random.default_rng(rank)
        while True:
            index = bisect_right(self._cuts, rank, key=lambda cut: cut.up_to)
            left, right = self._cuts[index - 1], self._cuts[index]
            if right.below <= rank:
                return right.slope
            for slope in self._likely_cuts(left, right, rank, random):
                insort(self._cuts, self._cut_at(slope), key=lambda cut: cut[:2])

    def _likely_cuts(
        self, left: _Cut, right: _Cut, rank: int, random: np.random.Generator
    ) -> set[Fraction]:
        """Return slopes between two cuts that probably are, or closely enclose, the wanted one."""
        between, samples = right.below - left.up_to, max(_FEWEST_SAMPLES, self._n)
        if between <= _LISTED_SAMPLES * samples:
            picks, places = np.arange(between), [rank - left.up_to]
        else:
            picks = np.sort(random.integers(between, size=samples))
            likely, margin = (rank - left.up_to) / between * samples, 1.5 * math.sqrt(samples)
            places = [max(0, int(likely - margin)), min(samples - 1, int(likely + margin))]
        position = np.empty(self._n, np.int64)
        position[left.after] = np.arange(self._n)
        i, j = (left.after[ends] for ends in pick_inversions(position[right.before], picks))
        with np.errstate(all="ignore"):
            near = (self._near_y[j] - self._near_y[i]) / (self._near_x[j] - self._near_x[i])
        return {
            Fraction(int(self._y[j[k]] - self._y[i[k]]), int(self._x[j[k]] - self._x[i[k]]))
            for k in np.argpartition(near, places)[places]
        }

    def _cut_at(self, slope: Fraction) -> _Cut:
        before, differs = self._order(slope)
        below = count_inversions(before)
        # Points with one y − slope·x lie on one line; just past its slope their order reverses.
        lengths = _run_lengths(differs)
        tied, after = np.flatnonzero(np.repeat(lengths > 1, lengths)), before.copy()
        after[tied] = before[tied][
            np.lexsort((-self._x_rank[before[tied]], np.cumsum(differs)[tied]))
        ]
        return _Cut(below, below + _pairs(lengths) - self._repeats, slope, before, after)

    def _order(self, slope: Fraction) -> tuple[Array, Array]:
        """Sort by y − slope·x, then by x. Also mark each point that differs from the one before."""
        with np.errstate(all="ignore"):
            rise = rounded(slope / self._near_unit) * self._near_x
            near = self._near_y - rise
            order = np.argsort(near)
            near, error = near[order], (np.abs(self._near_y) + np.abs(rise))[order] * 1e-15 + 1e-300
            highest = np.maximum.accumulate(near + error)
            lowest = np.minimum.accumulate((near - error)[::-1])[::-1]
        differs = np.concatenate([[True], highest[:-1] < lowest[1:]])
        # Doubles have placed most points for certain. Integers settle the rest.
        unsure = np.flatnonzero(~(differs & np.append(differs[1:], True)))
        points = order[unsure]
        x, y = self._x[points], self._y[points]
        if (
            max(
                abs(slope.numerator) * int(np.abs(x).max(initial=1)),
                slope.denominator * int(np.abs(y).max(initial=1)),
            )
            >= 2**61 // self._n
        ):
            x, y = x.astype(object), y.astype(object)
        keys = (y * slope.denominator - x * slope.numerator) * self._n + points
        keys = np.array(sorted(keys.tolist()), object) if keys.dtype.hasobject else np.sort(keys)
        order[unsure] = keys % self._n
        differs[unsure[1:]] = np.diff(keys // self._n) != 0
        return order, differs


def _integers(column: Scaled) -> tuple[Array, Fraction]:
    integers, denominator = over_one_denominator(column.values.tolist())
    return np.array(integers, object), Fraction(column.unit, denominator)


def _near(integers: Array) -> tuple[Array, int]:
    """Return the integers as doubles of at most 1, and the power of two they were divided by."""
    size = 1 << int(np.abs(integers).max()).bit_length()
    return (integers / size).astype(np.float64), size


def _run_lengths(starts: Array) -> Array:
    return np.diff(np.flatnonzero(starts), append=len(starts))


def _pairs(sizes: Array) -> int:
    return int((sizes * (sizes - 1) // 2).sum())
