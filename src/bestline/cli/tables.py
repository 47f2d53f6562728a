"""Result tables as files, as CSV down a pipe, or for a person at a terminal."""

import sys
from pathlib import Path
from typing import Any, BinaryIO

import click
import polars as pl
import polars.selectors as cs

from bestline.cli.outputs import kind_of, replacing
from bestline.errors import DataError
from bestline.show.document import TextTable, table_lines
from bestline.show.numbers import figure, printable

_SHEET_ROWS = 1_048_575
_SCREEN_ROWS = 40
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def deliver(table: pl.DataFrame, path: Path | None) -> None:
    if path is not None:
        with replacing(path) as file:
            _write(table, kind_of(path), file)
    elif sys.stdout.isatty():
        click.echo(_for_a_person(table))
    else:
        _write(table, "csv", sys.stdout.buffer)


def _write(table: pl.DataFrame, kind: str, file: BinaryIO) -> None:
    odd = table.select(cs.nested() | cs.binary()).columns
    if odd and kind not in ("parquet", "arrow", "feather", "ipc"):
        raise DataError(
            f"{kind} cannot hold the lists or bytes of {odd[0]!r}; use -o with .parquet"
        )
    if kind in ("csv", "tsv"):
        _as_text(table).write_csv(file, separator="," if kind == "csv" else "\t")
    elif kind == "xlsx":
        _write_workbook(table, file)
    elif kind == "parquet":
        table.write_parquet(file)
    elif kind == "json":
        file.write(table.write_json().encode())
    elif kind in ("jsonl", "ndjson"):
        table.write_ndjson(file)
    else:
        table.write_ipc(file)


def _as_text(table: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""

    def guarded(text: pl.Expr) -> pl.Expr:
        risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
        return pl.when(risky).then(pl.concat_str(pl.lit("'"), text)).otherwise(text)

    columns = []
    for series in table:
        values = pl.lit(series)
        if series.dtype in (pl.String, pl.Categorical, pl.Enum):
            values = guarded(values.cast(pl.String))
        elif series.dtype == pl.Duration:
            values = values.dt.to_string("iso")
        columns.append(values.alias(pl.select(guarded(pl.lit(series.name))).item()))
    return pl.select(columns)


def _write_workbook(table: pl.DataFrame, file: BinaryIO) -> None:
    import xlsxwriter

    if table.height > _SHEET_ROWS:
        raise DataError(f"a sheet holds {_SHEET_ROWS:,} rows, not {table.height:,}; write .csv")
    table = table.with_columns(s.cast(pl.String) for s in table if _is_past_a_sheet(s))
    text_stays_text = {"strings_to_formulas": False, "strings_to_urls": False}
    options = {**text_stays_text, "nan_inf_to_errors": True, "remove_timezone": True}
    with xlsxwriter.Workbook(file, {**options, "in_memory": True}) as workbook:
        table.write_excel(workbook, column_formats={cs.numeric(): "General"}, autofit=True)


def _is_past_a_sheet(series: Any) -> bool:
    """A sheet keeps 15 digits, and no date before March 1900."""
    if series.dtype.is_integer():
        return bool(max(-(series.min() or 0), series.max() or 0) >= 10**15)
    return series.dtype in (pl.Date, pl.Datetime) and (series.dt.year().min() or 1970) <= 1900


def _for_a_person(table: pl.DataFrame) -> str:
    half, is_long = _SCREEN_ROWS // 2, table.height > _SCREEN_ROWS
    shown = pl.concat([table.head(half), table.tail(half)]) if is_long else table
    labels = table.columns.index("n") if "n" in table.columns else 0  # keys, or x
    rows = [[_cell(v, k < labels) for k, v in enumerate(row)] for row in shown.iter_rows()]
    lines = table_lines(TextTable([printable(name) for name in table.columns], rows))
    if is_long:
        hidden = table.height - _SCREEN_ROWS
        lines.insert(half + 1, f"  ... {hidden:,} more rows; use -o or a pipe for all of them")
    return "\n".join(lines)


def _cell(value: object, is_label: bool) -> str:
    if value is None:
        return "-"
    if not isinstance(value, float):
        return printable(str(value))
    return repr(value).removesuffix(".0") if is_label else figure(value, 5)
