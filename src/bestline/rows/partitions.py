"""Dask collections: each partition takes the usual path where it lies, and only sums come back."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from bestline.errors import DataError
from bestline.rows import frames
from bestline.rows.sources import Source, source_of
from bestline.rows.values import is_scalar, library_of

Result = TypeVar("Result")

_PRESET = "1/x"
_FAN_IN = 8


def is_partitioned(*arguments: Any) -> bool:
    return any(library_of(argument) == "dask" for argument in arguments)


class Partitions(NamedTuple):
    """The arguments of `source_of` for each partition, as Dask's delayed values."""

    arguments: list[tuple[Any, ...]]
    outline: Source  # with the right names, and no rows

    def reduce(
        self, job: Callable[[Source], Result], merge: Callable[[list[Result]], Result]
    ) -> Result:
        """Run `job` on each partition and merge the results in order, on Dask's scheduler."""
        from dask.delayed import delayed

        run = delayed(_run, pure=False)
        parts = [run(job, index, *each) for index, each in enumerate(self.arguments)]
        while len(parts) > 1:
            parts = [delayed(merge)(parts[k : k + _FAN_IN]) for k in range(0, len(parts), _FAN_IN)]
        result: Result = parts[0].compute()
        return result


def partitions_of(
    x: Any, y: Any, data: Any, weights: Any, sigma: Any, keys: Sequence[Any] = ()
) -> Partitions:
    given = [data, x, y, weights, sigma, *keys]
    if not all(is_partitioned(item) or is_scalar(item) for item in given):
        raise DataError(
            "some columns are in Dask and some are not, so their rows cannot be paired; "
            "put them all in one Dask dataframe"
        )
    outline = _source(*[getattr(item, "_meta", item) for item in given])
    if is_partitioned(data):  # other columns need never be read
        labels = frames.names_in(data)
        given[3:5] = [frames.column_or_number(item, data) for item in given[3:5]]
        used = [outline.names.x, outline.names.y, outline.names.w, *outline.key_names]
        given[0] = data[[label for label in labels if str(label) in used]]
        given[1:] = [_by_label(item, labels, is_weights=k == 2) for k, item in enumerate(given[1:])]

    pieces = [list(item.to_delayed()) if is_partitioned(item) else None for item in given]
    counts = {len(each) for each in pieces if each is not None}
    if len(counts) > 1:
        raise DataError("the Dask columns are partitioned differently; put them in one dataframe")
    count = counts.pop()
    columns = [each or [item] * count for item, each in zip(given, pieces, strict=True)]
    return Partitions(list(zip(*columns, strict=True)), outline._replace(library="pandas"))


def _by_label(item: Any, labels: list[Any], is_weights: bool) -> Any:
    """Replace a position with its label, which still holds once columns are left out."""
    if not frames.is_name(item) or (is_weights and str(item).startswith(_PRESET)):
        return item
    return frames.label_of(item, labels)


def _source(data: Any, x: Any, y: Any, weights: Any, sigma: Any, *keys: Any) -> Source:
    return source_of(x, y, data, weights, sigma, keys=keys)


def _run(job: Callable[[Source], Result], index: int, *arguments: Any) -> Result:
    source = _source(*arguments)
    batches = [
        batch._replace(place=lambda row: f"position {row} of partition {index}")
        for batch in source.batches()
    ]
    return job(source._replace(batches=lambda: batches))
