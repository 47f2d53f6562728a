"""Which rows each window holds."""

import datetime as dt
import math
import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.column import Column
from bestline.errors import DataError, Mend
from bestline.options import SECONDS
from bestline.rows.batch import Batch
from bestline.rows.objects import column_of_objects
from bestline.sums.sums import Array

_UNITS = {"s": "second", "min": "minute", "h": "hour", "d": "day", "w": "week"}
_DURATION = re.compile(
    rf"\s*(\d{{1,18}}(?:\.\d{{1,18}})?) ?({'|'.join(_UNITS)})\s*", re.IGNORECASE | re.ASCII
)


def length_of(window: object) -> int | Fraction:
    """Return a count of rows as an int, and a duration as a Fraction of seconds."""
    length: int | Fraction = 0
    if isinstance(window, dt.timedelta | np.timedelta64):
        column = column_of_objects([window], "window")
        length = Fraction(0) if column.missing()[0] else column.scaled().at(0)
    elif isinstance(window, int | np.integer) and not isinstance(window, bool):
        length = int(window)
    elif isinstance(window, str) and (match := _DURATION.fullmatch(window)):
        length = Fraction(match[1]) * SECONDS[_UNITS[match[2].lower()]]
    if length <= 0:
        raise DataError(
            f"is {window!r}; give a number of rows, such as 30, or a duration in "
            f"{', '.join(_UNITS)}, such as '30d'",
            option="window",
        )
    return length


def least_points(min_points: object, length: int | Fraction) -> int:
    if min_points is None:
        return length if isinstance(length, int) else 2
    if not isinstance(min_points, int | np.integer) or min_points < 1:
        raise DataError(f"is {min_points!r}; give a whole number, 1 or more", option="min_points")
    if isinstance(length, int) and min_points > length:
        problem = f"is {min_points}, but a window holds only {length} rows"
        raise DataError(problem, option="min_points")
    return int(min_points)


class Windows(NamedTuple):
    """Each row's window is the `span` rows up to it, or those with ticks in (its − span, its]."""

    span: int
    ticks: Array | None = None

    def bounds(self, rows: Array) -> tuple[Array, Array]:
        """Return where the windows of these rows, in rising order, start and stop."""
        if self.ticks is None:
            starts = rows - (self.span - 1)
            starts[: starts.searchsorted(0)] = 0
            return starts, rows + 1
        ends = self.ticks[rows]
        begins = np.maximum(ends, self.span - 1) - (self.span - 1)
        low, high = self.ticks.searchsorted(begins[0]), self.ticks.searchsorted(ends[-1], "right")
        near = self.ticks[low:high]
        return low + near.searchsorted(begins), low + near.searchsorted(ends, "right")

    def covered(self, rows: Array) -> int:
        """Count the rows that lie in any of these windows."""
        starts, stops = self.bounds(rows)
        return int(np.minimum(stops - starts, np.diff(stops, prepend=0)).sum())


def is_newest_first(batch: Batch, length: int | Fraction, name: str) -> bool:
    """Say whether times run backwards. A window must not see the future, so no order is refused."""
    x = batch.x
    if x.kind == "number" or (x.kind == "duration" and isinstance(length, int)):
        return False
    ticks = _ticks(x)
    if not (falls := ticks[1:] < ticks[:-1]).any():
        return False
    if not (rises := ticks[1:] > ticks[:-1]).any():
        return True
    place = batch.places.at(int(max(falls.argmax(), rises.argmax())) + 1)
    way = "back" if falls.argmax() > rises.argmax() else "forward"
    raise DataError(
        f"{name!r} goes {way} in time at {place}; sort the rows by it",
        Mend("by", None, "if they are several series"),
        place=place,
    )


def _ticks(x: Column) -> Array:
    """A row with no x takes that of a neighbour, only to keep the order."""
    if x.mask is None:
        return x.values
    rows = np.where(x.mask, x.mask.argmin(), np.arange(len(x.values)))
    return np.asarray(x.values[np.maximum.accumulate(rows)])


def windows_of(batch: Batch, length: int | Fraction, name: str) -> Windows:
    if isinstance(length, int):
        return Windows(min(length, batch.size))
    x = batch.x
    if x.missing().all():
        return Windows(1)
    if x.kind == "number":
        raise DataError(
            f"a window of time needs dates or times as x, and {name!r} holds numbers; "
            "give the window as a number of rows"
        )
    ticks = _ticks(x)
    # Counted from the first, ticks are never negative, so that no window's start overflows.
    if ticks.dtype.hasobject:
        tick = Fraction(1, math.lcm(*[value.denominator for value in ticks]))
        ticks = np.array([int((value - ticks[0]) / tick) for value in ticks], object)
    else:
        tick, ticks = Fraction(1), np.subtract(ticks, ticks[0], dtype=np.int64).view(np.uint64)
    return Windows(min(math.ceil(length / (x.unit * tick)), int(ticks[-1]) + 1), ticks)
