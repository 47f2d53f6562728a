"""Tables whose columns come with names and types, as in Parquet and Arrow."""

import io
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import polars as pl

from bestline.errors import DataError
from bestline.ledger import Ledger, Places
from bestline.reading.cells import CellReader
from bestline.reading.cells.kinds import DATE, NUMBER, kind_of, usual_kind
from bestline.reading.cells.numbers import NumberReader
from bestline.reading.names import quoted
from bestline.reading.options import ReadOptions
from bestline.reading.records import Block, Columns, Found, Reading
from bestline.reading.source import Stream

SAMPLE_ROWS = 100
Frames = Callable[[Columns], Iterable[tuple[pl.DataFrame, int]]]


def columnar(source: Stream, format_name: str, options: ReadOptions) -> Found:
    """Return the table in a Parquet or Arrow file."""
    with _refusing_damage(format_name):
        scan = _scan(source, format_name)
        schema = scan.collect_schema()
        height = scan.select(pl.len()).collect().item()
        texts = scan.select(pl.selectors.string()).head(SAMPLE_ROWS)
        sample = texts.collect() if pl.String in schema.dtypes() else pl.DataFrame()

    def frames(columns: Columns) -> Iterator[tuple[pl.DataFrame, int]]:
        chosen, rows = scan.select(pl.nth(sorted(dict(columns.numbers + columns.keys)))), 0
        for frame in chosen.collect_batches():
            rows += frame.height
            yield frame, (source.size or 0) * rows // max(height, 1)

    return typed_table(format_name, schema, sample, frames, height, options)


def typed_table(
    format_name: str,
    schema: pl.Schema,
    sample: pl.DataFrame,
    frames: Frames,
    rows: int | None,
    options: ReadOptions,
) -> Found:
    """Return a table of `frames`. The `sample` shows what its columns of text hold."""

    def read(columns: Columns) -> Reading:
        cells, names, first = CellReader(options, NumberReader(options.decimal)), schema.names(), 1
        with _refusing_damage(format_name):
            for frame, done in frames(columns):
                numbers, keys = ([frame[names[i]].alias(n) for i, n in part] for part in columns)
                plain = [_plain(column, options, i == 0) for i, column in enumerate(numbers)]
                place = _rows_from(first)
                places = Places(range(first, first + frame.height), (("row", ""),))
                yield Block((*cells.read(plain, place), *keys), places, Ledger()), done
                first += frame.height
        return format_name

    def is_usable(name: str, dtype: pl.DataType) -> bool:
        if dtype != pl.String:
            return dtype.is_numeric() or dtype.is_temporal()
        kinds = "".join(kind_of(cell.strip(), options) for cell in sample[name].drop_nulls())
        return usual_kind(kinds) in (NUMBER, DATE)

    return Found(schema.names(), [is_usable(*item) for item in schema.items()], False, rows, read)


def _rows_from(first: int) -> Callable[[int], str]:
    return lambda i: f"row {first + i}"


def _plain(column: pl.Series, options: ReadOptions, is_x: bool) -> pl.Series:
    dtype = column.dtype
    if dtype.is_nested() or dtype == pl.Binary:
        raise DataError(f"column {quoted(column.name)} holds {dtype.base_type()}, not numbers")
    if dtype in (pl.Categorical, pl.Enum) or (is_x and options.date_format and dtype.is_integer()):
        return column.cast(pl.String)
    return column.dt.convert_time_zone("UTC") if getattr(dtype, "time_zone", None) else column


def _scan(source: Stream, format_name: str) -> pl.LazyFrame:
    # Otherwise Polars panics at a zone such as +05:30. The ticks are in UTC whatever the zone.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    if format_name == "Arrow stream":
        return pl.read_ipc_stream(b"".join(chunk for chunk, _ in source.chunks())).lazy()
    stored: str | IO[bytes]
    if source.is_pipe or source.is_packed:  # these formats keep their index at the end
        stored = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the scan)
        stored.writelines(chunk for chunk, _ in source.chunks())
        stored.seek(0)
    else:
        stored = io.BytesIO(source.content) if source.content else str(source.path)
    scan = pl.scan_parquet if format_name == "Parquet" else pl.scan_ipc
    return scan(stored, glob=False, hive_partitioning=False)


@contextmanager
def _refusing_damage(format_name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = quoted(re.sub(r"\s+", " ", str(error)))
        raise DataError(f"this {format_name} file is cut short or damaged ({cause})") from None
