"""What text among the rows means: a repeated heading, another table, notes, or a fault.

Nothing ends a table early: whatever follows a note is looked at too.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bestline.errors import DataError, Mend
from bestline.reading.cells.faults import leave_out
from bestline.reading.cells.forms import ABSENT, WORD
from bestline.reading.names import Request
from bestline.reading.text.classify import Role, is_point
from bestline.reading.text.dialect import Row
from bestline.reading.text.header import is_names
from bestline.reading.text.layout import Layout, Run, layout_of
from bestline.sums.sums import Array

_LISTED = 8
_IN_STEP = 1.5
_HEADING_LINES = 20
_KEPT = 2_000  # lines of one stretch of text


class Judged(NamedTuple):
    row: Row
    role: Role
    is_apart: bool  # whether there is a gap between it and the table's rows


class Breaks:
    """Holds each stretch of text until the next row of numbers shows what it was."""

    def __init__(self, layout: Layout, request: Request, xy: Sequence[int]) -> None:
        self._layout, self._request, self._xy = layout, request, xy
        self._stretch: list[Judged] = []
        self._rivals: list[Layout] = []  # other tables that could be meant
        self._newest: Layout | None = None  # such a table, of which only one row has been seen
        self._faults: list[Row] = []
        self._restarts = False
        self.other_table = 0  # the line where the first one starts

    @property
    def is_open(self) -> bool:
        """Whether the table's rows have stopped, for now or for good."""
        return bool(self.other_table or self._stretch)

    def take(self, line: Judged, x_so_far: Callable[[], Array]) -> bool:
        """Tell whether this is a row of the table. `x_so_far` ends with its own x."""
        row, role, header = line.row, line.role, self._layout.heading.header
        if role == Role.COMMENT and line.is_apart and header and header.is_comment:
            line = line._replace(role=Role.WORDS if row.kinds == header.kinds else role)
        if line.role >= Role.COMMENT or (role == Role.DATA and not self.is_open):
            return role == Role.DATA
        is_full = role == Role.DATA and is_point(row, self._xy)
        above = self._stretch[-_HEADING_LINES:] if row.values > 1 else []
        names = [each for each in above if is_names(each.row, row.kinds)]
        step = _step(x_so_far()) if is_full and self._stretch else -1
        if not self._stretch and row.values > 1 and self.other_table:
            self._rivals += filter(None, [self._newest])
            self._newest = None
        elif (is_full or names) and self._starts_table(names, row, step):
            self._add_table(row)
        elif is_full:
            if all(each.role != Role.HEADER for each in self._stretch) and not self.other_table:
                self._faults += [each.row for each in self._stretch]
                self._restarts |= step < 0
            self._stretch = []
        elif len(self._stretch) < _KEPT:
            self._stretch.append(line)
        return is_full and not self.other_table

    def _starts_table(self, names: list[Judged], row: Row, step: float) -> bool:
        if repeats := [each for each in self._stretch if each.role == Role.HEADER]:
            is_chosen = self._layout.dialect.options.header_line is not None
            is_far = math.isnan(step) or (is_chosen and step > _IN_STEP)
            return bool(self.other_table) or step < 0 or (is_far and repeats[0].is_apart)
        if not names or self.other_table or len(row.cells) != len(self._layout.sample[0].cells):
            return bool(names)
        # Rows of the same shape need a gap and a real heading, and x must not simply run on.
        heading, _, is_apart = names[-1]
        cells = list(filter(None, heading.cells))
        is_status = len(set(cells)) < len(cells) or re.search(r"[:!]| \w+ [a-z]+\b", heading.text)
        is_far = heading.is_comment or not (step <= _IN_STEP or is_status)
        return is_apart and (step < 0 or is_far)

    def _add_table(self, row: Row) -> None:
        above, self._stretch = [each.row for each in self._stretch], []
        self.other_table, self._newest = self.other_table or above[0].line, None
        if self._layout.dialect.options.header_line is None:
            table = layout_of(Run(self._layout.dialect, above, [row]), self._request)
            if table.heading.header and table.heading.names == self._layout.heading.names:
                self._rivals.append(table)
            elif table.heading.header and table.suits(self._request):
                self._newest = table

    def check(self, last_line: Callable[[], int], is_end: bool) -> None:
        """Raise an error for what has been seen. `last_line` uses up the file to count it."""
        if self._faults:
            raise self._interruption(self._faults, last_line)
        strays = []  # below the table, a number in x or y needs a heading or a label above it
        for row, role, is_apart in self._stretch if is_end and not self.other_table else ():
            if is_apart and role != Role.DATA and not row.values and row.filled > 1:
                break
            has_number = "".join(map(row.kind, self._xy)).strip(WORD + ABSENT)
            strays += [row] if role == Role.WORDS or (role == Role.DATA and has_number) else []
        if strays:
            problem = "is neither a row of the table nor a note; correct it"
            raise strays[0].error(problem, leave_out(row.line for row in strays))
        if self._rivals and (is_end or len(self._rivals) >= _LISTED):
            tables = [self._layout, *self._rivals[:_LISTED]]
            lines = [table.line if table.heading.header else 0 for table in tables]
            mends = map(Mend, ["header_line"] * len(tables), lines, (f"for {t}" for t in tables))
            raise DataError("there are several tables", *mends, place=tables[1].sample[0].place)

    def _interruption(self, rows: list[Row], last_line: Callable[[], int]) -> DataError:
        if not self._restarts:
            mend = leave_out((row.line for row in rows), "if the rows below belong to the table")
            return rows[0].error("interrupts the table", mend)
        above = Mend("exclude", [f"{rows[0].line}-{last_line()}"], "for the rows above")
        below = leave_out(range(self._layout.heading.start, rows[-1].line + 1), "for those below")
        if is_names(rows[-1], self._layout.kinds):
            below = Mend("header_line", rows[-1].line, below.when)
        return rows[0].error("interrupts the table, and x starts again", above, below)


def _step(x: Array) -> float:
    """Return the last step of x over the largest before it, or NaN if those are in no order."""
    steps = np.diff(x[:-1][~np.isnan(x[:-1])])
    if not steps.any() or steps.min() < 0 < steps.max():
        return math.nan
    return float(np.diff(x[~np.isnan(x)])[-1] / steps[abs(steps).argmax()])
