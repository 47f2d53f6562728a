"""A table with one JSON object on each line."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import polars as pl

from bestline.errors import DataError
from bestline.reading.cells.numbers import fits_doubles
from bestline.reading.lines import count_byte
from bestline.reading.names import quoted
from bestline.reading.options import ReadOptions
from bestline.reading.records import Columns, Found
from bestline.reading.source import Chunks
from bestline.reading.typed import SAMPLE_ROWS, typed_table
from bestline.sums.engine import map_ahead


def json_lines(
    head: bytes, blocks: Callable[[], Chunks], rows_hint: int | None, options: ReadOptions
) -> Found:
    """Return the table in the text that `blocks` yields, of which `head` is the first."""
    head = _standard_json(head)
    with _naming_bad_line(head, 1):
        schema = pl.scan_ndjson(head, infer_schema_length=10_000).collect_schema()
        sample = pl.read_ndjson(head, schema=dict.fromkeys(schema, pl.String), n_rows=SAMPLE_ROWS)

    def frames(columns: Columns) -> Iterator[tuple[pl.DataFrame, int]]:
        names = schema.names()
        text = dict(pl.Schema({names[i]: pl.String for i, _ in columns.numbers + columns.keys}))
        chosen = [] if options.date_format else [names[i] for i, _ in columns.numbers]
        doubles = [name for name in chosen if schema[name].is_numeric()]
        typed = text | {name: schema[name] for name in chosen if schema[name] == pl.Boolean}
        typed |= dict.fromkeys(doubles, pl.Float64())

        def part(block: tuple[bytes, int, int]) -> tuple[pl.DataFrame, int]:
            data, done, line = _standard_json(block[0]), *block[1:]
            # A later row need not keep to the types of the first ones; then it is read as text.
            with suppress(pl.exceptions.ComputeError):
                frame = pl.read_ndjson(data, schema=typed)
                if all(fits_doubles(frame[name]) for name in doubles):
                    return frame, done
            with _naming_bad_line(data, line):
                return pl.read_ndjson(data, schema=text), done

        return map_ahead(part, _numbered(blocks()))

    has_fractions = any(dtype.is_float() for dtype in schema.dtypes())
    options = options._replace(decimal=".") if has_fractions else options
    found = typed_table("JSON Lines", schema, sample, frames, rows_hint, options)
    return found._replace(is_text=True)


def _numbered(blocks: Chunks) -> Iterator[tuple[bytes, int, int]]:
    line = 1
    for data, done in blocks:
        yield data, done, line
        line += count_byte(data, "\n")


def _standard_json(data: bytes) -> bytes:
    """Quote the NaN and Infinity that Python's json module writes."""
    if b"N" not in data and b"I" not in data:
        return data
    return re.sub(rb'":\s*(NaN|-?Infinity)(?=\s*[,}])', rb'":"\1"', data)


@contextmanager
def _naming_bad_line(data: bytes, first: int) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        for number, line in enumerate(data.decode().split("\n"), first):
            with suppress(ValueError, RecursionError):
                if not line.strip() or isinstance(json.loads(line), dict):
                    continue
            raise DataError(
                f"line {number} ({quoted(line)}) is cut short or not a JSON object; "
                "write one whole object on each line"
            ) from None
        raise DataError(f"these JSON Lines cannot be read ({quoted(str(error))})") from None
