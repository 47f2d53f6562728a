"""Sort a table's lines into data, what is skipped, and what is refused.

Polars picks out the few lines that are not plainly data, and only those are judged one by one.
"""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from bestline.errors import DataError
from bestline.reading.cells.kinds import (
    DATE,
    MISSING_MARK,
    NUMBER,
    TYPO,
    VALUES,
    WORD,
    value_or_missing,
)
from bestline.reading.cells.numbers import unreadable
from bestline.reading.names import Request, quoted
from bestline.reading.options import flag
from bestline.reading.text.dialect import COMMENT, Row
from bestline.reading.text.layout import Layout
from bestline.reading.text.notes import Skipped, is_note, is_remark, look_below
from bestline.reading.text.split import RUN_ON, Part
from bestline.reading.text.totals import is_labelled_total

_END = "end of the table"
_LAST_LINES = 100  # where a row without x or y may be a note rather than missing data


class Sieve:
    """Judges the lines of one table, block after block. `columns` are those that hold numbers."""

    def __init__(self, layout: Layout, request: Request, columns: dict[int, str], unit: str):
        self.skipped = Skipped(layout)
        self._layout, self._request, self._columns, self._unit = layout, request, columns, unit
        self._heading = {tuple(row.cells) for row in layout.above if not row.is_blank}
        self._gap = 0  # the last line known to have a gap below it

    def is_plain(self, part: Part) -> bool:
        """Tell, without a look at the lines, whether every one of them is data."""
        if part.has_labels:
            return False
        if part.is_regular and not any(part.frame[str(i)].has_nulls() for i in self._columns):
            return True
        x, y = self._empties(part)
        return not (x[-1] or y[-1] or (x & y).any() or self._misfits(part).any())

    def data_rows(self, part: Part, first: int, later: Iterator[Part]) -> pl.Series:
        """Return the rows that are data. If the table ends here, use up the `later` blocks."""
        dialect, header, lines = self._layout.dialect, self._layout.heading.header, part.lines
        is_blank, is_comment = lines.str.contains(dialect.blank), self._comments(lines)
        is_gap = is_blank | is_comment
        keep = ~is_gap & (lines != RUN_ON)
        x, y = self._empties(part)
        is_last = pl.int_range(len(lines), eager=True) >= len(lines) - _LAST_LINES
        end = len(lines)
        skips = []
        for i in (is_comment | (keep & (self._misfits(part) | (is_last & (x | y))))).arg_true():
            row = dialect.row(lines[i], first + i)
            is_apart = self._gap == row.line - 1 or (i > 0 and is_gap[i - 1])
            if self._is_repeated(row, is_apart, lines[:i]):
                reason = "repeated header"
            elif is_comment[i]:
                is_header = header is not None and header.is_comment and header.kinds == row.kinds
                reason = _END if is_apart and is_header else "comment"
            else:
                reason = self._judge(row, is_apart)
            if reason == _END:
                end = i
                self._end_table(lines[i:], row, later)
                break
            if reason:
                skips.append(i)
                self.skipped.add(row.line, row.line, reason)
        if is_gap[-1]:
            self._gap = first + end - 1
        return keep.scatter(skips, False)[:end].arg_true()

    def _judge(self, row: Row, is_apart: bool) -> str:
        """Return why a row is skipped, `_END` if the table ends above it, or "" for data."""
        is_bad = any(row.kind(i) in (WORD, TYPO) for i in self._columns)
        if is_labelled_total(row, self._layout.kinds):
            self._gap = row.line
            return "totals"
        if is_bad and is_note(row, self._layout, self._columns, is_apart):
            return _END
        if not is_bad and is_remark(row, self._layout, is_apart):
            self._gap = row.line
            return "notes"
        self._check_cells(row)
        self._check_length(row)
        return ""

    def _misfits(self, part: Part) -> pl.Series:
        """Mark the rows with a word among the numbers, or with cells that may have shifted."""
        frame, kinds, dialect = part.frame, self._layout.kinds, self._layout.dialect
        beyond = frame[str(len(kinds))]
        found = beyond.is_not_null()
        if beyond.null_count() < len(beyond):
            # A remark after the last cell is harmless, unless a number took the last text's place.
            stop = dialect.escaped
            pushed = rf"^(?:[^{stop}]*{stop}){{{len(kinds) - 1}}}[-0-9.]+{stop}"
            is_pushed = kinds[-1] == WORD and part.lines.str.contains(pushed)
            found &= beyond.str.contains(r"^\s*[-+]?\.?[0-9]") | is_pushed
        if dialect.separator == " ":
            found |= frame[str(self._layout.last_number)].is_null()
        for cells in (frame[str(i)] for i in self._columns):
            if cells.dtype == pl.String:
                found |= ~cells.str.contains(value_or_missing(dialect.options)).fill_null(True)
        return found

    def _empties(self, part: Part) -> list[pl.Series]:
        """Mark the empty cells of x and of y, which may be one column."""
        columns = [part.frame[str(i)] for i in (list(self._columns) * 2)[:2]]
        return [
            c.str.strip_chars().fill_null("") == "" if c.dtype == pl.String else c.is_null()
            for c in columns
        ]

    def _comments(self, lines: pl.Series) -> pl.Series:
        sample = self._layout.sample
        are_labels = 2 * sum(row.is_comment for row in sample) > len(sample)  # #1, #2, #3
        found = lines.str.contains(r"^\s*#\s" if are_labels else COMMENT)
        if found.any():  # #N/A is a cell
            stop = self._layout.dialect.escaped
            found &= ~lines.str.contains(rf'^\s*"?{MISSING_MARK}"?\s*{stop}')
        return found

    def _is_repeated(self, row: Row, is_apart: bool, before: pl.Series) -> bool:
        """Files joined end to end repeat the heading. After a gap, it starts another table."""
        if tuple(row.cells) not in self._heading:
            return False
        rows = (self._layout.dialect.row(text) for text in before[-_LAST_LINES:].reverse())
        previous = (tuple(r.cells) for r in rows if not r.is_blank)
        return not is_apart or next(previous, ()) in self._heading

    def _check_cells(self, row: Row) -> None:
        for i, name in self._columns.items():
            if row.kind(i) in (WORD, TYPO):
                mend = f"list it in {flag('missing_values', 'TEXT')}"
                if row.line == self._layout.line or (row.filled > 1 and not row.values):
                    mend = f"if this is the header, give {flag('header_line', str(row.line))}"
                what = "date" if self._layout.kinds[i] == DATE else "number"
                problem = f"is not a {what}; correct it, or {mend}"
                raise unreadable(f"{self._unit} {row.line}", name, row.cells[i], problem)

    def _check_length(self, row: Row) -> None:
        layout, width = self._layout, len(self._layout.kinds)
        is_pushed = layout.kinds[-1] + row.kind(width - 1) == WORD + NUMBER and row.filled > width
        is_long = is_pushed or row.kind(width) in (*VALUES, TYPO)
        is_short = layout.dialect.separator == " " and 1 < len(row.cells) <= layout.last_number
        if is_long or is_short:
            mend = "quote a cell that holds the separator" if is_long else "write NA in empty cells"
            raise DataError(
                f"{self._unit} {row.line} has {len(row.cells)} cells where the table has {width} "
                f"({quoted(row.text)}); {mend}"
            )

    def _end_table(self, lines: pl.Series, note: Row, later: Iterator[Part]) -> None:
        texts = enumerate(chain(lines, chain.from_iterable(p.lines for p in later)), note.line)
        rows = (self._layout.dialect.row(text, line) for line, text in texts if text != RUN_ON)
        below = look_below(rows, self._layout, self._request, self._columns)
        if below is None:  # the table goes on, so what seemed a note is a bad row
            self._check_cells(note)
            raise DataError(f"{self._unit} {note.line} ({quoted(note.text)}) interrupts the table")
        self.skipped.add(note.line, *below)
