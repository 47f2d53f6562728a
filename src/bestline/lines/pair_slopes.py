"""Exact ranks among the slopes of all pairs of points, without listing the pairs.

Sort the points by y − t·x. As t rises past a pair's slope, that pair swaps places. So the slopes
between two values of t are the inversions between two orders, which a merge sort can count or
sample. Samples say where to cut next (Matoušek, 1991); they affect the time, never the answer.
"""

import math
from bisect import bisect_right
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.lines.inversions import count_inversions, pick_inversions
from bestline.lines.kendall import sen_ranks, ties_in
from bestline.records import Interval
from bestline.sums.exact_line import Evaluator, ExactLine
from bestline.sums.points import Points
from bestline.sums.rational import over_one_denominator, rounded
from bestline.sums.sums import Array, Sums

_FEWEST_SAMPLES = 2_000
_LISTED_SAMPLES = 8  # list all the slopes that are left, once they are this few samples' worth


class _Cut(NamedTuple):
    """A slope, how many are below it and up to it, and the orders just before and after it."""

    below: int
    up_to: int
    slope: Fraction
    before: Array
    after: Array


class PairSlopes:
    def __init__(self, points: Points, sums: Sums) -> None:
        order = np.argsort(points.x.values)
        if not _is_new(points.x.values[order]).all():
            order = np.lexsort((points.y.values, points.x.values))
        self._x, self._y, self._n = points.x.take(order), points.y.take(order), points.size
        new_x = _is_new(self._x.values)
        new_point = new_x | _is_new(self._y.values)
        self._x_rank, self._point_rank = new_x.cumsum(), new_point.cumsum()
        self._x_ties, self._repeats = ties_in(self._x_rank), _pairs(_run_lengths(new_point))
        self.count = self._n * (self._n - 1) // 2 - int(self._x_ties.pairs)
        ends = (0, np.arange(self._n)), (self.count, np.argsort(-self._x_rank, kind="stable"))
        self._cuts = [_Cut(rank, rank, Fraction(0), order, order) for rank, order in ends]

        # Doubles can tell nearly equal slopes apart only once a typical line is taken out.
        self._rough = self._rough_line()
        evaluator = Evaluator(
            self._rough, sums, self._x, self._y, zero=(self._rough.x, self._rough.y)
        )
        self._near_unit = evaluator.y.step / evaluator.x.step
        steepness = rounded(abs(self._rough.slope) / self._near_unit)
        with np.errstate(all="ignore"):  # a NaN here only leaves more for the integers to settle
            self._near_x, self._near_y = evaluator.read(slice(None))
            taken_out = steepness * (np.abs(self._near_x) + 1e-270)
        self._y_error = 1e-15 * np.abs(self._near_y) + 1e-29 * taken_out + 1e-300

    def _rough_line(self) -> ExactLine:
        x, half = self._x.values, self._n // 2
        lefts = [half * k // 5 for k in range(5)]
        pairs = [(i, i + half) for i in lefts if x[i] != x[i + half]] or [(0, self._n - 1)]
        slope, i = sorted((self._slope(i, j), i) for i, j in pairs)[len(pairs) // 2]
        return ExactLine(self._x.at(i), self._y.at(i), slope)

    def _slope(self, i: int, j: int) -> Fraction:
        return (self._y.at(j) - self._y.at(i)) / (self._x.at(j) - self._x.at(i))

    def median_line(self) -> ExactLine:
        """The median slope, through the median of y − slope·x."""
        low, high = (self.count - 1) // 2, self.count // 2
        slope = (self._select(low, high) + self._select(high, high)) / 2
        i, j = self._order(slope)[0][[(self._n - 1) // 2, self._n // 2]].tolist()
        x, y = ((column.at(i) + column.at(j)) / 2 for column in (self._x, self._y))
        return ExactLine(x, y, slope)

    def ranks_of_interval(self, level: float) -> tuple[int, int]:
        low, high = sen_ranks(self._n, self._x_ties, level)
        return int(low), int(high)

    def interval(self, level: float) -> Interval:
        low, high = self.ranks_of_interval(level)
        return Interval(
            rounded(self._select(low, low)) if low >= 0 else -math.inf,
            rounded(self._select(high, high)) if high < self.count else math.inf,
        )

    def _select(self, rank: int, wanted_next: int) -> Fraction:
        """Return the slope with `rank` slopes before it."""
        while True:
            cuts = self._cuts  # never changed in place, so that threads can share a line
            index = bisect_right(cuts, rank, key=lambda cut: cut.up_to)
            left, right = cuts[index - 1], cuts[index]
            if right.below <= rank:
                return right.slope
            new = map(self._cut_at, self._likely_cuts(left, right, [rank, wanted_next]))
            self._cuts = sorted([*cuts, *new], key=lambda cut: cut[:2])

    def _likely_cuts(self, left: _Cut, right: _Cut, ranks: list[int]) -> set[Fraction]:
        """Return slopes between two cuts that probably have these ranks, or enclose them."""
        between, samples = right.below - left.up_to, max(_FEWEST_SAMPLES, self._n)
        places = [rank - left.up_to for rank in ranks]
        if between <= _LISTED_SAMPLES * samples:
            picks = np.arange(between)
        else:
            jitter = np.random.default_rng(between).random(samples)
            picks = ((np.arange(samples) + jitter) * ((between - 1) / samples)).astype(np.int64)
            likely, margin = places[0] / between * samples, 1.2 * math.sqrt(samples)
            places = [max(0, int(likely - margin)), int(likely + margin)]
        places = [min(place, len(picks) - 1) for place in places]
        position = np.empty(self._n, np.int64)
        position[left.after] = np.arange(self._n)
        i, j = (left.after[ends] for ends in pick_inversions(position[right.before], picks))
        with np.errstate(all="ignore"):
            near = (self._near_y[j] - self._near_y[i]) / (self._near_x[j] - self._near_x[i])
        found = [np.argpartition(near, place)[place] for place in set(places)]
        return {self._slope(i[k], j[k]) for k in found}

    def _cut_at(self, slope: Fraction) -> _Cut:
        before, differs = self._order(slope)
        below = count_inversions(before)
        # Points with one y − slope·x lie on one line; just past its slope their order reverses.
        tied, after = _in_company(differs), before.copy()
        lines = differs[tied].cumsum()
        after[tied] = before[tied][np.lexsort((-self._x_rank[before[tied]], lines))]
        at_slope = _pairs(_run_lengths(differs[tied])) - self._repeats
        return _Cut(below, below + at_slope, slope, before, after)

    def _order(self, slope: Fraction) -> tuple[Array, Array]:
        """Sort by y − slope·x, then by x. Also mark each point that differs from the one before."""
        with np.errstate(all="ignore"):
            rise = rounded((slope - self._rough.slope) / self._near_unit) * self._near_x
            near = self._near_y - rise
            order = near.argsort()
            near, error = near[order], (self._y_error + 1e-15 * np.abs(rise))[order]
            highest = np.maximum.accumulate(near + error)
            lowest = np.minimum.accumulate((near - error)[::-1])[::-1]
        differs = np.concatenate([[True], highest[:-1] < lowest[1:]])
        # Doubles have placed most points for certain. Integers settle the rest.
        if len(unsure := _in_company(differs)):
            points = np.sort(order[unsure])
            ranks = self._exact_ranks(points, slope)
            by_rank = ranks.argsort(kind="stable")
            order[unsure], differs[unsure] = points[by_rank], _is_new(ranks[by_rank])
        return order, differs

    def _exact_ranks(self, points: Array, slope: Fraction) -> Array:
        is_first = _is_new(self._point_rank[points])  # repeated points are worked out once
        x, x_below = over_one_denominator(self._x.values[points[is_first]].tolist())
        y, y_below = over_one_denominator(self._y.values[points[is_first]].tolist())
        rise, run = (slope * self._x.unit * y_below / (self._y.unit * x_below)).as_integer_ratio()
        keys = [v * run - u * rise for u, v in zip(x, y, strict=True)]
        rank_of = {key: rank for rank, key in enumerate(sorted(set(keys)))}
        return np.repeat([rank_of[key] for key in keys], _run_lengths(is_first))


def _is_new(values: Array) -> Array:
    return np.concatenate([[True], values[1:] != values[:-1]])


def _in_company(starts: Array) -> Array:
    """Return the positions in runs of more than one."""
    return np.flatnonzero(~(starts & np.append(starts[1:], True)))


def _run_lengths(starts: Array) -> Array:
    return np.diff(starts.nonzero()[0], append=len(starts))


def _pairs(sizes: Array) -> int:
    return int((sizes * (sizes - 1) // 2).sum())
