"""One pass over a source: its sums, what was dropped, and the way back to its rows."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bestline.axis import Kind
from bestline.column import joined
from bestline.errors import DataError
from bestline.rows.batch import Batch, at_position, places_across
from bestline.rows.sources import Source
from bestline.sums.points import COMPILED_FROM, Points, Scaled
from bestline.sums.sums import Sums
from bestline.sums.trust import is_trusted

# A file of up to this many rows is kept in memory, and is summed without loading Numba.
SMALL_FILE_ROWS = 1_000_000
# Set by a process that fits one file and ends. Without weights, reading is most of its work, and
# Numba would cost more time and memory than it saves.
ONLY_FIT = ContextVar("only_fit", default=False)
_NAMED_DROPS = 8
_SEARCH_ROWS = 1 << 14


class Dropped(NamedTuple):
    """How many rows lacked a value, and where the first few are."""

    rows: int = 0
    places: tuple[str, ...] = ()

    def after(self, batch: Batch, rows: int, missing: str) -> "Dropped":
        """Count this many more rows of a batch, or refuse them, as `missing` says."""
        if missing not in ("drop", "error"):
            raise DataError(f"missing is {missing!r}; choose 'drop' or 'error'")
        places, wanted = list(self.places), min(_NAMED_DROPS, len(self.places) + rows)
        for start in range(0, batch.size, _SEARCH_ROWS):
            if len(places) >= wanted:
                break
            found = np.flatnonzero(batch.missing(slice(start, start + _SEARCH_ROWS)))
            places += [batch.place(start + int(i)) for i in found[: wanted - len(places)]]
        if rows and missing == "error":
            raise DataError(
                f"a value is missing at {places[0]}; fill it in, or set missing to 'drop'"
            )
        return Dropped(self.rows + rows, tuple(places))


class Rows(NamedTuple):
    """The rows behind a fit, and a function that names the place of a position in the input."""

    points: Points
    extras: tuple[Scaled, ...] = ()
    place: Callable[[int], str] = at_position


class Gathered(NamedTuple):
    """Sums with x in seconds if it is a time. `rows` raises DataError if they are gone."""

    sums: Sums
    kind: Kind
    dropped: Dropped
    rows: Callable[[], Rows]


def gather(
    source: Source,
    *,
    through_origin: bool = False,
    missing: str = "drop",
    exact: bool = False,
    keep: bool = False,
) -> Gathered:
    """Sum a source to every digit of its fit. `keep` holds on to the rows whatever their number."""
    exact = exact or not source.repeatable  # there would be no second chance
    total, dropped, seen, parts = _NO_SUMS, _NONE_DROPPED, 0, 0
    kind: Kind = "number"
    kept: list[Batch] | None = []
    for batch in source.batches():
        seen += batch.size
        compiled = is_large(source, seen) and (bool(source.weighting) or not ONLY_FIT.get())
        sums, lost = batch.sums(exact, compiled)
        if sums.error_bounds and not is_trusted(sums, through_origin):
            sums, lost = batch.sums(True, compiled)
        if lost or missing != "drop":
            dropped = dropped.after(batch, lost, missing)
        if sums.n:
            kind = same_kind(kind, batch.x.kind, batch.names.x) if parts else batch.x.kind
            total, parts = total + sums, parts + 1
        if kept is not None:
            if source.file is None and seen < COMPILED_FROM:
                kept.append(batch.copy())  # the caller may change the arrays later
            elif keep or (source.file and seen <= SMALL_FILE_ROWS):
                kept.append(batch)
            else:
                kept = None
    if parts > 1 and not is_trusted(total, through_origin):
        return gather(source, missing=missing, exact=True, keep=keep)
    if kept is not None:
        return Gathered(total, kind, dropped, lambda: _rows_of(kept))
    return Gathered(total, kind, dropped, lambda: _read_again(source, total, through_origin, exact))


_NO_SUMS, _NONE_DROPPED = Sums(), Dropped()


def is_large(source: Source, seen: int) -> bool:
    """Say whether the source may load Numba, after `seen` of its rows."""
    return source.file is None or max(seen, source.file.rows_hint or 0) > SMALL_FILE_ROWS


def same_kind(before: Kind, now: Kind, name: str) -> Kind:
    if before != now:
        raise DataError(f"{name!r} holds {before}s and then {now}s; give every x in the same form")
    return now


def _read_again(source: Source, sums: Sums, through_origin: bool, exact: bool) -> Rows:
    if not source.repeatable:
        raise DataError(
            f"a pipe cannot be read twice, and only {SMALL_FILE_ROWS:,} of its rows are kept; "
            "save it as a file"
        )
    again = gather(source, through_origin=through_origin, exact=exact, keep=True)
    if again.sums != sums:
        raise DataError("the data has changed since the fit was made; fit it again")
    return again.rows()


def _rows_of(batches: Sequence[Batch]) -> Rows:
    parts = [batch.points() for batch in batches]
    starts = [0, *accumulate(batch.size for batch in batches)]
    kept = parts[0].kept
    if len(parts) > 1:
        kept = np.concatenate(
            [p.positions() + start for p, start in zip(parts, starts, strict=False)]
        )
    w = joined([part.w for part in parts if part.w]) if parts[0].w else None
    points = Points(joined([part.x for part in parts]), joined([part.y for part in parts]), w, kept)
    used = [slice(None) if part.kept is None else part.kept for part in parts]
    extras = tuple(
        joined([column.scaled(rows) for column, rows in zip(columns, used, strict=True)])
        for columns in zip(*(batch.extras for batch in batches), strict=True)
    )
    return Rows(points, extras, places_across(batches))
