"""Polars splits large blocks as `text/parts.py` does, and a test holds it to the same answers."""

import codecs
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from bestline.ledger import Indices
from bestline.reading.cells.forms import DISGUISED, GLUE, MISSING, form_of, shape_of
from bestline.reading.cells.shapes import Cells, Group, fits_doubles, groups_of
from bestline.reading.decoding import count_byte
from bestline.reading.text.dialect import SPACED_CELL, Dialect
from bestline.reading.text.layout import Layout
from bestline.reading.text.parts import Part, Wanted

_WIDEST = 64
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def split(data: bytes, layout: Layout, wanted: Wanted, mark: str | None) -> Part | None:
    """Return None for a block that Polars would take differently."""
    separator, width, last = layout.dialect.separator, len(layout.kinds), layout.fewest_cells - 1
    plain = _rewritten(data, layout.dialect)
    has_quotes = b'"' in plain
    is_loose = (
        has_quotes and separator != " " and b" " in plain and f'{separator} "'.encode() in plain
    )
    if is_loose or layout.is_typed or (frame := _frame(plain, layout, wanted, mark)) is None:
        return None
    if has_quotes and frame.height != count_byte(data, "\n"):
        return None
    if has_quotes and pl.String in frame.dtypes and not _has_regular_quotes(plain, separator):
        return None
    beyond, odd = frame.get_column(str(width), default=None), np.empty(0, np.int64)
    if beyond is not None and beyond.null_count() < len(beyond):
        odd = _where(beyond.is_not_null())
    if last > 0 and frame[str(last)].has_nulls():
        odd = np.append(odd, _where(frame[str(last)].is_null()))
    lines = cache(lambda: _lines(data))

    def search(pattern: str, among: Indices | None) -> Indices:
        if among is None:
            return _where(lines().str.contains(pattern))
        return among[_where(lines().gather(among).str.contains(pattern))] if len(among) else among

    numbers = [cells_of(frame[str(i)], mark if i in wanted.plain else None) for i in wanted.numbers]
    shapes = {group.shape for cells in numbers for group in cells.groups}
    wanted.missing.update(shape for shape in shapes if form_of(shape).kind == MISSING)
    keys = [frame[str(i)].str.strip_chars().replace("", None) for i in wanted.keys]
    keys = [key.str.replace_all(GLUE, " ") for key in keys] if layout.dialect.rewrites else keys
    size = frame.height
    return Part(range(size), size, numbers, keys, odd, lambda k: lines()[k], search)


def cells_of(series: pl.Series, mark: str | None = None) -> Cells:
    """Return a series of numbers or of text as `shapes.cells_of` would."""
    if series.dtype != pl.String:
        return Cells(series.to_numpy())
    series, size = series.fill_null(""), len(series)
    plain, rows = np.full(size, np.nan), np.arange(size)
    if mark == ".":
        numbers = series.cast(pl.Float64, strict=False).to_numpy()
        if fits_doubles(numbers):
            plain, rows = numbers, np.flatnonzero(np.isnan(numbers))
    texts = series if len(rows) == size else series.gather(rows)
    groups = _groups(texts, rows) or groups_of(texts.to_list(), rows)
    return Cells(plain, groups, series.__getitem__)


