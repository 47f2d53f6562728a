"""What follows a table: notes, or more tables. None of it may hide a row of data."""

import re
from collections.abc import Collection, Iterable, Iterator

from bestline.errors import DataError
from bestline.ledger import Entry, Ledger, Reason, Run
from bestline.reading.cells.kinds import TYPO, VALUES, WORD
from bestline.reading.names import Request
from bestline.reading.options import flag
from bestline.reading.text.dialect import Row
from bestline.reading.text.layout import Layout, find_tables
from bestline.reading.text.totals import is_labelled_total

_PROSE = r"(?i)[:=©]|^\W*(?:source|note|quelle|end)|^[*†(\[]|\w \w+ \w"
_LISTED = 8


def is_note(row: Row, layout: Layout, columns: Collection[int], is_apart: bool) -> bool:
    """Tell a note from a row of data with a mistake in it."""
    label, words = row.cells[row.start], row.kinds.count(WORD)
    if row.kind(row.start) != WORD:  # a footnote, as in "1) estimated from three readings"
        is_sentence = row.values < 2 and re.search(r"[^\W\d]{2} [^\W\d]+ [^\W\d]", row.text)
        return is_apart and (words > len(layout.kinds) or bool(is_sentence))
    if row.filled == 1:
        return True
    sentence = row.text if layout.dialect.separator == " " and words > 1 else label
    if not (is_apart or re.search(_PROSE, sentence)):
        return False
    if layout.kinds[row.start : row.start + 1] in VALUES:
        return not re.fullmatch(r"\S{0,2}\d[\d.,]*", label) or label.lower() in ("r2", "r^2")
    return not _has_number(row, columns) or row.filled < layout.sample[0].filled


def is_remark(row: Row, layout: Layout, is_apart: bool) -> bool:
    """Tell a remark in a column of labels from a labelled row whose numbers are missing."""
    if row.kind(row.start) != WORD or row.filled >= layout.sample[0].filled:
        return False
    is_alone = row.filled == 1 and (is_apart or len(row.cells) == 1)
    return is_alone or bool(
        re.match(r"(?i)\W*(source|note|quelle)|.*:(\s|$)", row.cells[row.start])
    )


def _is_stray(row: Row, layout: Layout, columns: Collection[int]) -> bool:
    is_data = _has_number(row, columns) and not is_labelled_total(row, layout.kinds)
    return is_data and not is_note(row, layout, columns, is_apart=True)


def _has_number(row: Row, columns: Collection[int]) -> bool:
    return any(row.kind(i) in (*VALUES, TYPO) for i in columns)


def look_below(
    rows: Iterable[Row], layout: Layout, request: Request, columns: Collection[int]
) -> tuple[int, str] | None:
    """Return the last line below a table and what is there, or None if its data goes on."""
    stray = last_line = next_table = 0

    def watched() -> Iterator[Row]:
        nonlocal stray, last_line
        for row in rows:
            last_line = last_line if row.is_blank else row.line
            if not (stray or row.is_comment) and _is_stray(row, layout, columns):
                stray = row.line
            yield row

    options = layout.dialect.options
    dialect = layout.dialect._replace(options=options._replace(header_line=None))
    rivals = [layout]
    for table in find_tables(watched(), request, dialect):
        if table.heading.header:
            next_table = next_table or table.line
            is_rival = len(table.sample) > 1 or table.heading.names == layout.heading.names
            if is_rival and options.header_line is None and table.suits(request):
                rivals.append(table)
        if len(rivals) == _LISTED or (stray and not next_table):
            break
    if stray and not 0 < next_table <= stray:
        return None
    if len(rivals) > 1:
        raise DataError(
            f"there are several tables, at {', '.join(map(str, rivals))}; "
            f"choose one with {flag('header_line', 'N')}"
        )
    return last_line, "another table" if next_table else "notes"


class Skipped:
    """The lines that were passed over, and why, in bounded memory."""

    def __init__(self, layout: Layout) -> None:
        self._runs = [(1, layout.line - 1, "")] if layout.line > 1 else []
        self._more = 0
        self._fresh: list[tuple[int, int, str]] = []
        for row in layout.above:
            if row.line > layout.line and not row.is_blank:
                self.add(row.line, row.line, "under the header")

    def add(self, first: int, last: int, reason: str) -> None:
        """Record the lines from `first` to `last`."""
        if reason in ("totals", "notes", "another table"):
            self._fresh.append((first, last, reason))
        if self._runs and self._runs[-1][1:] == (first - 1, reason):
            first = self._runs.pop()[0]
        if len(self._runs) < _LISTED or last - first > _LISTED:
            self._runs.append((first, last, reason))
        else:
            self._more += last - first + 1

    def ledger(self, unit: str) -> Ledger:
        """Return the lines that may hold numbers, and were skipped since the last call."""
        fresh, self._fresh = self._fresh, []
        return Ledger().with_entries(
            *(
                Entry(Reason("skipped", f"as {why}"), last - first + 1, (Run(first, last, unit),))
                for first, last, why in fresh
            )
        )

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
