"""The arithmetic that proves a row to be the sum, the mean or the like of other rows."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bestline.reading.cells.shapes import extent
from bestline.sums.sums import Array


class Tally(NamedTuple):
    """Some rows of one column. Their `values` are kept only within a block."""

    n: int = 0
    sum: float = 0.0
    min: float = math.inf
    max: float = -math.inf
    values: Array | None = None

    def plus(self, other: "Tally") -> "Tally":
        if not (self.n and other.n):
            return self if self.n else other
        low, high = min(self.min, other.min), max(self.max, other.max)
        return Tally(self.n + other.n, self.sum + other.sum, low, high)

    def statistic(self, name: str) -> float:
        if name in self._fields:
            return float(getattr(self, name))
        if name == "mean":
            return self.sum / self.n
        if self.values is None or self.n < 2:
            return math.nan
        return float(np.median(self.values) if name == "median" else self.values.std(ddof=1))


NO_ROWS = Tally(), Tally()  # in x and in y


def tally_of(values: Array) -> Tally:
    with np.errstate(all="ignore"):
        if math.isnan(total := values.sum(dtype=np.float64)):
            values = values[np.isfinite(values)]
            total = values.sum()
    return Tally(len(values), float(total), *extent(values), values)


class Label(NamedTuple):
    """Words that mark a row, and the statistics that would prove it."""

    words: str
    statistics: tuple[str, ...] = ()
    is_vague: bool = False  # so often something else that it never raises a question

    @property
    def pattern(self) -> str:
        return rf"(?i)\b(?:{self.words})\b"

    def is_in(self, text: str) -> bool:
        return bool(re.search(self.pattern, text))


UNPROVEN, LIKELY, PROVEN = range(3)


class Proofs:
    """Tests marked rows against the rows around them. `before` is all that earlier blocks held."""

    def __init__(
        self,
        xy: Sequence[Array],
        cells: Callable[[int], Sequence[str]],
        gaps: Iterable[int],
        before: Sequence[Sequence[Tally]],
    ) -> None:
        self._xy, self._cells, self._gaps, self._before = xy, cells, list(gaps), before

    def of(self, marks: dict[int, Label]) -> dict[int, int]:
        """Judge each marked row: against the unmarked rows, and then with the unproven too."""
        verdicts = dict.fromkeys(marks, UNPROVEN)
        for apart in (list(marks), None):
            apart = apart or [k for k in marks if verdicts[k] == PROVEN]
            is_part = np.ones(len(self._xy[0]), bool)
            is_part[apart] = False
            parts, ends = [column[is_part] for column in self._xy], np.cumsum(is_part)
            starts = ends - is_part
            cuts = sorted({0, len(parts[0]), *starts[apart + self._gaps].tolist()})
            for k in (k for k in marks if verdicts[k] != PROVEN):
                for tallies, is_whole in self._spans(parts, cuts, starts[k], ends[k], marks[k]):
                    verdicts[k] = max(verdicts[k], self._verdict(k, marks[k], tallies, is_whole))
                    if verdicts[k] == PROVEN:
                        break
        return verdicts

    def _spans(
        self, parts: list[Array], cuts: list[int], above: int, below: int, label: Label
    ) -> Iterator[tuple[list[Tally], bool]]:
        """Yield the rows that one may sum up, and whether they end at a gap or a summary."""

        def span(start: int, stop: int | None, more: Sequence[Tally] = NO_ROWS) -> list[Tally]:
            return list(map(Tally.plus, more, (tally_of(part[start:stop]) for part in parts)))

        for start in cuts[: bisect_left(cuts, above)][:-6:-1]:
            yield span(start, above), True
        for before in self._before:
            yield span(0, above, before), True
        for stop in [*cuts[bisect_right(cuts, below) :][:5], None] if label.words else ():
            yield span(below, stop), True
        if label.words and "sum" in label.statistics:
            yield span(below, None, span(0, above)), False
            for start in range(max(above - 30, 0), above - 1):
                yield span(start, above), False

    def _verdict(self, k: int, label: Label, tallies: list[Tally], is_whole: bool) -> int:
        n, matched, failed, digits = max(tally.n for tally in tallies), [], 0, 0
        names = label.statistics if is_whole else ("sum",)
        for column, cell, tally in zip(self._xy, self._cells(k), tallies, strict=True):
            value = float(column[k])
            if math.isnan(value) or not tally.n or (n > 1 and tally.min == value == tally.max):
                continue  # such as a year that all the rows share
            fits = [
                name for name in names if _is_printed(value, cell, tally.statistic(name), tally.n)
            ]
            failed += not fits
            matched += fits[:1] if value else []  # zeros prove nothing
            if value and fits[:1] == ["sum"]:
                digits = max(digits, len(re.sub(r"\D", "", cell).strip("0")))
        is_near_end = k + 3 > len(self._xy[0])
        if not label.words:
            # A mean with no label, unless it ends the table, may be a repeat at the centre.
            is_alike = matched == ["sum"] * 2 or (matched == ["mean"] * 2 and is_near_end)
            return PROVEN if is_alike and n > 2 else UNPROVEN
        if not matched or n < 2:
            return LIKELY if len(matched) == 2 else UNPROVEN
        # One column can prove a sum, since the other may be a rate; but not 3 after 1 and 2.
        is_telling = digits > 3 or (digits > 2 - is_near_end and is_whole and n > 2)
        is_alone = any(math.isnan(column[k]) for column in self._xy)
        if is_telling or len(matched) == 2 or (not failed and (is_alone or digits)):
            return PROVEN
        return LIKELY if is_whole and (digits or not failed) else UNPROVEN


def _is_printed(value: float, cell: str, exact: float, n: int) -> bool:
    """Tell whether a value is `exact` to its printed digits, given that its terms were rounded."""
    if not (value and math.isfinite(value)):
        return value == exact
    digits = re.sub(r"\D", "", re.split(r"(?<=\d) ?[^\d.,' ]", cell)[0]).lstrip("0")
    half = 0.5 * 10.0 ** (math.floor(math.log10(abs(value))) + 1 - len(digits))
    rounding = max(1.001 * half, min(n * half, 1e-3 * abs(value)))
    return math.isclose(value, exact, rel_tol=1e-11, abs_tol=rounding)
