"""The tables of the worked steps: a column for each quantity, and the totals that matter."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from bestline.show.document import TextTable
from bestline.show.working.arithmetic import (
    Operation,
    Term,
    Value,
    Working,
    evaluated,
    place_for,
)

_WHOLE_UP_TO, _FIRST, _LAST = 20, 7, 3


class WorkedColumn(NamedTuple):
    heading: str
    cells: list[Value]
    rest: Value | None = None  # the sum of the rows that are not shown
    total: Value | None = None


class ShownRows:
    """The rows that are shown. Each cell that is worked out adds its line to `lines`."""

    def __init__(self, count: int) -> None:
        self.shown = list(range(count))
        if count > _WHOLE_UP_TO:
            self.shown = [*range(_FIRST), *range(count - _LAST, count)]
        self.hidden = count - len(self.shown)
        self.lines: list[Working] = []

    def given(
        self, heading: str, at: Callable[[int], Fraction], flat: bool = False
    ) -> WorkedColumn:
        """Return a column of the data, with the digits that tell its values apart."""
        exact = [at(row) for row in self.shown]
        place = place_for(exact[0] if flat else (max(exact) - min(exact) or exact[0]))
        place.unit = min(place.unit, place_for(max(map(abs, exact))).unit)
        return WorkedColumn(heading, [Value(heading, cell, place) for cell in exact])

    def worked(
        self,
        heading: str,
        formula: Callable[..., Term],
        *columns: WorkedColumn,
        noise: Fraction | float = 0,
        digits: int = 4,
    ) -> WorkedColumn:
        """Return the column that `formula` makes of these. What is within `noise` of 0 is 0."""
        formulas = [formula(*row) for row in zip(*(c.cells for c in columns), strict=True)]
        exact = [cell if abs(cell) > noise else Fraction(0) for cell in map(evaluated, formulas)]
        size = max(map(abs, exact)) or max(abs(cell.exact) for cell in columns[0].cells)
        place = place_for(size, digits)
        cells = [Value(heading, cell, place) for cell in exact]
        self.lines += map(Working, cells, formulas)
        return WorkedColumn(heading, cells)

    def totalled(self, column: WorkedColumn, total: Value) -> WorkedColumn:
        rest, parts = None, column.cells
        if self.hidden:
            rest = Value("", total.exact - sum(cell.exact for cell in parts), parts[0].place)
            parts = [*parts, rest]
        self.lines.append(Working(total, Operation("+", parts)))
        return column._replace(rest=rest, total=total)


class WorkedTable(NamedTuple):
    rows: ShownRows
    columns: Sequence[WorkedColumn]

    def grid(self) -> TextTable:
        """Write the table out. Call it once the digits are settled."""
        names = [f"{row + 1:,}" for row in self.rows.shown]
        columns = [_aligned([*c.cells, c.rest, c.total]) for c in self.columns]
        *body, rest, totals = zip([*names, "", "total"], *columns, strict=True)
        if self.rows.hidden:
            body.insert(_FIRST, (f"{self.rows.hidden:,} more", *(cell or "⋮" for cell in rest[1:])))
        return TextTable(["point", *(column.heading for column in self.columns)], [*body, totals])


def _aligned(cells: Sequence[Value | None]) -> list[str]:
    """Pad with zeros so that the decimal points line up. A total keeps to its own digits."""
    *texts, total = ["" if cell is None else str(cell) for cell in cells]
    decimals = max(len(text.partition(".")[2]) for text in texts)
    if decimals and not any("e" in text for text in texts):
        parts = [text.partition(".") for text in texts]
        texts = [whole and f"{whole}.{rest:0<{decimals}}" for whole, _, rest in parts]
    return [*texts, total]