def _groups(texts: pl.Series, rows: Indices) -> list[Group]:
    """Sort cells by shape as rows of bytes, or return nothing if they are too odd for that."""
    lengths = texts.str.len_bytes().to_numpy().astype(np.int64)
    if not len(rows) or (width := -(-int(lengths.max() + 1) // 8) * 8) > _WIDEST:
        return []
    joined = texts.str.join("").cast(pl.Binary).item() + bytes(width)
    starts = np.cumsum(lengths) - lengths
    codes = np.frombuffer(joined, np.uint8)
    shapes = sliding_window_view(np.frombuffer(joined.translate(_ZEROS), np.uint8), width)[starts]
    words = shapes.view(np.uint64)
    words &= (np.tri(width, k=-1, dtype=np.uint8) * 255).view(np.uint64)[lengths]
    members = [np.arange(len(rows))]
    if (words[1:] != words[:-1]).any():
        key = np.zeros(len(rows), np.uint64)
        for word in words.T:
            key = (key ^ word ^ (key >> 29)) * np.uint64(0x9E3779B97F4A7C15)
        # Shapes that share a key only make more groups.
        order = np.argsort((key >> 48).astype(np.uint16), kind="stable")
        words = words[order]
        members = np.split(order, np.flatnonzero((words[1:] != words[:-1]).any(axis=1)) + 1)
    groups = []
    for at in members:
        shape = shapes[at[0], : lengths[at[0]]]
        if re.search(DISGUISED, text := shape.tobytes().decode()):
            return []
        digits = sliding_window_view(codes, width)[starts[at]].T[np.flatnonzero(shape == ord("0"))]
        groups.append(Group(shape_of(text), rows[at], (digits - ord("0")).T))
    return groups


def _frame(data: bytes, layout: Layout, wanted: Wanted, mark: str | None) -> pl.DataFrame | None:
    """Read the columns as numbers if all their cells allow it, and otherwise as text."""
    # A cell past the last column shows that a row is too long, and none in the last, too short.
    separator, width, last = layout.dialect.separator, len(layout.kinds), layout.fewest_cells - 1
    texts = dict.fromkeys([*wanted.numbers, *wanted.keys, width, *[last] * (last > 0)], pl.String())
    typed: dict[int, pl.DataType] = {**texts, width: pl.Boolean()}  # the cheapest type
    for i in wanted.plain - set(wanted.keys):
        is_long = any(re.fullmatch(r"-?\d{16,}", cell) for cell in layout.columns[i].sample[:3])
        typed[i] = pl.Int64() if is_long or not mark else pl.Float64()
    # Polars takes a point as a decimal mark even when it is told that a comma is.
    if mark != "," or b"." not in data:
        missing = [] if pl.String() in typed.values() else sorted(wanted.missing)
        # Reading every column, Polars itself notices a long row, and sooner.
        within = [{i: typed[i] for i in range(width)}] if len(typed) > width else []
        for dtypes in [*within, typed]:
            with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):
                frame = _read(data, separator, dtypes, mark, missing, dtypes is typed).rechunk()
                if _is_exact(frame):
                    return frame
    with suppress(pl.exceptions.ComputeError):
        return _read(data, separator, texts)
    return None


def _has_regular_quotes(data: bytes, separator: str) -> bool:
    """Tell whether each quote opens a cell, closes one, or is doubled within one."""
    codes, is_edge = np.frombuffer(data, np.uint8), np.zeros(256, bool)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    quotes = np.flatnonzero(codes == ord('"'))
    return bool(is_edge[codes[quotes[::2] - 1]].all() and is_edge[codes[quotes[1::2] + 1]].all())


def _is_exact(frame: pl.DataFrame) -> bool:
    """Tell whether no whole number has been rounded, or will be to make room for a gap."""
    rounded = (c for c in frame if c.dtype == pl.Float64 or (c.dtype == pl.Int64 and c.has_nulls()))
    return all(fits_doubles(column.to_numpy()) for column in rounded)


def _read(
    data: bytes,
    separator: str,
    dtypes: Mapping[int, pl.DataType],
    mark: str | None = None,
    missing: Sequence[str] = (),
    may_be_long: bool = True,
) -> pl.DataFrame:
    return pl.read_csv(
        codecs.BOM_UTF8 + data if data[:1] == b"x" else data,  # or "x^" is taken for zlib data
        schema={str(i): dtypes.get(i, pl.String()) for i in range(max(dtypes) + 1)},
        columns=sorted(dtypes) if may_be_long else None,
        has_header=False,
        separator=separator,
        quote_char='"' if separator != "\0" and b'"' in data else None,
        decimal_comma=mark == ",",
        null_values=missing or None,
        missing_columns="insert",
        extra_columns="ignore" if may_be_long else "raise",
        truncate_ragged_lines=may_be_long,
    )


def _lines(data: bytes) -> pl.Series:
    return _read(data, "\0", {0: pl.String()}).to_series().fill_null("")


def _where(mask: pl.Series) -> Indices:
    return np.flatnonzero(mask.to_numpy())


def _rewritten(data: bytes, dialect: Dialect) -> bytes:
    """Apply the dialect's rewrites, and bring each run of spaces that parts cells down to one."""
    is_spaced = dialect.separator == " "
    if dialect.rewrites or (is_spaced and b'"' in data):
        lines = _lines(data)
        for pattern, replacement in dialect.rewrites:
            lines = lines.str.replace_all(pattern, re.sub(r"\\(\d)", r"${\1}", replacement))
        lines = lines.str.extract_all(SPACED_CELL).list.join(" ") if is_spaced else lines
        return f"{lines.str.join(chr(10)).item()}\n".encode()
    if not is_spaced:
        return data
    codes = np.frombuffer(data := data.replace(b"\t", b" "), np.uint8)
    is_spare = codes == ord(" ")
    is_spare[1:] &= codes[:-1] <= ord(" ")
    return codes[~is_spare].tobytes() if is_spare.any() else data


def json_columns(
    data: bytes, size: int, numbers: list[tuple[str, str | None]], keys: list[str]
) -> tuple[list[Cells], list[pl.Series]] | None:
    """Return columns of JSON Lines, or None unless each of the lines is plainly an object."""
    texts = dict.fromkeys([*dict(numbers), *keys], pl.String())
    doubles = {name: pl.Float64() for name, mark in numbers if mark == "." and name not in keys}
    for schema in (texts | doubles, texts):
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_ndjson(data, schema=schema).rechunk()
            cells = [cells_of(frame[name], mark) for name, mark in numbers]
            has_truths = any(g.shape in ("true", "false") for each in cells for g in each.groups)
            if frame.height == size and not has_truths and _is_exact(frame):
                return cells, [frame[name].replace("", None) for name in keys]
    return None
