"""A table in delimited text."""

import re
from collections.abc import Callable, Generator, Iterator
from itertools import chain

import polars as pl

from bestline.errors import DataError
from bestline.reading.ahead import map_ahead
from bestline.reading.body import Body
from bestline.reading.cells import CellReader
from bestline.reading.dialect import SEPARATORS
from bestline.reading.header import could_be_header
from bestline.reading.kinds import NUMBER, TYPO, WORD
from bestline.reading.layout import Layout
from bestline.reading.names import Request, quoted
from bestline.reading.numbers import NumberReader
from bestline.reading.options import flag
from bestline.reading.records import Block, Found
from bestline.reading.source import Chunks
from bestline.reading.split import Part


def delimited(
    layout: Layout,
    blocks: Callable[[], Chunks],
    request: Request,
    rows_hint: int | None,
    sheet: str | None = None,
) -> Found:
    """Return the table at `layout` in a text that `blocks` yields. It may stand for a sheet."""
    unit = "line" if sheet is None else "row"

    def read(
        columns: list[int], names: list[str], count: int
    ) -> Generator[tuple[Block, int], None, str]:
        _refuse_doubtful(layout, columns[:count], unit)
        cells = CellReader(layout.dialect.options, _number_reader(layout, columns[:count]))
        body = Body(layout, request, columns, names, count, cells, unit)
        done = 0

        def parts() -> Iterator[Part]:
            nonlocal done
            texts = _from_line(blocks(), layout.heading.start)
            splits = map_ahead(lambda pair: (body.split(pair[0]), pair[1]), texts)
            for part, done in splits:  # noqa: B007
                yield part

        later = parts()
        for part in later:
            block = body.read(part, later)
            if layout.dialect.separator != ";":
                cells.numbers.mark = cells.numbers.mark or "."
            yield block, done
        return ", ".join(_account(layout, cells, sheet)) + body.skipped.describe(unit)

    return Found(layout.heading.names, layout.usable, sheet is None, rows_hint, read)


def _from_line(blocks: Chunks, line: int) -> Iterator[tuple[bytes, int]]:
    data, done = next(blocks, (b"", 0))
    start = 0
    for _ in range(line - 1):
        start = data.find(b"\n", start) + 1
    if not data[start:]:
        raise DataError("the file changed while it was being read")
    return chain([(data[start:], done)], blocks)


def _number_reader(layout: Layout, columns: list[int]) -> NumberReader:
    numbers = [
        (i, cell)
        for row in layout.sample
        for i, (cell, kind) in enumerate(zip(row.cells, row.kinds, strict=True))
        if kind == NUMBER
    ]
    reader = NumberReader(
        layout.dialect.options.decimal, layout.dialect.separator, [cell for _, cell in numbers]
    )
    chosen = [cell for i, cell in numbers if i in columns]
    if (
        layout.dialect.separator == ","
        and not any("," in cell for _, cell in numbers)
        and any("." in cell for cell in chosen)
    ):
        reader.mark = reader.mark or "."
    reader.learn(pl.Series(chosen, dtype=pl.String))
    return reader


def _refuse_doubtful(layout: Layout, columns: list[int], unit: str) -> None:
    """Stop where the top of a table has two readings that give different lines."""
    options, first, names = layout.dialect.options, layout.sample[0], layout.heading.names
    place = f"{unit} {first.line} ({quoted(first.text.strip())})"
    is_bad = any(first.kinds[i : i + 1] in (WORD, TYPO) for i in columns)  # the body will say so
    if (
        not names
        and not is_bad
        and options.header_line is None
        and could_be_header(layout.sample, layout.kinds)
    ):
        mend = flag("header_line", str(first.line))
        raise DataError(f"{place} could be names or data; give {mend} for names, or 0 for data")
    header = layout.heading.header
    if header and layout.dialect.separator == "," and not options.decimal and names[0]:
        long = [
            row
            for row in layout.sample
            if len(header.cells) < row.filled and row.kinds[-1] == NUMBER
        ]
        if long and not names[-1] and all(_may_split_a_number(row.text) for row in long):
            raise DataError(
                f"{unit} {long[0].line} ({quoted(long[0].text)}) has more cells than the header has "
                "names, so a comma may be inside a number; put quotes round such numbers, or if every "
                f"comma parts two cells, give {flag('decimal', repr('.'))}"
            )


def _may_split_a_number(text: str) -> bool:
    thousands = r"(^|,)\D?\d{1,3},\d{3}(\.\d+)?(,|$)"
    return bool(
        re.search(thousands, text)
        or ("." not in text and re.search(r"(^|,)\s*-?\d+,\d+(,|$)", text))
    )


def _account(layout: Layout, cells: CellReader, sheet: str | None) -> Iterator[str]:
    header, separator = layout.heading.header, layout.dialect.separator
    if sheet is not None:
        yield f"sheet {quoted(sheet)}"
    yield f"header on {'line' if sheet is None else 'row'} {header.line}" if header else "no header"
    if sheet is None:
        yield f"separated by {SEPARATORS.get(separator, repr(separator))}"
    if sheet is None and cells.numbers.mark == ",":
        yield "decimal comma"
    if cells.numbers.saw_thousands:
        yield f"{'points' if cells.numbers.mark == ',' else 'commas'} between thousands"
    if cells.dates.spelling and not cells.dates.spelling.startswith("%Y-%m"):
        yield f"dates as {quoted(cells.dates.spelling)}"
