"""`fit_groups`: a line for each group of rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from bestline.api.many import Fitted, add_p_values, columns_of, form_of, put_sums, worth_redoing
from bestline.rows import frames
from bestline.rows.cleaning import Seen
from bestline.rows.keys import Keys, for_table, key_list, rows_of
from bestline.rows.partitions import is_partitioned, partitions_of
from bestline.rows.sources import Source, source_of
from bestline.rows.tallies import Tally, merged, tally
from bestline.sums.many.groups import GroupSums
from bestline.sums.many.lines import UNSOLVED


def fit_groups(
    x: Any = None,
    y: Any = None,
    by: Any = None,
    *,
    data: Any = None,
    weights: Any = None,
    sigma: Any = None,
    through_origin: bool = False,
    per: str | None = None,
    missing: str = "drop",
) -> Any:
    """Fit a line to each group, and return a table of them in order of first appearance.

    >>> table = fit_groups([1, 2, 3, 1, 2, 3], [2, 4, 6, 9, 8, 7], ["a", "a", "a", "b", "b", "b"])
    >>> table.select("key", "n", "slope").rows()
    [('a', 3, 2.0), ('b', 3, -1.0)]

    `by` is a key for each row or a column's name, or a list of either. Missing keys make a group
    of their own, and a group with no line has a null row. `data` may also be a Dask dataframe.
    The other arguments are those of `fit`.
    """
    keys = key_list(by, data is not None)
    if not is_partitioned(data, x, y, weights, sigma, *keys):
        source = source_of(x, y, data, weights, sigma, keys=keys)
        return fit_grouped(source, through_origin, per, missing).table
    partitions = partitions_of(x, y, data, weights, sigma, keys)

    def tally_partitions(only: Keys | None) -> Tally | None:
        return partitions.reduce(partial(tally, missing=missing, only=only), merged)

    return _fitted(partitions.outline, tally_partitions, through_origin, per).table


def fit_grouped(source: Source, through_origin: bool, per: str | None, missing: str) -> Fitted:
    return _fitted(source, partial(tally, source, missing), through_origin, per)


def _fitted(
    source: Source,
    read: Callable[[Keys | None], Tally | None],
    through_origin: bool,
    per: str | None,
) -> Fitted:
    no_keys = tuple(pl.Series(dtype=pl.String) for _ in source.key_names)
    keys, sums, seen, _ = read(None) or Tally(no_keys, GroupSums(0), Seen(), "")
    form = form_of(source, seen.kind, per, through_origin)
    lines, is_exact = sums.lines(form), sums.accumulators is None
    if not is_exact:
        add_p_values(lines, form)
    left = np.flatnonzero(lines.doubts == UNSOLVED)
    put_sums(lines, left, map(sums.of, left.tolist()), form, is_exact)
    close = worth_redoing(lines)
    if len(close) and source.repeatable and (again := read(rows_of(keys, close))):
        put_sums(lines, close, map(again.sums.of, range(len(close))), form)

    named = zip(source.key_names, (for_table(key, source.library) for key in keys), strict=True)
    table = frames.table(columns_of(lines, named), source.library)
    return Fitted(table, int(lines.counts.sum()), seen.dropped, seen.kind)
