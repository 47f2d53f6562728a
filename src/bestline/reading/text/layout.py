"""Find the tables among rows of cells, and pick the one that was asked for."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product, zip_longest
from typing import NamedTuple

from bestline.errors import DataError
from bestline.reading.cells.kinds import DATE, EMPTY, NUMBER, WORD, usual_kind
from bestline.reading.names import NoSuchColumn, Request, listing, quoted
from bestline.reading.options import ReadOptions
from bestline.reading.text.dialect import Dialect, Row, likely_dialects
from bestline.reading.text.header import (
    Heading,
    find_heading,
    holds_names,
    is_names,
    is_setting,
    under,
)

MAX_COLUMNS = 100_000
MAX_LINES_SEARCHED = 100_000
_SAMPLE_ROWS = 50  # enough to know a table by, and more than any list of settings has


class Layout(NamedTuple):
    """One table: its heading, its first rows, and the usual kind of cell in each column."""

    dialect: Dialect
    heading: Heading
    above: list[Row]
    sample: list[Row]
    kinds: str

    @property
    def line(self) -> int:
        """The line of the header, or else of the first row."""
        return self.heading.header.line if self.heading.header else self.heading.start

    @property
    def usable(self) -> list[bool]:
        """For each column, whether it holds numbers or dates."""
        return [kind in (NUMBER, DATE) for kind in self.kinds]

    @property
    def last_number(self) -> int:
        """The last column of numbers."""
        return max(self.kinds.rfind(NUMBER), 0)

    def numbers_in(self, column: int) -> list[str]:
        """Return the numbers in a column of the first rows, as they are written."""
        return [row.cells[column] for row in self.sample if row.kind(column) == NUMBER]

    def suits(self, request: Request) -> bool:
        """Tell whether this table has the columns asked for."""
        try:
            columns = request.resolve(self.heading.names, self.usable)
        except DataError as error:
            return not isinstance(error, NoSuchColumn)
        is_named = bool(request.header_names(len(self.kinds)))
        return is_named or all(self.kinds[column] != WORD for column in columns[:2])

    def __str__(self) -> str:
        names = [name for name in self.heading.names if name]
        return f"line {self.line} ({listing(names[:6]) if names else 'no header'})"


def find_layout(text: str, request: Request, options: ReadOptions) -> Layout:
    """Return the first table in a block that suits the request, or else the largest."""
    largest = None
    # A table with one column of numbers is of no use, but knowing it makes a better message.
    for least, dialect in product((2, 1), likely_dialects(text, options)):
        tables = _first_tables(text, request, dialect, least)
        if dialect.separator == " " and any(map(_has_split_stamps, tables)):
            tables = _first_tables(text, request, dialect._replace(has_stamps=True), least)
        for i, table in enumerate(tables):
            if table.suits(request) and not _is_settings(table, tables[i + 1 : i + 20], request):
                return table
        largest = largest or max(tables, key=lambda table: len(table.sample), default=None)
        if largest and not request.header_names(len(largest.kinds)):
            break  # only a name could show that another separator is right
    if largest is None:
        raise _no_table(text, options)
    return largest


def _first_tables(text: str, request: Request, dialect: Dialect, least: int) -> list[Layout]:
    tables = []
    rows = islice(dialect.rows(text), MAX_LINES_SEARCHED)
    for table in find_tables(rows, request, dialect, least):
        tables.append(table)
        if len(table.sample) == _SAMPLE_ROWS and table.suits(request):
            break
    return tables


def _has_split_stamps(table: Layout) -> bool:
    """Tell whether a date and a time stand side by side without a name for each."""
    return DATE * 2 in table.kinds and not all(table.heading.names or [""])


def find_tables(
    rows: Iterable[Row], request: Request, dialect: Dialect, least: int = 2
) -> Iterator[Layout]:
    """Yield each run of rows with `least` values or more, as soon as enough of it is seen."""
    forced = dialect.options.header_line
    gap: deque[Row] = deque(maxlen=MAX_LINES_SEARCHED)  # the rows since the last row of data
    above: list[Row] = []
    sample: list[Row] = []
    previous = ""  # the kinds in that last row
    for row in rows:
        if len(row.cells) > MAX_COLUMNS:
            raise DataError(f"line {row.line} has more cells than the limit of {MAX_COLUMNS:,}")
        # Names may be numbers, such as years, but not in the middle of rows just like them.
        may_be_named = forced is None and (gap or row.kinds != previous)
        is_data = row.line > (forced or 0) and _is_data(row, least)
        if not is_data or (may_be_named and holds_names(row, request, dialect)):
            gap.append(row)
            continue
        if sample and _starts_table(row, gap, sample):
            if forced is not None:
                break
            if len(sample) < _SAMPLE_ROWS:
                yield _layout(above, sample, request, dialect)
            sample = []
        above = above if sample else list(gap)
        if len(sample) < _SAMPLE_ROWS:
            sample.append(row)
            if len(sample) == _SAMPLE_ROWS:
                yield _layout(above, sample, request, dialect)
        gap.clear()
        previous = row.kinds
    if 0 < len(sample) < _SAMPLE_ROWS:
        yield _layout(above, sample, request, dialect)


def _is_data(row: Row, least: int) -> bool:
    is_label = bool(re.match(r'"?#\w', row.text))  # as in "#12", rather than a comment
    return row.values >= least and len(row.cells) > 1 and (is_label or not row.is_comment)


def _starts_table(row: Row, gap: Sequence[Row], sample: Sequence[Row]) -> bool:
    is_apart = any(r.is_blank for r in gap)
    for r in gap:
        if (is_apart or not r.is_comment) and (is_names(r, row.kinds) or r.values > 1):
            return True
    if row.kinds[0] == sample[-1].kinds[0] and len(row.kinds) == len(sample[-1].kinds):
        return False
    if row.start and row.kinds[row.start - 1 :] == sample[-1].kinds[row.start - 1 :]:
        return False  # an oscilloscope lists its settings beside the first rows
    was_settings = row.kinds[0] != WORD and all(r.kinds[0] == WORD for r in sample)
    if was_settings and is_setting(sample[-1], row, is_apart=bool(gap)):
        return True
    return any(r.kinds.count(WORD) > 1 for r in gap)


def _layout(above: list[Row], sample: list[Row], request: Request, dialect: Dialect) -> Layout:
    width = Counter(len(row.cells) for row in sample).most_common(1)[0][0]
    columns = list(map("".join, zip_longest(*(row.kinds for row in sample), fillvalue=EMPTY)))
    kinds = "".join(map(usual_kind, columns))
    first, forced = sample[0], dialect.options.header_line
    if forced:
        header = [row for row in above if row.line <= forced][-1]
        between = [row for row in above if row.line > forced]
        heading = under(header, between, first, kinds[:width], dialect)
    else:
        heading = find_heading(above, first, kinds[:width], request, dialect)
        if forced == 0:
            heading = Heading(None, [], heading.header.line if heading.header else heading.start)
        elif not heading.header and dialect.separator == " " and len(kinds) > width:
            heading = find_heading(above, first, kinds, request, dialect)
    kinds = kinds.ljust(len(heading.names))[: len(heading.names) or width]
    # A few numbers in a column with no name are a calculation at the side of the table.
    for i, (name, cells) in enumerate(zip(heading.names, columns, strict=False)):
        if not name and 2 * cells.count(EMPTY) > len(cells):
            kinds = kinds[:i] + EMPTY + kinds[i + 1 :]
    above = [row for row in above if row.line < heading.start]
    return Layout(dialect, heading, above, sample, kinds)


def _is_settings(table: Layout, later: Sequence[Layout], request: Request) -> bool:
    """Tell whether a few rows of numbers only lead up to a larger table."""
    if request.header_names(len(table.kinds)):
        return False
    rows, has_header = len(table.sample), table.heading.header is not None
    larger = [other for other in later if len(other.sample) > rows and other.suits(request)]
    if rows == 1 and not has_header:
        return bool(larger)
    return (rows < 3 or not has_header) and any(other.kinds != table.kinds for other in larger)


def _no_table(text: str, options: ReadOptions) -> DataError:
    if options.header_line:
        return DataError(f"there are no rows of numbers below line {options.header_line}")
    numbered = enumerate(text.split("\n", 1000)[:1000], 1)
    lines = [(i, line.strip()) for i, line in numbered if line.strip()]
    if not lines:
        return DataError("there is no data: it is empty")
    number, line = next((pair for pair in lines if re.search(r"\d", pair[1])), lines[0])
    return DataError(
        f"there are no rows of numbers (line {number} reads {quoted(line)}); "
        "put one point on each line, as in 1, 2.5"
    )
