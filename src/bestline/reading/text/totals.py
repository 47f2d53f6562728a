"""Recognise rows that sum up other rows."""

import math
import re
from collections.abc import Sequence
from itertools import takewhile

import polars as pl

from bestline.reading.cells.kinds import EMPTY, VALUES, WORD
from bestline.reading.text.dialect import Row
from bestline.reading.text.layout import Layout

_TOTAL = r"(?:sub-?)?total(?:s|e|es|t)?|totaal|\w*summe|(?:ins)?gesamt\w*|итого|合计|合計|σ"
_SUM = rf"{_TOTAL}|sum(?:ma|a)?|somme"  # these are also a season, a name and a place
_STATISTIC = (
    r"mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|overall"
    r"|sd|st(?:an)?d(?:ard)?\.? ?dev(?:iation)?|variance|slope|intercept"
)
# These are also names, so among text they count only next to one of the above.
_VAGUE = r"min(?:imum)?|max(?:imum)?|count|n|std|se|sem|cv|rsd|range|r2|r²|r"
_LABEL = rf"(?i)\b(?:{_SUM}|{_STATISTIC}|all)\b|^(?:min|max|count)"
# Labels hold one of these. Under 64 plain words, of three bytes or more, search at memory speed.
_STEMS = "ota|sum|omme|samt|mean|erag|avg|dian|elwe|rchs|oyen|omed|eral|dev|rian|lope|rcep|того"
STEMS = f"{_STEMS}|{_STEMS.upper()}|Sum|All|Mean|Avg|Dev|\nMin|\nMax|\nmin|\nmax|\nCount|合"
# A total sums two rows at least, so a label on about half the rows is a category.
_CATEGORY_SHARE = 0.45
_LONGEST_RUN = 12
Tally = Sequence[tuple[float, int]]  # the sum and the count of x, and of y


def _is_just(words: str, label: str) -> bool:
    return bool(re.fullmatch(rf"(?i)\W*(?:grand |overall |weighted )?(?:{words})\W*", label))


def is_labelled_total(row: Row, kinds: str) -> bool:
    """Tell whether a row starts with "Total", or with "Mean" where other rows have a number."""
    rest = row.kinds[row.start :]
    label = " ".join(row.cells[row.start :][: len(rest) - len(rest.lstrip(WORD))])
    if kinds[row.start : row.start + 1] in VALUES:
        return bool(re.search(_LABEL, label)) or _is_just(_VAGUE, label)
    return bool(label) and _is_just(_TOTAL, row.cells[row.start])


