"""Codes for a missing value, such as -999: all nines, and far from the column's other values."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from bestline.errors import DataError, Mend, Place
from bestline.options import Span
from bestline.reading.cells.faults import in_spans
from bestline.reading.cells.shapes import extent, floats_of
from bestline.reading.names import quoted
from bestline.reading.records import Block

_NINES = r"-?9{2,}(?:\.9+)?|-9\.99+"
_MISSING = r"(?i:missing|no[ _]?data|fill[ _]?value|fehl(?:wert|end|kenn)|undefined|invalid)"
_CODES = np.array(
    [
        float(text)
        for sign in ("", "-")
        for whole in range(1, 10)
        for decimals in range(7)
        if re.fullmatch(_NINES, text := f"{sign}{'9' * whole}.{'9' * decimals}".rstrip("."))
    ]
)


def declared_in(lines: Iterable[str]) -> list[float]:
    """Return the codes that lines such as "Missing: -9999.0" declare."""
    codes = []
    for line in filter(re.compile(_MISSING).search, lines):
        numbers = map(float, re.findall(r"(?<![\w.-])-?\d+(?:\.\d+)?(?![\w%])", line))
        codes += [number for number in numbers if number in _CODES and not 0 < number < 999]
        codes += map(float, re.findall(rf"{_MISSING}[ _a-z]{{0,8}}[:=] *(-\d+\.?\d*)\s*$", line))
    return codes


class Codes:
    """Watches the columns. Whether a code is far from the rest is known only at the end."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._others = [(math.inf, -math.inf, 0)] * len(names)  # their least, greatest and count
        self._seen: dict[tuple[int, float], Place] = {}

    def watch(self, block: Block, exclude: Sequence[Span]) -> None:
        for k, column in enumerate(block.numbers):
            if column.kind != "number":
                continue
            values = floats_of(
                column.masked(in_spans(exclude, block.places)) if exclude else column
            )
            (low, high), count, codes = extent(values), len(values), _CODES.astype(values.dtype)
            if low in codes or high in codes:  # any other code lies among ordinary values
                rows = np.flatnonzero(is_code := np.isin(values, codes))
                for code, first in zip(*np.unique(values[rows], return_index=True), strict=True):
                    self._seen.setdefault((k, float(str(code))), block.places.at(rows[first]))
                (low, high), count = extent(values[~is_code]), count - len(rows)
            before = self._others[k]
            self._others[k] = (
                min(low, before[0]),
                max(high, before[1]),
                before[2] + count * (low <= high),
            )

    def ask(self, file: str) -> None:
        far = []
        for (k, code), place in self._seen.items():
            low, high, count = self._others[k]
            if count > (code > 0) and not 2 * low - high <= code <= 2 * high - low:
                far.append((f"{code:.15g}", self._names[k], place))
        if far:
            text, name, place = far[0]
            raise DataError(
                f"{place}, column {quoted(name)}: {text} is far from the other values",
                Mend(
                    "missing_values",
                    sorted({each[0] for each in far}),
                    "if it is a code for missing",
                ),
                Mend("keep_all", True, "if it is data"),
                place=place,
            ).about(place.within or file)
