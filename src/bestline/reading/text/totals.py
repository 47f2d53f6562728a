"""Recognise rows that sum up other rows."""

import math
import re
from collections.abc import Callable, Sequence

import polars as pl

from bestline.reading.cells.kinds import VALUES, WORD
from bestline.reading.text.dialect import Dialect, Row

_SUM = (
    r"(?:sub-?)?total(?:s|e|es|t)?|totaal|sum(?:me|ma|a)?|somme|zwischensumme"
    r"|(?:ins)?gesamt(?:summe)?|итого|合计|合計|σ"
)
_STATISTIC = (
    r"mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|overall"
    r"|sd|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|variance|slope|intercept"
)
# These are also names, so among text they count only next to one of the above.
_VAGUE = r"min(?:imum)?|max(?:imum)?|count|n|std|se|sem|cv|rsd|range|r2|r²|r"
_LABEL = rf"(?i)\b(?:{_SUM}|{_STATISTIC}|all)\b|^(?:min|max|count)"
_JUST_SUM = rf"(?i)\W*(?:grand |overall )?(?:{_SUM})\W*"
_JUST_STATISTIC = rf"(?i)\W*(?:{_STATISTIC}|{_VAGUE})\W*"
# Labels hold one of these. A few plain words let a whole block be searched at memory speed.
_STEMS = "ota|sum|omme|samt|mean|erag|avg|dian|elwe|rchs|oyen|omed|eral|dev|rian|lope|rcep|того"
STEMS = f"{_STEMS}|{_STEMS.upper()}|Sum|All|Mean|Avg|Dev|\nMin|\nMax|\nmin|\nmax|\nCount|合"
# A total sums two rows at least, so a label on about half the rows is a category.
_CATEGORY_SHARE = 0.45
_LONGEST_RUN = 12


def is_labelled_total(row: Row, kinds: str) -> bool:
    """Tell whether a row starts with "Total", or with "Mean" where other rows have a number."""
    rest = row.kinds[row.start :]
    label = " ".join(row.cells[row.start :][: len(rest) - len(rest.lstrip(WORD))])
    if kinds[row.start : row.start + 1] in VALUES:
        return bool(re.search(_LABEL, label) or re.fullmatch(_JUST_STATISTIC, label))
    return bool(label and re.fullmatch(_JUST_SUM, row.cells[row.start]))


class Totals:
    """Finds totals that hold only good numbers, with their label in another column.

    "Total" alone is enough. "East total" or "Average" might be a name or a grade, so such a row
    must also add up, or close the table.
    """

    def __init__(self, kinds: str, dialect: Dialect) -> None:
        self._kinds = kinds
        self._dialect = dialect
        self._categories: set[str] = set()
        # The sum and count of x and of y: over all the data, and since the last total.
        self._all = self._recent = [(0.0, 0)] * 2

    def add(self, columns: Sequence[pl.Series]) -> None:
        """Count these rows of x and y as data."""
        sums = [(float(c.sum()), c.count()) if c.dtype.is_numeric() else (0.0, 0) for c in columns]
        self._all, self._recent = (
            [(a + b, m + n) for (a, m), (b, n) in zip(so_far, sums, strict=True)]
            for so_far in (self._all, self._recent)
        )

    def find(self, lines: pl.Series, columns: Sequence[pl.Series]) -> list[int]:
        """Return the rows of a block that are totals, and count the others as data."""
        found: list[int] = []
        start = 0

        def row_at(i: int) -> Row:
            return self._dialect.row(lines[i])

        for i, label, count in self._labels(lines).iter_rows():
            if i < start or label in self._categories:
                continue
            self.add([column[start:i] for column in columns])
            start = i
            run = _run_of_statistics(
                i, label, range(found[-1] + 1 if found else 0, len(lines)), row_at
            )
            is_last = count == 1 and run.stop == len(lines)
            if self._is_total(label, row_at(i), [column[i] for column in columns], is_last):
                found += run
                start, self._recent = run.stop, [(0.0, 0)] * 2
            elif count > 1:
                self._categories.add(label)
        self.add([column[start:] for column in columns])
        return found

    def _labels(self, lines: pl.Series) -> pl.DataFrame:
        """Return each cell that could label a total, with its row and how often it occurs."""
        label, count = pl.col("label"), pl.col("count")
        return (
            lines.to_frame("label")
            .with_row_index()
            .filter(label.str.contains(_LABEL))
            .with_columns(label.str.extract_all(f"[^{self._dialect.escaped}]+"))
            .explode("label")
            .with_columns(label.str.strip_chars(' "'))
            .filter(label.str.contains(_LABEL), ~label.is_in(list(self._categories)))
            .with_columns(count=pl.len().over("label"))
            .filter((count == 1) | (count < _CATEGORY_SHARE * len(lines)))
        )

    def _is_total(self, label: str, row: Row, values: Sequence[object], is_last: bool) -> bool:
        if re.fullmatch(_JUST_SUM, label) or is_labelled_total(row, self._kinds):
            return True
        if is_last and re.fullmatch(rf"(?i)\W*(?:{_STATISTIC})\W*", label):
            return True
        return any(_adds_up(label, values, so_far) for so_far in (self._recent, self._all))


def _adds_up(label: str, values: Sequence[object], so_far: Sequence[tuple[float, int]]) -> bool:
    """Tell whether x and y are the sums or the means that their label says they are."""
    known = [
        (value, total, n)
        for value, (total, n) in zip(values, so_far, strict=True)
        if isinstance(value, int | float) and n > 1
    ]
    if not known:
        return False
    if re.search(rf"(?i)\b(?:{_SUM}|all)\b", label):
        # One column is enough, since x may be a year or y a rate; but an x of 3 after 1, 2 is not.
        telling = known if known[0][2] > 2 else known[-1:]
        return any(_rounds_to(value, total) for value, total, _ in telling)
    is_mean = all(_rounds_to(value, total / n) for value, total, n in known)
    return is_mean and bool(re.search(f"(?i){_STATISTIC}", label))


def _rounds_to(value: float, exact: float) -> bool:
    return any(math.isclose(value, round(exact, places), rel_tol=1e-3) for places in (1, 2, 3, 300))


def _run_of_statistics(i: int, label: str, within: range, row_at: Callable[[int], Row]) -> range:
    """Return row i with the rows around it that are labelled Min, SD and the like."""

    def is_statistic(j: int) -> bool:
        if j not in within or abs(j - i) > _LONGEST_RUN:
            return False
        row = row_at(j)
        return WORD in row.kinds and bool(
            re.fullmatch(_JUST_STATISTIC, row.cells[row.kinds.index(WORD)])
        )

    start, stop = i, i + 1
    while is_statistic(stop):
        stop += 1
    while is_statistic(start - 1):
        start -= 1
    # One "Max" beside a total or a mean may be a pupil.
    is_lone = stop - start == 2 and (
        start < i or (stop < within.stop and re.fullmatch(_JUST_SUM, label))
    )
    return range(i, i + 1) if is_lone else range(start, stop)
