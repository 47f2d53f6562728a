"""Read the rows of a table in text, leaving out what is not data and refusing what is wrong.

Polars picks out the few rows that are not plainly data, and only those are judged one by one.
"""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from bestline.errors import DataError
from bestline.reading.cells import CellReader, as_key
from bestline.reading.dialect import COMMENT, Row
from bestline.reading.kinds import DATE, MISSING_MARK, NUMBER, TYPO, WORD, value_or_missing
from bestline.reading.layout import Layout
from bestline.reading.names import Request, quoted
from bestline.reading.notes import Skipped, data_below, is_note
from bestline.reading.numbers import unreadable
from bestline.reading.options import flag
from bestline.reading.records import Block
from bestline.reading.split import RUN_ON, Part, split
from bestline.reading.totals import Totals, is_labelled_total


class Body:
    """The state of one pass over one table."""

    def __init__(
        self,
        layout: Layout,
        request: Request,
        columns: list[int],
        names: list[str],
        count: int,
        cells: CellReader,
        unit: str,
    ) -> None:
        self.skipped = Skipped()
        self._layout, self._request, self._cells, self._unit = layout, request, cells, unit
        self._numbers, self._keys, self._names = columns[:count], columns[count:], names
        self._totals = Totals(layout.kinds, layout.dialect.separator)
        self._line = layout.heading.start  # of the next block's first row
        self._last_gap = 0  # the last line that was blank, or a total
        self._heading = {tuple(row.cells) for row in layout.above if not row.is_blank}
        self._wanted = self._plan()
        if self._line > 1 + (layout.heading.header is not None):
            self._skip_heading()

    def _skip_heading(self) -> None:
        header = self._layout.heading.header
        if self._layout.line > 1:
            self.skipped.add(1, self._layout.line - 1)
        below = [
            row.line
            for row in self._layout.above
            if header and row.line > header.line and not row.is_blank
        ]
        if below:
            self.skipped.add(below[0], below[-1], "under the header")

    def _plan(self) -> dict[int, bool]:
        """Say which columns to split out, and which of them Polars may parse as numbers."""
        kinds, options = self._layout.kinds, self._layout.dialect.options
        wanted = {len(kinds): False}  # a cell here shows that a row is too long
        if self._layout.dialect.separator == " ":
            wanted[max(kinds.rfind(NUMBER), 0)] = False  # and none here, that it is too short
        wanted |= {i: kinds[i] == NUMBER for i in self._numbers}
        if options.date_format:
            wanted[self._numbers[0]] = False
        return wanted | dict.fromkeys(self._keys, False)

    def split(self, data: bytes) -> Part:
        """Split a block. This keeps no state, so it can run ahead on a thread."""
        return split(data, self._layout.dialect, self._wanted, self._cells.numbers.mark)

    def read(self, part: Part, later: Iterator[Part]) -> Block:
        """Return a block's rows. If the table ends in it, check and use up the `later` blocks."""
        first, frame, lines = self._line, part.frame, None
        self._line += frame.height
        has_words = self._has_words(frame)
        suspect = self._is_suspect(frame, has_words)
        rows: pl.Series | range = range(frame.height)
        if part.has_labels or suspect.any():
            lines = part.lines()
            rows = self._data_rows(frame, lines, first, has_words, suspect, later)
            frame, lines = frame[rows], lines.gather(rows)
        columns = [
            frame[str(i)].alias(name)
            for i, name in zip(self._numbers + self._keys, self._names, strict=True)
        ]
        count = len(self._numbers)
        values = self._cells.read(columns[:count], lambda i: f"{self._unit} {first + rows[i]}")
        values += [
            as_key(key).str.replace_all(RUN_ON, "\n", literal=True) for key in columns[count:]
        ]
        if lines is not None and part.has_labels:
            totals = self._totals.find(
                lines, values[:2], lambda i: self._layout.dialect.row(lines[i])
            )
            for i in totals:
                self.skipped.add(first + rows[i], first + rows[i], "totals")
            keep = pl.repeat(True, len(lines), eager=True).scatter(totals, False)
            values, rows = [column.filter(keep) for column in values], pl.Series(rows).filter(keep)
        else:
            self._totals.add(values[:2])
        unit = self._unit
        return Block(tuple(values), lambda i: f"{unit} {first + rows[i]}")

    def _has_words(self, frame: pl.DataFrame) -> pl.Series:
        options = self._layout.dialect.options
        found = pl.repeat(False, frame.height, eager=True)
        for cells in (frame[str(i)] for i in self._numbers):
            if cells.dtype == pl.String:
                is_word = ~cells.str.contains(value_or_missing(options)).fill_null(True)
                found |= is_word
        return found

    def _is_suspect(self, frame: pl.DataFrame, has_words: pl.Series) -> pl.Series:
        x, y = (frame[str(i)] for i in self._numbers[:2])
        suspect = has_words | self._is_ragged(frame)
        return suspect | (_is_empty(x) & _is_empty(y))

    def _is_ragged(self, frame: pl.DataFrame) -> pl.Series:
        """Find rows whose cells may have shifted. A remark after the last cell is harmless."""
        kinds = self._layout.kinds
        extra = frame[str(len(kinds))]
        ragged = extra.is_not_null()
        if ragged.any():
            ragged = extra.str.contains(r"^\s*[-+]?\.?[0-9]").fill_null(False)
        if self._layout.dialect.separator == " " and len(kinds) > 2:
            ragged |= frame[str(max(kinds.rfind(NUMBER), 0))].is_null()
        return ragged

    def _data_rows(
        self,
        frame: pl.DataFrame,
        lines: pl.Series,
        first: int,
        has_words: pl.Series,
        suspect: pl.Series,
        later: Iterator[Part],
    ) -> pl.Series:
        dialect = self._layout.dialect
        is_blank = lines.str.contains(dialect.blank)
        is_comment = self._is_comment(lines)
        keep = ~(is_blank | is_comment | (lines == RUN_ON))
        is_odd = (has_words | self._is_ragged(frame)) & keep
        # Rows with neither x nor y are missing data, unless they are notes at the very end.
        plain = (keep & ~suspect).arg_true()
        is_odd |= keep & (
            pl.int_range(len(lines), eager=True)
            > max(plain[-1] if len(plain) else -1, len(lines) - 100)
        )
        dropped = [(i, "comment") for i in is_comment.arg_true()]
        end = len(lines)
        for i in is_odd.arg_true():
            row = dialect.row(lines[i], first + i)
            is_apart = self._last_gap == row.line - 1 or (
                i > 0 and (is_blank[i - 1] or is_comment[i - 1])
            )
            if reason := self._reason_to_skip(row, is_apart):
                dropped.append((i, reason))
                self._last_gap = row.line if reason != "repeated header" else self._last_gap
            elif self._has_bad_cell(row) and is_note(row, self._layout, self._numbers, is_apart):
                end = i
                break
            else:
                self._check(row)
        for i, reason in sorted(pair for pair in dropped if pair[0] < end):
            self.skipped.add(first + i, first + i, reason)
        if end < len(lines):
            self._end_at(lines[end:], first + end, later)
        elif is_blank[-1]:
            self._last_gap = first + end - 1
        return keep.scatter([i for i, _ in dropped], False)[:end].arg_true()

    def _is_comment(self, lines: pl.Series) -> pl.Series:
        sample = self._layout.sample
        are_labels = 2 * sum(row.is_comment for row in sample) > len(sample)
        is_comment = lines.str.contains(r"^\s*#\s" if are_labels else COMMENT)
        if is_comment.any():
            stop = rf"\x{ord(self._layout.dialect.separator):02x}"
            is_comment &= ~lines.str.contains(rf'^\s*"?{MISSING_MARK}"?\s*{stop}')
        return is_comment

    def _reason_to_skip(self, row: Row, is_apart: bool) -> str | None:
        layout = self._layout
        # Files joined end to end repeat the heading. After a gap, it starts another table.
        if tuple(row.cells) in self._heading and (
            not is_apart or any(r.is_blank or r.is_comment for r in layout.above)
        ):
            return "repeated header"
        if is_labelled_total(row, layout.kinds):
            return "totals"
        is_remark = row.filled == 1 and WORD in row.kinds and not self._has_bad_cell(row)
        return (
            "notes" if is_remark and (is_apart or len(row.cells) == 1 or ":" in row.text) else None
        )

    def _has_bad_cell(self, row: Row) -> bool:
        return any(row.kinds[i : i + 1] in (WORD, TYPO) for i in self._numbers)

    def _check(self, row: Row) -> None:
        """Refuse a row that has text in a number column, or cells out of place."""
        place, layout = f"{self._unit} {row.line}", self._layout
        width = len(layout.kinds)
        for i, name in zip(self._numbers, self._names, strict=False):
            if row.kinds[i : i + 1] in (WORD, TYPO):
                mend = f"list it in {flag('missing_values', 'TEXT')}"
                if row.line == layout.line or row.kinds.count(WORD) > 1:
                    mend = f"if this is the header, give {flag('header_line', str(row.line))}"
                what = "date" if layout.kinds[i] == DATE else "number"
                raise unreadable(
                    place, name, row.cells[i], f"is not a {what}; correct it, or {mend}"
                )
        is_long = row.kinds[width : width + 1] in (NUMBER, DATE, TYPO)
        is_short = (
            layout.dialect.separator == " "
            and 2 < width
            and len(row.cells) <= layout.kinds.rfind(NUMBER)
        )
        if is_long or (is_short and row.values):
            mend = (
                "put quotes round a cell that holds the separator"
                if is_long
                else "write NA in an empty cell"
            )
            raise DataError(
                f"{place} has {len(row.cells)} cells where the table has {width} ({quoted(row.text)}); {mend}"
            )

    def _end_at(self, lines: pl.Series, first: int, later: Iterator[Part]) -> None:
        dialect = self._layout.dialect
        last = first

        def rows() -> Iterator[Row]:
            nonlocal last
            for number, text in enumerate(
                chain(lines, chain.from_iterable(p.lines() for p in later)), first
            ):
                if text != RUN_ON:
                    row = dialect.row(text, number)
                    last = last if row.is_blank else number
                    yield row

        if stray := data_below(rows(), self._layout, self._request, self._numbers):
            self._check(stray)
            self._check(dialect.row(lines[0], first))
        self.skipped.add(first, last, "below the table")


def _is_empty(cells: pl.Series) -> pl.Series:
    return (
        (cells.str.strip_chars() == "").fill_null(True)
        if cells.dtype == pl.String
        else cells.is_null()
    )
