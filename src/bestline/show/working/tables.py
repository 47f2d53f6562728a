"""The tables of the worked steps: a column for each quantity, and the totals that matter."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from bestline.show.document import TextTable
from bestline.show.working.arithmetic import (
    MOST_DIGITS,
    Operation,
    Term,
    Value,
    place_for,
    values_of,
)

_WHOLE_UP_TO, _FIRST, _LAST = 20, 7, 3


class WorkedColumn(NamedTuple):
    heading: str
    cells: list[Value]
    rest: Value | None = None  # the sum of the rows that are not shown
    total: Value | None = None


def given(heading: str, numbers: Sequence[Decimal]) -> WorkedColumn:
    """Return a column of the data: in full, or else with the digits that tell its values apart."""
    cells = values_of(heading, numbers, 6, MOST_DIGITS)
    place, spread = cells[0].place, max(numbers) - min(numbers)
    if spread and any(place.rounded(number) != number for number in numbers):
        place.exponent = min(place.exponent, place_for([spread], 6).exponent)
    return WorkedColumn(heading, cells)


def worked(
    heading: str,
    formula: Callable[..., Term],
    *columns: WorkedColumn,
    scale: Decimal = Decimal(0),
    is_zero: bool = False,
) -> WorkedColumn:
    """Return the column that `formula` makes of these."""
    formulas = [formula(*row) for row in zip(*(column.cells for column in columns), strict=True)]
    return WorkedColumn(heading, values_of(heading, formulas, 4, 6, scale, is_zero))


class ShownRows:
    """The rows that the tables show."""

    def __init__(self, count: int) -> None:
        self.shown = list(range(count))
        if count > _WHOLE_UP_TO:
            self.shown = [*range(_FIRST), *range(count - _LAST, count)]
        self.hidden = count - len(self.shown)

    def summed(self, column: WorkedColumn, whole: Decimal) -> tuple[WorkedColumn, Term]:
        """Return a column and its sum. `whole` is the sum of all rows, shown or not."""
        if not self.hidden:
            return column, Operation("+", column.cells)
        shown = sum(cell.exact for cell in column.cells)
        rest = Value("", whole - shown, column.cells[0].place)
        return column._replace(rest=rest), Operation("+", [*column.cells, rest])

    def table(self, columns: Sequence[WorkedColumn]) -> TextTable:
        """Write a table out. Call it once the digits are settled."""
        names = [f"{row + 1:,}" for row in self.shown]
        texts = [_aligned([*c.cells, c.rest, c.total]) for c in columns]
        *body, rest, totals = zip([*names, "", "total"], *texts, strict=True)
        if self.hidden:
            body.insert(_FIRST, (f"{self.hidden:,} more", *(cell or "⋮" for cell in rest[1:])))
        return TextTable(["point", *(column.heading for column in columns)], [*body, totals])


def _aligned(cells: Sequence[Value | None]) -> list[str]:
    """Pad with zeros so that the decimal points line up. A total keeps to its own digits."""
    *texts, total = ["" if cell is None else str(cell) for cell in cells]
    if any("e" in text for text in texts):  # an exponent, or "undefined"
        return [*texts, total]
    decimals = max(len(text.partition(".")[2]) for text in texts)

    def padded(text: str) -> str:
        room = MOST_DIGITS - 1 - Decimal(text).adjusted() if text != "0" else decimals
        return f"{Decimal(text):.{min(decimals, room)}f}"

    return [*(text and padded(text) for text in texts), total]
