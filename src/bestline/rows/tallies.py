"""One pass over a grouped source: the keys that it holds, and the sums of each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bestline.rows.batch import Batch
from bestline.rows.cleaning import Seen, all_seen, cut, may_compile, seen_in, unchecked_points
from bestline.rows.keys import Keys, key_from, number, rows_of, stacked
from bestline.rows.sources import Source
from bestline.sums import engine
from bestline.sums.many.groups import GroupSums, exact_sums, merged_sums, quick_sums
from bestline.sums.points import Points
from bestline.sums.sums import Array

_MOST_ROWS = 1 << 22
_WORTH_A_THREAD = 100_000
_WORTH_A_MERGE = 2_000  # groups
# Past this many groups, summing each exactly would take longer than loading Numba.
_MOST_EXACT_GROUPS = 3_000


class Tally(NamedTuple):
    """Groups in order of first appearance."""

    keys: Keys
    sums: GroupSums
    seen: Seen
    x_name: str


def tally(source: Source, missing: str, only: Keys | None = None) -> Tally | None:
    """Return None if there are no rows. With `only`, sum just those groups, and exactly."""
    return merged(_parts(source, missing, only))


def _parts(source: Source, missing: str, only: Keys | None) -> Iterator[Tally]:
    rows = 0
    for batch in source.batches():
        rows += batch.size
        given = zip(batch.keys, source.key_names, strict=True)
        keys = tuple(key_from(values, name, batch.size) for values, name in given)
        yield from _runs(batch, keys, missing, only, may_compile(source, rows))


def _runs(batch: Batch, keys: Keys, missing: str, only: Keys | None, compiled: bool) -> list[Tally]:
    def tally_run(run: slice) -> Tally:
        if only is None:
            return _tally_all(cut(batch, run), rows_of(keys, run), missing, compiled)
        return _tally_only(cut(batch, run), rows_of(keys, run), only, compiled)

    if not batch.size:  # it still says what type the keys have
        return [tally_run(slice(0, 0))]
    return engine.over_slices(tally_run, batch.size, _MOST_ROWS, _WORTH_A_THREAD)


def _tally_all(batch: Batch, keys: Keys, missing: str, compiled: bool) -> Tally:
    codes, firsts = number(keys, compiled)
    sums, count = None, len(firsts)
    if compiled or count > _MOST_EXACT_GROUPS:
        sums = quick_sums(*_coded(unchecked_points(batch), codes), count)
    if sums is None or not sums.n:  # rows that are all blank say nothing of the units
        sums = exact_sums(*_coded(batch.points(), codes), count)
    return Tally(rows_of(keys, firsts), sums, seen_in(batch, sums.n, missing), batch.names.x)


def _coded(points: Points, codes: Array) -> tuple[Points, Array]:
    return points, codes if points.kept is None else codes[points.kept]


def _tally_only(batch: Batch, keys: Keys, only: Keys, compiled: bool) -> Tally:
    count = len(only[0])
    codes = number(stacked([only, keys]), compiled)[0][count:]
    rows = np.flatnonzero(codes < count)
    sums = exact_sums(*_coded(batch.take(rows).points(), codes[rows]), count)
    return Tally(only, sums, Seen(), batch.names.x)


def merged(parts: Iterable[Tally | None]) -> Tally | None:
    """Merge as the parts arrive, so that memory is set by the groups and time by the parts."""
    waiting: list[Tally] = []
    fresh = 0
    for part in filter(None, parts):
        if waiting and fresh >= max(2 * waiting[0].sums.count, _WORTH_A_MERGE):
            waiting, fresh = [_merged(waiting)], 0
        fresh += part.sums.count if waiting else 0
        waiting.append(part)
    return _merged(waiting) if waiting else None


def _merged(parts: Sequence[Tally]) -> Tally:
    if len(parts) == 1:
        return parts[0]
    x_name, keys = parts[0].x_name, stacked([part.keys for part in parts])
    codes, firsts = number(keys, any(part.sums.accumulators is not None for part in parts))
    sums = merged_sums([part.sums for part in parts], codes, len(firsts))
    return Tally(rows_of(keys, firsts), sums, all_seen([p.seen for p in parts], x_name), x_name)
