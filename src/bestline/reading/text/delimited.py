"""A table in delimited text."""

import re
from collections.abc import Callable, Iterator

from bestline.errors import DataError
from bestline.reading.cells import CellReader
from bestline.reading.cells.kinds import NUMBER, TYPO, WORD
from bestline.reading.names import Request, quoted
from bestline.reading.options import flag
from bestline.reading.records import Columns, Found, Reading
from bestline.reading.source import Chunks
from bestline.reading.text.body import Body
from bestline.reading.text.dialect import SEPARATORS
from bestline.reading.text.header import could_be_header
from bestline.reading.text.layout import Layout
from bestline.reading.text.split import Part
from bestline.sums.engine import map_ahead


def delimited(
    layout: Layout,
    blocks: Callable[[], Chunks],
    request: Request,
    rows_hint: int | None,
    sheet: str | None = None,
) -> Found:
    """Return the table at `layout` in the text that `blocks` yields, which may be a sheet's."""
    unit = "line" if sheet is None else "row"
    _refuse_split_numbers(layout)

    def read(columns: Columns) -> Reading:
        _refuse_doubtful_header(layout, columns, unit)
        _refuse_row_numbers(layout, request)
        body = Body(layout, request, columns, unit)
        done = 0

        def parts() -> Iterator[Part]:
            nonlocal done
            texts = _from_line(blocks(), layout.heading.start)
            for part, end in map_ahead(lambda text: (body.split(text[0]), text[1]), texts):
                done = end
                yield part

        later = parts()
        for part in later:
            yield body.read(part, later), done
        return ", ".join(_account(layout, body.cells, sheet)) + body.sieve.skipped.describe(unit)

    return Found(layout.heading.names, layout.usable, sheet is None, rows_hint, read)


def _from_line(blocks: Chunks, line: int) -> Chunks:
    for data, done in blocks:
        start = 0
        while line > 1 and start < len(data):
            start, line = data.index(b"\n", start) + 1, line - 1
        if start < len(data):
            yield data[start:], done


def _refuse_doubtful_header(layout: Layout, columns: Columns, unit: str) -> None:
    first = layout.sample[0]
    if layout.heading.header or layout.dialect.options.header_line is not None:
        return
    if [re.split(r"\W", row.text.strip().lower())[0] for row in layout.sample] == ["x", "y"]:
        raise DataError(f"x and y are written across; put one point on each {unit}, as in 1, 2.5")
    is_bad = any(first.kind(i) in (WORD, TYPO) for i, _ in columns.numbers)  # refused as a cell
    if not is_bad and could_be_header(layout.sample, layout.kinds):
        raise DataError(
            f"{unit} {first.line} ({quoted(first.text.strip())}) could be names or data; "
            f"give {flag('header_line', str(first.line))} for names, or 0 for data"
        )


def _refuse_row_numbers(layout: Layout, request: Request) -> None:
    """Stop where R or pandas may have numbered the rows, so that the names belong one further."""
    header, names, _ = layout.heading
    if not header or names[-1] or len(header.cells) != len(names) - 1:
        return
    cells = [row.cells[0] for row in layout.sample]
    is_count = any(cells == [str(start + i) for i in range(len(cells))] for start in (0, 1))
    if is_count and layout.dialect.separator in "\t " and request.header_names(len(names)):
        raise DataError(
            f"line {header.line} has one name too few, and the first column may only number the "
            "rows; name every column, or choose x and y by position, as in -x 2 -y 3"
        )


def _refuse_split_numbers(layout: Layout) -> None:
    """Stop at rows such as 1,2,5 or 1,2,500.5 under a header with two names."""
    (header, names, _), dialect = layout.heading, layout.dialect
    if not (header and names[0]) or names[-1] or dialect.separator != ",":
        return
    long = [r for r in layout.sample if r.filled > len(header.cells) and r.kinds[-1] == NUMBER]
    split_number = r"(^|,)\D?\d{1,3},\d{3}(\.\d+)?(,|$)|^(?!.*\.)(.*,)?\s*-?\d+,\d+(,|$)"
    if long and not dialect.options.decimal and all(re.search(split_number, r.text) for r in long):
        raise DataError(
            f"line {long[0].line} ({quoted(long[0].text)}) has more cells than the header has "
            "names, so a comma may be inside a number; put quotes round such numbers, or if "
            f"every comma parts two cells, give {flag('decimal', repr('.'))}"
        )


def _account(layout: Layout, cells: CellReader, sheet: str | None) -> Iterator[str]:
    header, separator, mark = layout.heading.header, layout.dialect.separator, cells.numbers.mark
    if sheet is None:
        yield f"header on line {header.line}" if header else "no header"
        yield f"separated by {SEPARATORS.get(separator, repr(separator))}"
        yield from ["decimal comma"] if mark == "," else []
    else:
        yield f"sheet {quoted(sheet)}"
        yield f"header on row {header.line}" if header else "no header"
    if cells.numbers.saw_thousands:
        yield f"{'points' if mark == ',' else 'commas'} between thousands"
    if cells.dates.spelling and not cells.dates.spelling.startswith("%Y-%m"):
        yield f"dates as {quoted(cells.dates.spelling)}"
