"""A table in a sheet of an xlsx, xls or ods workbook.

The sheet is written out as tab-separated text, so it is read by the same rules as any file.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

import fastexcel
import polars as pl
from fastexcel import FastExcelError

from bestline.errors import DataError
from bestline.reading.names import Request, find_column, listing, quoted
from bestline.reading.options import ReadOptions, flag
from bestline.reading.records import Found
from bestline.reading.source import Stream
from bestline.reading.text.delimited import delimited
from bestline.reading.text.layout import find_layout
from bestline.reading.workbook_limits import within_limits

_DAMAGE = (FastExcelError, BadZipFile, ExpatError, zlib.error, EOFError, RuntimeError, ValueError)


def workbook(source: Stream, request: Request, options: ReadOptions) -> Found:
    """Return the table in the sheet named by the options, or in the one that suits the request."""
    with _refusing_damage():
        book = fastexcel.read_excel(within_limits(source))
        options = options._replace(separator="\t")
        name, cells = _choose_sheet(book, request, options)
        mark = options.decimal or ("," if _has_decimal_commas(cells) else ".")
        cells = _with_durations(_with_stored_numbers(cells, book, name, mark), book, name)
    text = _as_text(cells)
    if mark == "," or re.search(r"\.[0-9]", text):  # otherwise the text 1,234 is still in doubt
        options = options._replace(decimal=mark)
    layout = find_layout(text, request, options)
    blocks = [(text.encode(), source.size or 0)]
    return delimited(layout, lambda: iter(blocks), request, cells.height, name)


def _choose_sheet(
    book: fastexcel.ExcelReader, request: Request, options: ReadOptions
) -> tuple[str, pl.DataFrame]:
    names = book.sheet_names if options.sheet is None else [_sheet_named(options.sheet, book)]
    if len(names) == 1:
        return names[0], _load(book, names[0], "string")
    suited, seen = [], []
    for name in names:
        cells = _load(book, name, "string")
        try:
            layout = find_layout(_as_text(cells), request, options)
        except DataError:
            continue  # a sheet with no table
        seen.append(f"{quoted(name)} has {listing(layout.heading.names) or 'no header'}")
        if layout.suits(request):
            suited.append((name, cells))
    if len(suited) > 1:
        choices = listing([name for name, _ in suited])
        raise DataError(f"the sheets {choices} all fit; choose one with {flag('sheet', 'NAME')}")
    if not suited:
        found = "; ".join(seen[:5]) or f"{listing(names)} have no rows of numbers"
        raise DataError(f"no sheet has the columns for x and y: {found}")
    return suited[0]


def _sheet_named(wanted: str | int, book: fastexcel.ExcelReader) -> str:
    names = book.sheet_names
    with suppress(DataError):
        return names[find_column(wanted, names)]
    raise DataError(f"there is no sheet {wanted!r}; the sheets are {listing(names)}")


def _load(
    book: fastexcel.ExcelReader, name: str, dtype: Literal["string", "float", "int", "duration"]
) -> pl.DataFrame:
    return pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype))


def _as_text(cells: pl.DataFrame) -> str:
    if cells.is_empty():
        return "\n"
    one_line = pl.all().str.replace_all(r"[\x00-\x1f]+", " ")
    return cells.select(one_line).write_csv(separator="\t", include_header=False)


def _has_decimal_commas(cells: pl.DataFrame) -> bool:
    """Tell whether some numbers were stored as text, with a decimal comma."""
    pattern = r"^[-−]?([0-9][0-9.\s]*,([0-9]{1,2}|[0-9]{4,})|0,[0-9]+)\s?[%€]?$"
    return any(column.str.contains(pattern).any() for column in cells)


def _with_stored_numbers(
    cells: pl.DataFrame, book: fastexcel.ExcelReader, name: str, mark: str
) -> pl.DataFrame:
    """Put back the digits that fastexcel drops: as text, it rounds 1.6e-19 to 0."""
    columns = []
    for text, stored in zip(cells, _load(book, name, "float"), strict=True):
        is_rounded = (text.cast(pl.Float64, strict=False) != stored).fill_null(False)
        exact = stored.cast(pl.String).zip_with(is_rounded, text) if is_rounded.any() else text
        columns.append(exact)
    if mark == ",":  # only a cell that holds a number reads as a whole one; the text 1.250 does not
        columns = [
            text.str.replace(".", ",", literal=True).zip_with(whole.is_not_null(), text)
            for text, whole in zip(columns, _load(book, name, "int"), strict=True)
        ]
    return pl.DataFrame(columns)


def _with_durations(cells: pl.DataFrame, book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """Write times as 36:00:00. As text, fastexcel makes them dates around 1900."""
    timed = [
        column.name
        for column in cells
        if column.str.contains("^(1899-12-3|1900-01-)").any()
        and not column.str.contains("^(19(0[1-9]|[1-9].)|2...)-..-").any()
    ]
    if not timed:
        return cells
    stored = _load(book, name, "duration")
    for column in timed:
        clock = (stored[column].cast(pl.Int64) % 3_600_000 * 10**6).cast(pl.Time)
        text = stored[column].dt.total_hours().cast(pl.String) + clock.dt.to_string(":%M:%S%.f")
        cells = cells.with_columns(text.fill_null(cells[column]))
    return cells


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # fastexcel panics on some damaged xls files, with an error whose class cannot be imported.
        is_damage = isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException"
        if isinstance(error, DataError) or not is_damage:
            raise
        raise DataError(
            "this is not a workbook that can be opened: it is cut short, damaged, locked with "
            "a password, or another kind of archive; save or unpack it again"
        ) from None
