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
from bestline.reading.text.notes import Skipped, is_note, look_below
from bestline.reading.text.split import RUN_ON, Part
from bestline.reading.text.totals import is_labelled_total

_LAST_LINES = 100  # where a row with neither x nor y may be a note rather than missing data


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
        *cells, beyond = part.frame
        if beyond.null_count() == len(beyond) and not any(
            c.dtype == pl.String or c.has_nulls() for c in cells
        ):
            return True
        return not (self._misfits(part) | self._lacks_both(part)).any()

    def data_rows(self, part: Part, first: int, later: Iterator[Part]) -> pl.Series:
        """Return the rows that are data. If the table ends here, use up the `later` blocks."""
        dialect, lines = self._layout.dialect, part.lines
        is_blank, is_comment = lines.str.contains(dialect.blank), self._comments(lines)
        is_gap = is_blank | is_comment
        keep = ~is_gap & (lines != RUN_ON)
        is_last = pl.int_range(len(lines), eager=True) >= len(lines) - _LAST_LINES
        skips = dict.fromkeys(is_comment.arg_true(), "comment")
        end = len(lines)
        for i in (keep & (self._misfits(part) | (is_last & self._lacks_both(part)))).arg_true():
            row = dialect.row(lines[i], first + i)
            is_apart = self._gap == row.line - 1 or (i > 0 and is_gap[i - 1])
            if self._is_repeated(row, lines[:i][-_LAST_LINES:] if is_apart else None):
                skips[i] = "repeated header"
            elif reason := self._reason_to_skip(row, is_apart):
                skips[i], self._gap = reason, row.line
            elif self._has_bad_cell(row) and is_note(row, self._layout, self._columns, is_apart):
                end = i
                break
            else:
                self._check(row)
        for i in sorted(i for i in skips if i < end):
            self.skipped.add(first + i, first + i, skips[i])
        if end < len(lines):
            self._end_table(lines[end:], first + end, later)
        elif is_gap[-1]:
            self._gap = first + end - 1
        return keep.scatter(list(skips), False)[:end].arg_true()

    def _misfits(self, part: Part) -> pl.Series:
        """Mark the rows with a word among the numbers, or with cells that may have shifted."""
        frame, kinds, dialect = part.frame, self._layout.kinds, self._layout.dialect
        beyond = frame[str(len(kinds))]
        found = beyond.is_not_null()
        if beyond.null_count() < len(beyond):
            # A remark after the last cell is harmless, unless a number took the last text's place.
            stop = dialect.escaped
            pushed = rf"^(?:[^{stop}]*{stop}){{{len(kinds) - 1}}}[-0-9.]+{stop}"
            found &= beyond.str.contains(r"^\s*[-+]?\.?[0-9]") | (
                kinds[-1] == WORD and part.lines.str.contains(pushed)
            )
        if dialect.separator == " ":
            found |= frame[str(self._layout.last_number)].is_null()
        for cells in (frame[str(i)] for i in self._columns):
            if cells.dtype == pl.String:
                found |= ~cells.str.contains(value_or_missing(dialect.options)).fill_null(True)
        return found

    def _lacks_both(self, part: Part) -> pl.Series:
        """Mark the rows where x and y are both empty."""
        x, y = (
            cells.str.contains(r"^\s*$").fill_null(True)
            if cells.dtype == pl.String
            else cells.is_null()
            for cells in (part.frame[str(i)] for i in (list(self._columns) * 2)[:2])
        )
        return x & y

    def _comments(self, lines: pl.Series) -> pl.Series:
        sample = self._layout.sample
        are_labels = 2 * sum(row.is_comment for row in sample) > len(sample)  # #1, #2, #3
        found = lines.str.contains(r"^\s*#\s" if are_labels else COMMENT)
        if found.any():
            found &= ~lines.str.contains(
                rf'^\s*"?{MISSING_MARK}"?\s*{self._layout.dialect.escaped}'
            )
        return found

    def _is_repeated(self, row: Row, before_gap: pl.Series | None) -> bool:
        """Files joined end to end repeat the heading. After a gap, it starts another table."""
        if tuple(row.cells) not in self._heading:
            return False
        if before_gap is None:
            return True
        rows = (self._layout.dialect.row(text) for text in before_gap.reverse())
        return next((tuple(r.cells) for r in rows if not r.is_blank), ()) in self._heading

    def _reason_to_skip(self, row: Row, is_apart: bool) -> str | None:
        if is_labelled_total(row, self._layout.kinds):
            return "totals"
        is_remark = row.filled == 1 and WORD in row.kinds and not self._has_bad_cell(row)
        return (
            "notes" if is_remark and (is_apart or len(row.cells) == 1 or ":" in row.text) else None
        )

    def _has_bad_cell(self, row: Row) -> bool:
        return any(row.kind(i) in (WORD, TYPO) for i in self._columns)

    def _check(self, row: Row) -> None:
        """Refuse a row that has text in a number column, or cells out of place."""
        place, kinds = f"{self._unit} {row.line}", self._layout.kinds
        for i, name in self._columns.items():
            if row.kind(i) in (WORD, TYPO):
                mend = f"list it in {flag('missing_values', 'TEXT')}"
                if row.line == self._layout.line or row.kinds.count(WORD) > 1:
                    mend = f"if this is the header, give {flag('header_line', str(row.line))}"
                what = "date" if kinds[i] == DATE else "number"
                raise unreadable(
                    place, name, row.cells[i], f"is not a {what}; correct it, or {mend}"
                )
        width = len(kinds)
        count = (
            f"{place} has {len(row.cells)} cells where the table has {width} ({quoted(row.text)})"
        )
        is_pushed = kinds[-1] == WORD and row.kind(width - 1) == NUMBER and row.filled > width
        if row.kind(width) in (*VALUES, TYPO) or is_pushed:
            raise DataError(f"{count}; put quotes round a cell that holds the separator")
        if (
            self._layout.dialect.separator == " "
            and 1 < row.values <= len(row.cells) <= self._layout.last_number
        ):
            raise DataError(f"{count}; write NA in an empty cell")

    def _end_table(self, lines: pl.Series, first: int, later: Iterator[Part]) -> None:
        dialect = self._layout.dialect
        texts = chain(lines, chain.from_iterable(part.lines for part in later))
        rows = (dialect.row(text, line) for line, text in enumerate(texts, first) if text != RUN_ON)
        below = look_below(rows, self._layout, self._request, self._columns)
        if below.stray:  # the table goes on, so what seemed a note is a bad row
            self._check(dialect.row(lines[0], first))
        self.skipped.add(first, below.last_line, "another table" if below.has_table else "notes")
