"""Errors that name a cell, and the lines to leave out to get past it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bestline.errors import DataError, Mend
from bestline.ledger import MOST_RUNS, Indices, Places
from bestline.options import Span
from bestline.reading.cells.shapes import Cells
from bestline.reading.names import quoted
from bestline.sums.sums import Array


def leave_out(lines: Iterable[int], when: str = "") -> Mend:
    """Return the mend that excludes these lines, given in rising order."""
    runs: list[list[int]] = []
    for line in map(int, lines):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    spans = [first if first == last else f"{first}-{last}" for first, last in runs[:MOST_RUNS]]
    is_one = len(spans) == 1 and isinstance(spans[0], int)
    return Mend("exclude", spans, when or f"to leave {'it' if is_one else 'such rows'} out")


def in_spans(spans: Sequence[Span], places: Places) -> Array:
    """Mark the rows of one file that are on these lines."""
    marked = np.zeros(len(places.numbers), bool)
    for first, last, _ in spans:
        marked[bisect_left(places.numbers, first) : bisect_left(places.numbers, last + 1)] = True
    return marked


class Faults(NamedTuple):
    """A block's cells in one column. Only the `used` rows give evidence, or can be at fault."""

    name: str
    cells: Cells
    places: Places
    used: Array
    is_quiet: bool = False  # for a first look, which refuses nothing

    def among(self, parts: Sequence[Indices]) -> Indices:
        rows = np.sort(np.concatenate([np.empty(0, np.int64), *parts]))
        return np.compress(self.used[rows], rows)

    def ask(self, rows: Indices, problem: str, *mends: Mend) -> None:
        """Raise an error for the first of these rows, if there is one."""
        if len(rows) and not self.is_quiet:
            place, text = self.places.at(rows[0]), self.cells.text(int(rows[0])).strip()
            problem = f"{place}, column {quoted(self.name)}: {quoted(text)} {problem}"
            raise DataError(problem, *mends, place=place)

    def refuse(self, rows: Indices, problem: str, *mends: Mend) -> None:
        """Like `ask`, where the rows can also be left out."""
        if len(rows) and not self.is_quiet:
            self.ask(rows, problem, *mends, leave_out(self.places.of(rows).tolist()))

    def as_missing(self, rows: Indices) -> list[Mend]:
        """Return the mend that makes these cells missing, if they are a few words."""
        texts = list(dict.fromkeys(self.cells.text(row).strip() for row in rows[:200].tolist()))
        is_words = all(text[:1] in "<>" or not any(map(str.isdigit, text)) for text in texts)
        is_few = is_words and len(texts) <= 5 and max(map(len, texts), default=0) <= 40
        return [Mend("missing_values", texts, "if it marks a missing value")] * is_few
