"""Whether 1.234 and 1,234 hold a decimal mark or a thousands mark. The whole table has a say."""

import re
from collections.abc import Iterable, Sequence

from bestline.reading.cells.forms import decimals_in, form_of, shape_of


def shown_mark(cells: Iterable[str]) -> str | None:
    """Return the mark of most of the cells that can be read in only one way."""
    lead = 0  # of the point over the comma
    for cell in cells:
        if ("." in cell or "," in cell or not cell.isascii()) and (
            numeral := form_of(shape_of(cell)).value
        ):
            # No thousands follow a 0, or come before a power of ten.
            is_ungrouped = numeral.power.stop or re.match(r"\D*0", cell)
            for mark, other, vote in ((".", ",", 1), (",", ".", -1)):
                is_possible = decimals_in(numeral.shape, mark) is not None
                lead += vote * (is_possible and not (is_ungrouped and other in numeral.shape))
    return _leader(lead)


def decimal_mark(
    chosen: Sequence[Sequence[str]], others: Sequence[str], separator: str
) -> str | None:
    """Return the mark that the chosen columns show, or else that most signs point to."""
    if mark := shown_mark(cell for column in chosen for cell in column):
        return mark
    text = "\n".join(cell.strip() for column in chosen for cell in column)
    has_point, has_comma = (bool(re.search(rf"\d[{mark}]\d", text)) for mark in ".,")
    if has_point == has_comma:
        return None if has_point else shown_mark(others)
    # Each sign says whether the one mark that is present parts thousands.
    present, absent = ".," if has_point else ",."
    signs = [
        separator == "," and has_comma,
        shown_mark(others) == absent,
        any(_has_hundreds_beside(column, present) for column in chosen),
        "€" in text if has_point else bool(re.search("[$£]", text)),
    ]
    against = [
        (separator == ";") == has_comma,
        shown_mark(others) == present,
        has_point and "$" in text,
    ]
    if has_point and any(signs):  # dates such as 13.03.2024 are only a second witness
        signs.append(any(re.match(r"\d\d?\.\d\d?\.\d\d", cell) for cell in others))
    lead = sum(signs) - sum(against)
    return None if not lead else absent if lead > 0 else present


def _has_hundreds_beside(column: Sequence[str], mark: str) -> bool:
    """Tell whether 950 stands beside 1.100, and no 1200 shows that thousands go unmarked."""
    lengths = [len(m[1]) for cell in column if (m := re.fullmatch(r"\D*(\d+)\D*", cell))]
    return max(lengths, default=0) == 3 and any(mark in cell for cell in column)


def _leader(lead: int) -> str | None:
    return None if not lead else "." if lead > 0 else ","
