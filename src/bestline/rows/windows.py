"""Which rows each window holds."""

import datetime as dt
import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from bestline.axis import SECONDS
from bestline.column import Column, joined
from bestline.errors import DataError
from bestline.rows.batch import Batch, places_across
from bestline.rows.gathering import same_kind
from bestline.rows.objects import column_of_objects
from bestline.rows.sources import Source
from bestline.sums.points import Scaled
from bestline.sums.sums import Array

_UNITS = {"s": "second", "min": "minute", "h": "hour", "d": "day", "w": "week"}
_DURATION = re.compile(
    rf"\s*(\d{{1,18}}(?:\.\d{{1,18}})?) ?({'|'.join(_UNITS)})\s*", re.IGNORECASE | re.ASCII
)


def length_of(window: Any) -> int | Fraction:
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
            f"window is {window!r}; give a number of rows, such as 30, or a duration in "
            f"{', '.join(_UNITS)}, such as '30d'"
        )
    return length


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


def windows_of(batch: Batch, length: int | Fraction) -> Windows:
    if isinstance(length, int):
        return Windows(min(length, batch.size))
    x, absent = batch.x, batch.x.missing()
    if absent.all():
        return Windows(1)
    if x.kind == "number":
        raise DataError(
            f"a window of time needs dates or times as x, and {batch.names.x!r} holds numbers; "
            "give the window as a number of rows"
        )
    ticks = x.values
    if absent.any():  # a row with no x takes that of a neighbour, only to keep the order
        ticks = ticks[
            np.maximum.accumulate(np.where(absent, absent.argmin(), np.arange(len(ticks))))
        ]
    if (falls := ticks[1:] < ticks[:-1]).any():
        raise DataError(
            f"{batch.names.x!r} goes back in time at {batch.place(int(falls.argmax()) + 1)}; "
            "sort the rows by it to use a window of time"
        )
    # Counted from the first, ticks are never negative, so that no window's start overflows.
    if ticks.dtype.hasobject:
        tick = Fraction(1, math.lcm(*[value.denominator for value in ticks]))
        ticks = np.array([int((value - ticks[0]) / tick) for value in ticks], object)
    else:
        tick, ticks = Fraction(1), np.subtract(ticks, ticks[0], dtype=np.int64).view(np.uint64)
    return Windows(min(math.ceil(length / (x.unit * tick)), int(ticks[-1]) + 1), ticks)


def whole(source: Source) -> Batch:
    """Return all of a source's rows as one batch, with the missing ones in their places."""
    batches = list(source.batches())
    if len(batches) == 1:
        return batches[0]
    if not batches:
        return Batch(source.names, Column(np.empty(0)), Column(np.empty(0)))
    for batch in batches:
        batch.points()  # an infinity has to be refused before it can be joined
    x, y = (_joined([batch[k] for batch in batches], source.names.x) for k in (1, 2))
    w = _joined([batch.w for batch in batches if batch.w], "") if source.weighting else None
    return Batch(source.names, x, y, source.weighting, w, place=places_across(batches))


def _joined(columns: Sequence[Any], name: str) -> Column:
    masks = [column.missing() | column.infinite() for column in columns]
    like = next((c for c, mask in zip(columns, masks, strict=True) if not mask.all()), columns[0])
    parts = []
    for column, mask in zip(columns, masks, strict=True):
        if mask.all():  # a block of blanks has no type of its own
            column = like._replace(values=np.zeros(len(mask), like.values.dtype))
        same_kind(like.kind, column.kind, name)
        parts.append(Scaled(np.where(mask, 0, column.values), column.unit))
    return Column(*joined(parts), like.kind).masked(np.concatenate(masks))
