"""Let Polars split a block of lines into the columns that are wanted."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from bestline.reading.dialect import SPACED_CELL, WRAPPED, Dialect
from bestline.reading.numbers import fits_doubles
from bestline.reading.text import count_byte
from bestline.reading.totals import STEMS

# Stands for a line break inside a cell, and fills the lines that the cell ran on to.
RUN_ON = "\x1e"


class Part(NamedTuple):
    """A block with one row for each line. Columns are named by their 0-based position."""

    data: bytes
    frame: pl.DataFrame
    has_labels: bool  # whether a comment or a totals row may be in it

    def lines(self) -> pl.Series:
        """Return the text of each line."""
        return _lines(self.data)


def split(data: bytes, dialect: Dialect, columns: Mapping[int, bool], mark: str | None) -> Part:
    """Read the columns, and as numbers those marked True, if every cell allows that."""
    has_quotes = b'"' in data
    if has_quotes and dialect.separator != " " and f'{dialect.separator} "'.encode() in data:
        data = _with_regular_quotes(data, dialect)
    frame = None
    with suppress(pl.exceptions.ComputeError):
        frame = _frame(data, dialect, columns, mark)
    if frame is None or (has_quotes and frame.height != count_byte(data, "\n")):
        data = _with_regular_quotes(data, dialect)
        frame = _frame(data, dialect, columns, mark)
    return Part(data, frame, _has_labels(data))


def _frame(
    data: bytes, dialect: Dialect, columns: Mapping[int, bool], mark: str | None
) -> pl.DataFrame:
    separator = dialect.separator
    if dialect.is_wrapped or separator == " ":
        data = _unwrapped(data, dialect)
    text = {str(i): pl.String() for i in range(max(columns) + 1)}
    numbers = {str(i): pl.Float64() for i, is_number in columns.items() if is_number}
    # Polars takes a point as a decimal mark even when it is told that a comma is.
    if numbers and (mark == "." or b"." not in data):
        with suppress(pl.exceptions.ComputeError):
            frame = _read(data, separator, text | numbers, sorted(columns), '"', mark == ",")
            if all(fits_doubles(frame[name]) for name in numbers):
                return frame
    return _read(data, separator, text, sorted(columns), '"')


def _read(
    data: bytes,
    separator: str,
    schema: Mapping[str, pl.DataType],
    columns: list[int],
    quote: str | None,
    decimal_comma: bool = False,
) -> pl.DataFrame:
    return pl.read_csv(
        codecs.BOM_UTF8 + data if data[:1] == b"x" else data,  # or "x^" is taken for zlib data
        has_header=False,
        separator=separator,
        quote_char=quote if b'"' in data else None,
        schema=schema,
        columns=columns,
        decimal_comma=decimal_comma,
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
    )


def _lines(data: bytes) -> pl.Series:
    return _read(data, "\0", {"line": pl.String()}, [0], None).to_series().fill_null("")


def _unwrapped(data: bytes, dialect: Dialect) -> bytes:
    """Take off brackets and bars, and bring each run of spaces down to one."""
    if dialect.is_wrapped:
        data = _joined(_lines(data).str.replace(WRAPPED, "${1}${2}"))
    if dialect.separator != " ":
        return data
    if b'"' in data:
        return _joined(_lines(data).str.extract_all(SPACED_CELL).list.join(" "))
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    is_spare = codes == ord(" ")
    is_spare[1:] &= codes[:-1] <= ord(" ")
    return (codes[~is_spare] if is_spare.any() else codes).tobytes()


def _joined(lines: pl.Series) -> bytes:
    return f"{lines.str.join(chr(10)).item()}\n".encode()


def _with_regular_quotes(data: bytes, dialect: Dialect) -> bytes:
    """Write a block again with quotes as Polars expects them, and every row on one line."""
    lines = []
    needs_quotes = re.compile(f'["{re.escape(dialect.separator)}]')
    for record, cells in dialect.records(data.decode()):
        if '"' not in record:
            lines.append(record)
            continue
        written = ('"' + c.replace('"', '""') + '"' if needs_quotes.search(c) else c for c in cells)
        lines.append(dialect.separator.join(written).replace("\r", "").replace("\n", RUN_ON))
        lines += [RUN_ON] * record.count("\n")
    return "\n".join([*lines, ""]).encode()


def _has_labels(data: bytes) -> bool:
    if b"#" in data:
        return True
    if np.frombuffer(data, np.uint8).max() < ord("A"):
        return False
    return bool(pl.Series([data]).cast(pl.String).str.contains(f"{STEMS}|\n//|\n%").item())
