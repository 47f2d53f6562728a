"""What follows a table: notes, or more tables. None of it may hide a row of data."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bestline.reading.dialect import Row
from bestline.reading.kinds import DATE, EMPTY, NUMBER, TYPO, WORD
from bestline.reading.layout import Layout, find_tables, several_tables
from bestline.reading.names import Request
from bestline.reading.totals import is_labelled_total

_PROSE = r"(?i)[:=©]|^\W*(?:source|note|quelle|end)|^[*†(\[]|\w+ \w+ \w+"


def is_note(row: Row, layout: Layout, columns: Sequence[int], is_apart: bool) -> bool:
    """Tell a note from a row of data with a mistake in it."""
    start = len(row.kinds) - len(row.kinds.lstrip(EMPTY))
    is_spaced = layout.dialect.separator == " "
    is_prose = bool(
        re.search(_PROSE, row.text if is_spaced and row.kinds.count(WORD) > 1 else row.cells[start])
    )
    if row.kinds[start] != WORD:  # a footnote, as in "1) estimated from three readings"
        return row.kinds[start] != TYPO and is_apart and row.kinds.count(WORD) > len(layout.kinds)
    if row.filled == 1:
        return True
    if layout.kinds[start : start + 1] in (NUMBER, DATE):
        is_slip = bool(re.fullmatch(r"\S{0,2}\d[\d.,]*", row.cells[start]))
        return (is_apart or is_prose) and not is_slip
    has_number = any(row.kinds[i : i + 1] in (NUMBER, DATE, TYPO) for i in columns)
    return (is_apart or is_prose) and (not has_number or row.filled < layout.sample[0].filled)


def data_below(
    rows: Iterable[Row], layout: Layout, request: Request, columns: Sequence[int]
) -> Row | None:
    """Return the first row below a table's end that still looks like its data.

    Refuse if another table there could be the one that is meant.
    """
    strays: list[Row] = []

    def watched() -> Iterator[Row]:
        for row in rows:
            if not strays and not (
                row.is_blank
                or row.is_comment
                or not any(row.kinds[i : i + 1] in (NUMBER, DATE, TYPO) for i in columns)
                or is_labelled_total(row, layout.kinds)
                or is_note(row, layout, columns, is_apart=True)
            ):
                strays.append(row)
            yield row

    is_chosen = layout.dialect.options.header_line is not None
    dialect = layout.dialect._replace(options=layout.dialect.options._replace(header_line=None))
    rivals, next_table = [], None
    for table in find_tables(watched(), request, dialect):
        if table.heading.header:
            next_table = next_table or table.line
            is_rival = len(table.sample) > 1 or table.heading.names == layout.heading.names
            if is_rival and not is_chosen and table.suits(request):
                rivals.append(table)
        if len(rivals) > 9 or (strays and not next_table):
            break
    if strays and strays[0].line < (next_table or strays[0].line + 1):
        return strays[0]
    if rivals:
        raise several_tables([layout, *rivals])
    return None


class Skipped:
    """The lines that were passed over, and why, in bounded memory."""

    _SHOWN = 8

    def __init__(self) -> None:
        self._runs: list[tuple[int, int, str]] = []
        self._more = 0

    def add(self, first: int, last: int, reason: str = "") -> None:
        """Record the lines from `first` to `last`."""
        if self._runs and self._runs[-1][1:] == (first - 1, reason):
            first = self._runs.pop()[0]
        if len(self._runs) < self._SHOWN:
            self._runs.append((first, last, reason))
        else:
            self._more += last - first + 1

    def describe(self, unit: str) -> str:
        """Return, for example, "; skipped lines 1-2, 40 (totals)"."""
        if not self._runs:
            return ""
        runs = [
            (f"{first}-{last}" if last > first else str(first)) + (f" ({reason})" if reason else "")
            for first, last, reason in sorted(self._runs)
        ]
        is_one = len(runs) == 1 and self._runs[0][0] == self._runs[0][1]
        more = f" and {self._more:,} more" if self._more else ""
        return f"; skipped {unit}{'' if is_one else 's'} {', '.join(runs)}{more}"
