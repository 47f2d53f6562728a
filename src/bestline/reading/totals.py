"""Recognise rows that sum up other rows."""

import math
import re
from collections.abc import Callable, Sequence

import polars as pl

from bestline.reading.dialect import Row
from bestline.reading.kinds import DATE, EMPTY, NUMBER, WORD

_SUM = r"(?:sub-?)?total(?:s|e|es|t)?|totaal|sum(?:me|ma|a)?|somme|(?:ins)?gesamt(?:summe)?|zwischensumme|итого|合计|合計|[σ∑]"
_STATISTIC = (
    r"mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|overall"
    r"|sd|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|variance|slope|intercept"
)
# These are also names and grades, so they count only beside one of the above.
_VAGUE = r"min(?:imum)?|max(?:imum)?|count|n|std|se|sem|cv|rsd|range|r2|r²|r"
# One of these is in every label. Plain alternatives keep the search of a whole block fast.
STEMS = (
    "(?i-u:tota|sum|somme|gesamt|mean|average|avg|median|mittelw|durchschn|moyenne|promedio"
    "|overall|dev|variance|slope|intercept)|SD|того|ТОГО|合|Σ|∑"
)
_WORD = rf"(?i)\b(?:{_SUM}|{_STATISTIC})\b|∑"
_EXACT_SUM = rf"(?i)[\s*_]*(?:grand |overall )?(?:{_SUM})[\s*_:.=]*"
_EXACT_STATISTIC = rf"(?i)[\s*_]*(?:{_SUM}|{_STATISTIC}|{_VAGUE})[\s*_:.=]*"
# A total sums two rows at least, so a label on about half the rows is a category.
_CATEGORY_SHARE = 0.45


def is_labelled_total(row: Row, kinds: str) -> bool:
    """Tell whether a row starts with a label such as "Mean" where other rows have a number."""
    start = len(row.kinds) - len(row.kinds.lstrip(EMPTY))
    words = len(row.kinds[start:]) - len(row.kinds[start:].lstrip(WORD))
    label = " ".join(row.cells[start : start + words])
    if kinds[start : start + 1] not in (NUMBER, DATE):
        return bool(words and re.fullmatch(_EXACT_SUM, row.cells[start]))
    return bool(re.search(_WORD, label) or re.fullmatch(_EXACT_STATISTIC, label))


class Totals:
    """Finds totals that hold only good numbers, with their label in another column.

    "Total" alone is enough. "East total" or "Average" might be a name or a grade, so such a row
    must also add up, or close the table.
    """

    def __init__(self, kinds: str, separator: str) -> None:
        self._kinds = kinds
        self._cell = rf"[^\x{ord(separator):02x}]+"
        self._categories: set[str] = set()
        self._all = self._recent = [(0.0, 0)] * 2  # the sum and count of x and of y so far

    def add(self, columns: Sequence[pl.Series]) -> None:
        """Count these rows of x and y as data."""
        sums = [(float(c.sum()), c.count()) if c.dtype.is_numeric() else (0.0, 0) for c in columns]
        self._all, self._recent = (
            [
                (total + more, n + count)
                for (total, n), (more, count) in zip(sofar, sums, strict=True)
            ]
            for sofar in (self._all, self._recent)
        )

    def find(
        self, lines: pl.Series, columns: Sequence[pl.Series], row_at: Callable[[int], Row]
    ) -> list[int]:
        """Return the rows of a block that are totals, and count the others as data."""
        found: list[int] = []
        start = 0
        for i, label, count in self._labels(lines).iter_rows():
            if i < start or label in self._categories:
                continue
            self.add([column[start:i] for column in columns])
            start = i
            run = _statistics_around(i, found[-1] + 1 if found else 0, len(lines), row_at)
            is_common = count > 1 and count >= _CATEGORY_SHARE * len(lines)
            if not is_common and (
                re.fullmatch(_EXACT_SUM, label)
                or is_labelled_total(row_at(i), self._kinds)
                or (count == 1 and run.stop == len(lines) and re.fullmatch(_EXACT_STATISTIC, label))
                or self._adds_up([column[i] for column in columns])
            ):
                # After a subtotal, "Max" may be the next pupil.
                found += (
                    run if run.stop == len(lines) or not re.fullmatch(_EXACT_SUM, label) else [i]
                )
                start, self._recent = found[-1] + 1, [(0.0, 0)] * 2
            elif count > 1:
                self._categories.add(label)
        self.add([column[start:] for column in columns])
        return found

    def _labels(self, lines: pl.Series) -> pl.DataFrame:
        label = pl.col("label")
        rows = lines.to_frame("label").with_row_index().filter(label.str.contains(_WORD))
        cells = rows.with_columns(label.str.extract_all(self._cell)).explode("label")
        cells = cells.with_columns(label.str.strip_chars(' "'))
        cells = cells.filter(label.str.contains(_WORD), ~label.is_in(list(self._categories)))
        return cells.with_columns(count=pl.len().over("label"))

    def _adds_up(self, values: Sequence[object]) -> bool:
        for sofar in (self._recent, self._all):
            known = [
                (float(value), total, n)
                for value, (total, n) in zip(values, sofar, strict=True)
                if isinstance(value, int | float) and n > 1
            ]
            # A sum in y tells enough, since x may be a year. A mean could be chance.
            if known and math.isclose(known[-1][0], known[-1][1], rel_tol=1e-3):
                return True
            if known and all(_rounds_to(value, total / n) for value, total, n in known):
                return True
        return False


def _rounds_to(value: float, exact: float) -> bool:
    return any(math.isclose(value, round(exact, places), rel_tol=1e-3) for places in (1, 2, 3, 15))


def _statistics_around(i: int, first: int, end: int, row_at: Callable[[int], Row]) -> range:
    """Return the run of rows such as Min, Mean, SD that row i is in."""

    def is_statistic(j: int) -> bool:
        return abs(j - i) < 12 and bool(re.fullmatch(_EXACT_STATISTIC, label_of(j)))

    def label_of(j: int) -> str:
        row = row_at(j)
        return row.cells[row.kinds.index(WORD)] if WORD in row.kinds else ""

    start, stop = i, i + 1
    while stop < end and is_statistic(stop):
        stop += 1
    while start > first and not re.fullmatch(_EXACT_SUM, label_of(i)) and is_statistic(start - 1):
        start -= 1
    return range(start if i - start > 1 or stop - i > 1 else i, stop)
