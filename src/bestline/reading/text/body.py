"""One pass over the rows of a table in text."""

import re
from collections.abc import Iterator

import polars as pl

from bestline.ledger import Indices, Places
from bestline.reading.cells import CellReader
from bestline.reading.cells.kinds import NUMBER
from bestline.reading.cells.numbers import NumberReader
from bestline.reading.names import Request
from bestline.reading.records import Block, Columns
from bestline.reading.text.layout import Layout
from bestline.reading.text.sieve import Sieve
from bestline.reading.text.split import RUN_ON, Part, split
from bestline.reading.text.totals import Totals


class Body:
    """Turns blocks of lines into blocks of values, in order."""

    def __init__(self, layout: Layout, request: Request, columns: Columns, unit: str) -> None:
        self._layout, self._columns, self._unit = layout, columns, unit
        self._dtypes = _dtypes(layout, columns)
        self._totals = Totals(layout, max(i for i, _ in columns.numbers[:2]))
        self._line = layout.heading.start  # of the next block's first row
        self.cells = CellReader(layout.dialect.options, _number_reader(layout, columns))
        self.sieve = Sieve(layout, request, dict(columns.numbers), unit)

    def split(self, data: bytes) -> Part:
        """Split a block. This changes nothing, so it can run ahead on a thread."""
        return split(data, self._layout.dialect, self._dtypes, self.cells.numbers.mark)

    def read(self, part: Part, later: Iterator[Part]) -> Block:
        """Return a block's rows. If the table ends in it, check and use up the `later` blocks."""
        first, frame = self._line, part.frame
        self._line += frame.height
        rows: pl.Series | range = range(frame.height)
        if not self.sieve.is_plain(part):
            rows = self.sieve.data_rows(part, first, later)
            frame = frame[rows] if len(rows) < frame.height else frame

        def place(i: int) -> str:
            return f"{self._unit} {first + rows[i]}"

        values = self.cells.read([frame[str(i)].alias(n) for i, n in self._columns.numbers], place)
        for i, name in self._columns.keys:
            key = frame[str(i)].str.replace_all(RUN_ON, "\n", literal=True).str.strip_chars()
            values.append(key.replace("", None).alias(name))
        if self._layout.dialect.separator != ";":  # there, a late 1.234 is still in doubt
            self.cells.numbers.mark = self.cells.numbers.mark or "."
        lines = part.lines[rows] if part.has_labels else pl.Series()
        if totals := self._totals.find(lines, values[:2]):
            for i in totals:
                self.sieve.skipped.add(first + rows[i], first + rows[i], "totals")
            keep = pl.repeat(True, len(rows), eager=True).scatter(totals, False)
            values, rows = [column.filter(keep) for column in values], pl.Series(rows).filter(keep)
        numbers: range | Indices = range(first, first + len(rows))
        if isinstance(rows, pl.Series):
            numbers = rows.to_numpy().astype("int64") + first
        places = Places(numbers, ((self._unit, ""),))
        return Block(tuple(values), places, self.sieve.skipped.ledger(self._unit))


def _dtypes(layout: Layout, columns: Columns) -> dict[int, pl.DataType]:
    """Say which columns to split out, and as what Polars should first try to parse each."""
    # A cell past the last column shows that a row is too long, and none in the last column of
    # numbers that a row between spaces is too short.
    dtypes: dict[int, pl.DataType] = {len(layout.kinds): pl.String()}
    if layout.dialect.separator == " ":
        dtypes[layout.last_number] = pl.String()
    for i, _ in columns.numbers:
        is_huge = any(re.fullmatch(r"-?\d{16,}", cell) for cell in layout.numbers_in(i)[:3])
        number = pl.Int64() if is_huge else pl.Float64()
        dtypes[i] = number if layout.kinds[i] == NUMBER else pl.String()
    dated = columns.numbers[:1] if layout.dialect.options.date_format else []
    return dtypes | {i: pl.String() for i, _ in columns.keys + dated}


def _number_reader(layout: Layout, columns: Columns) -> NumberReader:
    """Return a reader that has learnt the decimal mark from the first rows, if they show it."""
    separator, mark = layout.dialect.separator, layout.dialect.options.decimal
    chosen = [cell for i, _ in columns.numbers for cell in layout.numbers_in(i)]
    if separator == "," and "." in (joined := "".join(chosen)) and "," not in joined:
        return NumberReader(mark or ".")
    every = [cell for i in range(len(layout.kinds)) for cell in layout.numbers_in(i)]
    reader = NumberReader(mark, separator, every)
    reader.learn(pl.Series(chosen, dtype=pl.String))
    return reader
