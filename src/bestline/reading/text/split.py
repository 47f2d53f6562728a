"""Let Polars split a block of lines into the columns that are wanted."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from bestline.reading.cells.numbers import fits_doubles
from bestline.reading.lines import count_byte
from bestline.reading.text.dialect import SPACED_CELL, SPACED_STAMP, WRAPPED, Dialect
from bestline.reading.text.totals import STEMS

# Stands for a line break inside a cell, and fills the lines that the cell ran on to.
RUN_ON = "\x1e"
_COMMON_MARKS = ["NA", "NaN", "nan", "null", "NULL", "N/A", "n/a", "#N/A", ".", "-"]
Dtypes = Mapping[int, pl.DataType]


class Part:
    """A block with one row for each line. Columns are named by their 0-based position."""

    def __init__(self, data: bytes, frame: pl.DataFrame) -> None:
        self._data, self.frame = data, frame
        *cells, beyond = frame.get_columns()
        # Whether the wanted columns are all numbers, and no row goes on past the last column.
        self.is_regular = beyond.null_count() == len(beyond) and all(
            column.dtype.is_numeric() for column in cells
        )
        # Whether a comment or a totals row may be in it.
        is_all_read = self.is_regular and beyond.dtype == pl.Null  # as `_read` marks it
        starts_with_number = self.is_regular and cells[0].name == "0" and not cells[0].has_nulls()
        self.has_labels = not is_all_read and _has_labels(data, starts_with_number)

    @cached_property
    def lines(self) -> pl.Series:
        """The text of each line."""
        return _lines(self._data)


def split(data: bytes, dialect: Dialect, dtypes: Dtypes, mark: str | None) -> Part:
    """Read these columns, as numbers if all their cells allow it, and otherwise as text."""
    has_quotes = b'"' in data
    with suppress(pl.exceptions.ComputeError):
        frame = _frame(data, dialect, dtypes, mark)
        if not has_quotes or (
            frame.height == count_byte(data, "\n") and not _has_loose_quotes(data, dialect)
        ):
            return Part(data, frame)
    data = _with_regular_quotes(data, dialect)
    return Part(data, _frame(data, dialect, dtypes, mark))


def _frame(data: bytes, dialect: Dialect, dtypes: Dtypes, mark: str | None) -> pl.DataFrame:
    data, separator = _unwrapped(data, dialect), dialect.separator
    # Polars takes a point as a decimal mark even when it is told that a comma is.
    if mark == "." or b"." not in data:
        # In a wanted column of text, "NA" may be a group's name.
        has_text = list(dtypes.values()).count(pl.String()) > 1
        for marks in [None] if has_text else [None, "NA", _COMMON_MARKS]:
            with suppress(pl.exceptions.ComputeError):
                frame = _read(data, separator, dtypes, decimal_comma=mark == ",", null_values=marks)
                if all(fits_doubles(column) for column in frame if column.dtype == pl.Float64):
                    return frame
    return _read(data, separator, dict.fromkeys(dtypes, pl.String()))


def _read(data: bytes, separator: str, dtypes: Dtypes, **options: Any) -> pl.DataFrame:
    schema = {str(i): dtypes.get(i, pl.String()) for i in range(max(dtypes) + 1)}
    options |= {"has_header": False, "separator": separator, "missing_columns": "insert"}
    options.setdefault("quote_char", '"' if b'"' in data else None)
    data = codecs.BOM_UTF8 + data if data[:1] == b"x" else data  # or "x^" is taken for zlib data
    if len(dtypes) == len(schema) > 1:
        # Reading every column, Polars itself notices a long row, and sooner.
        *within, beyond = schema
        with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):
            frame = pl.read_csv(data, schema={name: schema[name] for name in within}, **options)
            return frame.hstack([pl.Series(beyond, [None]).new_from_index(0, frame.height)])
    options |= {"extra_columns": "ignore", "truncate_ragged_lines": True}
    return pl.read_csv(data, schema=schema, columns=sorted(dtypes), **options)


def _lines(data: bytes) -> pl.Series:
    return _read(data, "\0", {0: pl.String()}, quote_char=None).to_series().fill_null("")


def _unwrapped(data: bytes, dialect: Dialect) -> bytes:
    """Take off brackets and bars, and bring each run of spaces down to one."""
    if dialect.is_wrapped:
        data = _joined(_lines(data).str.replace(WRAPPED, "${1}${2}"))
    if dialect.separator != " ":
        return data
    if dialect.has_stamps:
        data = _joined(_lines(data).str.replace(SPACED_STAMP, "${1}T${2}"))
    if b'"' in data:
        return _joined(_lines(data).str.extract_all(SPACED_CELL).list.join(" "))
    data = data.replace(b"\t", b" ")
    codes = np.frombuffer(data, np.uint8)
    is_spare = codes == ord(" ")
    is_spare[1:] &= codes[:-1] <= ord(" ")
    return codes[~is_spare].tobytes() if is_spare.any() else data


def _joined(lines: pl.Series) -> bytes:
    return f"{lines.str.join(chr(10)).item()}\n".encode()


def _has_loose_quotes(data: bytes, dialect: Dialect) -> bool:
    """Tell whether a space stands before an opening quote, which Polars then does not see."""
    return dialect.separator != " " and b" " in data and f'{dialect.separator} "'.encode() in data


def _with_regular_quotes(data: bytes, dialect: Dialect) -> bytes:
    """Write a block again with quotes as Polars expects them, and every row on one line."""
    lines = []
    needs_quotes = re.compile(f'["{dialect.escaped}]')
    for record, cells in dialect.records(data.decode()):
        if '"' not in record:
            lines.append(record)
            continue
        written = ('"' + c.replace('"', '""') + '"' if needs_quotes.search(c) else c for c in cells)
        lines.append(dialect.separator.join(written).replace("\r", "").replace("\n", RUN_ON))
        lines += [RUN_ON] * record.count("\n")
    return "\n".join([*lines, ""]).encode()


def _has_labels(data: bytes, starts_with_number: bool) -> bool:
    """A line that starts with a number is no comment, so their signs need not be sought."""
    signs = ["Σ".encode(), *(() if starts_with_number else (b"#", b"% ", b"%%", b"//"))]
    # One byte is found many times as fast as several, so each search starts with one.
    if any(sign[:1] in data and sign in data for sign in signs):
        return True
    has_letters = np.frombuffer(data, np.uint8).max() >= ord("A")
    return bool(has_letters and pl.Series([data]).cast(pl.String).str.contains(STEMS).item())