class Totals:
    """Finds totals that hold only good numbers, with their label in another column.

    "Total" alone is enough. "East total" or "Average" might be a name or a grade, so such a row
    must also add up, or close the table. `rightmost` is the later of the columns of x and y.
    """

    def __init__(self, layout: Layout, rightmost: int) -> None:
        self._layout, self._rightmost = layout, rightmost
        self._categories: set[str] = set()
        self._all: Tally = [(0.0, 0)] * 2
        self._recent = self._all  # since the last total

    def find(self, lines: pl.Series, xy: Sequence[pl.Series]) -> list[int]:
        """Return the rows of a block that are totals. With no labels, `lines` may be empty."""
        found: list[int] = []
        start = 0
        for i, label, count in self._labels(lines).iter_rows() if len(lines) else ():
            if i < start or label in self._categories:
                continue
            self._add([column[start:i] for column in xy])
            start = i
            run = self._run_of_statistics(lines, i, label, found[-1] + 1 if found else 0)
            is_last = count == 1 and run.stop == len(lines)
            if self._is_total(label, self._layout.dialect.row(lines[i]), xy, i, is_last):
                found += run
                start, self._recent = run.stop, [(0.0, 0)] * 2
            elif count > 1:
                self._categories.add(label)
        self._add([column[start:] for column in xy])
        if start < len(xy[0]) and self._ends_in_sums(xy):
            found.append(len(xy[0]) - 1)
        return found

    def _add(self, xy: Sequence[pl.Series]) -> None:
        more = _tally(xy)
        self._all, self._recent = (
            [(a + b, m + n) for (a, m), (b, n) in zip(so_far, more, strict=True)]
            for so_far in (self._all, self._recent)
        )

    def _labels(self, lines: pl.Series) -> pl.DataFrame:
        """Return each cell that could label a total, with its row and how often it occurs."""
        label, count = pl.col("label"), pl.col("count")
        return (
            lines.to_frame("label")
            .with_row_index()
            .filter(label.str.contains(_LABEL))
            .with_columns(label.str.extract_all(f"[^{self._layout.dialect.escaped}]+"))
            .explode("label")
            .with_columns(label.str.strip_chars(' "'))
            .filter(label.str.contains(_LABEL), ~label.is_in(list(self._categories)))
            .with_columns(count=pl.len().over("label"))
            .filter((count == 1) | (count < _CATEGORY_SHARE * len(lines)))
        )

    def _is_total(
        self, label: str, row: Row, xy: Sequence[pl.Series], i: int, is_last: bool
    ) -> bool:
        if is_labelled_total(row, self._layout.kinds):
            return True
        at = next((j for j, cell in enumerate(row.cells) if label in cell), 0)
        is_right, is_named = at > self._rightmost, any(self._layout.heading.names[at + 1 : at + 2])
        # A calculation at the side of the table shares its lines with data.
        is_aside = is_right and (
            row.kind(at - 1) == EMPTY or (row.kind(at + 1) in VALUES and not is_named)
        )
        closing = _SUM if is_right else f"{_SUM}|{_STATISTIC}"
        if not is_aside and _is_just(closing if is_last else _TOTAL, label):
            return True
        tallies = [self._recent, self._all] if i else [self._all, _tally([c[1:] for c in xy])]
        return any(_adds_up(label, [c[i] for c in xy], tally, is_aside) for tally in tallies)

    def _ends_in_sums(self, xy: Sequence[pl.Series]) -> bool:
        """Tell whether the last of some labelled rows sums the others, whatever it is called."""
        if WORD not in self._layout.kinds or len(xy[0]) < 2 or min(n for _, n in self._all) < 5:
            return False
        (x_before, x), (y_before, y) = ((c[-2] or 0, c[-1] or 0) for c in xy)
        is_sum = math.isclose(2 * x, self._all[0][0]) and math.isclose(2 * y, self._all[1][0])
        # Where y is proportional to x, as in standards of 1, 2, 3 and 6, data adds up too.
        return is_sum and not math.isclose(x * y_before, y * x_before, rel_tol=0.05)

    def _run_of_statistics(self, lines: pl.Series, i: int, label: str, first: int) -> range:
        """Return row i with the rows around it that are labelled Min, SD and the like."""

        def is_statistic(j: int) -> bool:
            row = self._layout.dialect.row(lines[j])
            word = row.cells[row.kinds.index(WORD)] if WORD in row.kinds else ""
            return _is_just(f"{_STATISTIC}|{_VAGUE}", word)

        above, below = (
            len(list(takewhile(is_statistic, side[:_LONGEST_RUN])))
            for side in (range(i - 1, first - 1, -1), range(i + 1, len(lines)))
        )
        # One "Max" beside a total or a mean may be a pupil.
        is_lone = above + below == 1 and (above or (i + 2 < len(lines) and _is_just(_SUM, label)))
        return range(i, i + 1) if is_lone else range(i - above, i + 1 + below)


def _tally(xy: Sequence[pl.Series]) -> Tally:
    return [(float(c.sum()), c.count()) if c.dtype.is_numeric() else (0.0, 0) for c in xy]


def _adds_up(label: str, values: Sequence[object], tally: Tally, needs_both: bool) -> bool:
    """Tell whether x and y are the sums or the means that their label says they are."""
    known = [
        (value, total, n)
        for value, (total, n) in zip(values, tally, strict=True)
        if isinstance(value, int | float) and n > 1
    ]
    if not known:
        return False
    if re.search(rf"(?i)\b(?:{_SUM}|all)\b", label):
        # One column is enough, since x may be a year or y a rate; but an x of 3 after 1, 2 is not.
        telling = known if needs_both or known[0][2] > 2 else known[-1:]
        if (all if needs_both else any)(_rounds_to(value, total) for value, total, _ in telling):
            return True
    is_mean = all(_rounds_to(value, total / n) for value, total, n in known)
    return is_mean and bool(re.search(rf"(?i){_STATISTIC}|^all$", label))


def _rounds_to(value: float, exact: float) -> bool:
    return any(math.isclose(value, round(exact, places), rel_tol=1e-3) for places in (1, 2, 3, 300))
