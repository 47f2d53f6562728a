"""Refuse a workbook that is cut short or would fill the memory, before it is opened."""

import io
import re
import zipfile
from typing import IO
from xml.parsers import expat

import numpy as np
import polars as pl

from bestline.errors import DataError
from bestline.reading.source import Stream

MAX_UNPACKED_BYTES = 500 << 20
MAX_CELLS = 20_000_000  # fastexcel holds the whole rectangle that a sheet's cells span


def within_limits(source: Stream) -> bytes:
    """Return the bytes of a workbook. An xls file is kept small by its format."""
    stored = io.BytesIO()
    for chunk, _ in source.chunks():
        stored.write(chunk)
        _limit_size(stored.tell())
    if not (content := stored.getvalue()).startswith(b"PK"):
        return _whole_xls(content)
    with zipfile.ZipFile(stored) as archive:
        _limit_size(sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                _check_xlsx(archive.open(member))
            elif member == "content.xml":
                _check_ods(archive.open(member))
    return content


def _whole_xls(content: bytes) -> bytes:
    """Refuse an xls file that points to sectors past its end, where fastexcel would panic."""
    size, tables = 1 << min([*content[30:31], 12]), np.frombuffer(content[76:512], "<i4").tolist()
    links = b"".join(content[(i + 1) * size : (i + 2) * size] for i in tables if i >= 0)
    sectors = np.frombuffer(content[48:52] + links, "<i4", 1 + len(links) // 4).tolist()
    if (max(tables + sectors) + 1) * size >= len(content):
        raise EOFError
    return content


def _limit_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise DataError(
            f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB; "
            "save the sheet as CSV, which has no limit"
        )


def _limit_span(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"a sheet spans {rows:,} rows by {columns:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells; delete any stray far cell, or save the sheet as CSV"
        )


def _check_xlsx(sheet: IO[bytes]) -> None:
    rows = columns = 0
    while chunk := sheet.read(1 << 22):
        # A cell that closes at once, with "/>", is only formatted and takes no room.
        xml = pl.Series([chunk.decode(errors="replace")])
        cells = xml.str.extract_all(r'c r="[A-Z]{1,3}[0-9]{1,9}"[^/>]*>')[0]
        if len(cells):
            letters = cells.str.slice(5, 3).str.strip_chars_end('0123456789"').unique()
            for name in letters:
                columns = max(columns, sum((ord(c) - 64) * 26**i for i, c in enumerate(name[::-1])))
            rows = max(rows, int(re.findall(r"\d+", cells[-1])[0]))
            _limit_span(rows, columns)


def _check_ods(content: IO[bytes]) -> None:
    row = column = columns = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, columns
        if tag == "table:table":
            row = columns = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "office:value" in attributes:
                columns = max(columns, column)
                _limit_span(row, columns)

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.ParseFile(content)
