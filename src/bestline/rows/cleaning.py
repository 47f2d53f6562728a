"""The usable rows of a batch, for calls that need the rows themselves and not just their sums."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from bestline.axis import Kind
from bestline.column import Column
from bestline.rows.batch import Batch
from bestline.rows.gathering import Dropped, is_large, same_kind
from bestline.rows.sources import Source
from bestline.sums.points import Points

# Below this many rows in memory, many lines are quick enough without loading Numba.
MANY_COMPILED_FROM = 2_000


class Seen(NamedTuple):
    """What some rows showed: the kind of their x, if any had one, and which were dropped."""

    kind: Kind | None = None
    dropped: Dropped = Dropped()


def all_seen(parts: Iterable[Seen], x_name: str) -> Seen:
    def join(a: Seen, b: Seen) -> Seen:
        kind = same_kind(a.kind, b.kind, x_name) if a.kind and b.kind else a.kind or b.kind
        return Seen(
            kind, Dropped(a.dropped.rows + b.dropped.rows, a.dropped.places or b.dropped.places)
        )

    return reduce(join, parts, Seen())


def may_compile(source: Source, rows: int) -> bool:
    """Say whether the source is worth loading Numba for, after this many of its rows."""
    return rows >= MANY_COMPILED_FROM and is_large(source, rows)


def cut(batch: Batch, run: slice) -> Batch:
    """Return a run of rows with no copy, each still known by its own place."""
    x, y, w = batch.x.take(run), batch.y.take(run), batch.w and batch.w.take(run)
    return batch._replace(x=x, y=y, w=w, place=lambda i: batch.place(i + run.start))


def points_in(batch: Batch) -> Points:
    """As `Batch.points`, but with one look at each column where nothing needs cleaning."""
    return (
        unchecked_points(batch) if _is_finite(batch.x) and _is_finite(batch.y) else batch.points()
    )


def unchecked_points(batch: Batch) -> Points:
    """As `Batch.points`, but a NaN or an infinity may be left in."""
    x, y = batch.x, batch.y
    if batch.weighting is None and x.mask is None and y.mask is None:
        return Points(x.scaled(), y.scaled(), None)
    return batch.points()


def _is_finite(column: Column) -> bool:
    kind = column.values.dtype.kind
    return kind in "iu" or (kind == "f" and bool(np.isfinite(column.values).all()))


def seen_in(batch: Batch, used: int, missing: str) -> Seen:
    """Account for the rows of a batch, of which `used` were usable, as `missing` says."""
    lost = int(np.count_nonzero(batch.missing())) if used < batch.size else 0
    return Seen(batch.x.kind if used else None, Dropped().after(batch, lost, missing))
