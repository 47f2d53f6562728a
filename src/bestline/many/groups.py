"""`fit_groups`: a line for each group of rows."""

from functools import partial

import polars as pl

from bestline.ledger import Ledger
from bestline.many.driver import Estimates, LineTable
from bestline.many.group_sums import GroupSums, merged, rereadable, sum_groups
from bestline.options import options_for, takes
from bestline.rows.batch import Source
from bestline.rows.keys import Keys, for_table, key_list, rows_of
from bestline.rows.partitions import is_partitioned, partitioned_source
from bestline.rows.sources import source_of
from bestline.rows.values import Foreign
from bestline.sums.sums import Array, Sums


@takes("groups")
def fit_groups(
    x: object = None,
    y: object = None,
    by: object = None,
    *,
    data: object = None,
    **keywords: object,
) -> Foreign:
    """Fit a line to each group, and return a table of them in order of first appearance.

    >>> table = fit_groups([1, 2, 3, 1, 2, 3], [2, 4, 6, 9, 8, 7], ["a", "a", "a", "b", "b", "b"])
    >>> table.select("key", "n", "slope").rows()
    [('a', 3, 2.0), ('b', 3, -1.0)]

    `by` is a key for each row or a column's name, or a list of either. Missing keys make a group
    of their own, and a group with no line has a null row. `data` may also be a Dask dataframe.
    """
    options, keys = options_for("groups", keywords), key_list(by, data is not None)
    if is_partitioned(data, x, y, options.weights, options.sigma, *keys):
        lines = group_lines(partitioned_source(x, y, data, options, keys))
    else:
        lines = group_lines(source_of(x, y, data, options, keys=keys))
    lines.ledger.warn()
    return lines.table


def group_lines(source: Source) -> LineTable:
    def read(only: Keys | None = None) -> GroupSums:
        if source.partitions:
            job = partial(sum_groups, only=only, is_part=True)
            sums = source.partitions.reduce(job, partial(merged, x_name=source.names.x))
        else:
            sums = sum_groups(source, only)
        return sums or GroupSums(
            tuple(pl.Series(dtype=pl.String) for _ in source.names.keys), [], Ledger()
        )

    def exact_sums(lines: Array) -> list[Sums]:
        exact = (
            groups.sums if isinstance(groups.sums, list) else read(rows_of(groups.keys, lines)).sums
        )
        assert isinstance(exact, list)
        return exact

    with rereadable(source) as source:
        groups = read()
        estimates = Estimates(groups.size, source, groups.kind)
        if not isinstance(groups.sums, list):
            from bestline.sums.kernels.solving import solve_accumulators

            results = estimates.for_kernel(groups.units, groups.ordinary_y)
            solve_accumulators(groups.sums, groups.size, results)
        estimates.complete(exact_sums)
    keys = [for_table(key, source.library) for key in groups.keys]
    table = estimates.table(zip(source.names.keys, keys, strict=True))
    return LineTable(table, int(estimates.counts.sum()), groups.ledger, estimates.axis)
