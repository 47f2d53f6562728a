"""Whether 1.234 and 1,234 hold a decimal mark or a thousands mark. The whole table has a say."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from bestline.reading.cells.forms import decimals_in, form_of, shape_of

_STARTS_AT_ZERO = re.compile(r"\D*0")


def shown_mark(cells: Iterable[str]) -> str | None:
    """Return the mark of most of the cells that can be read in only one way."""
    marked = [cell for cell in cells if "." in cell or "," in cell or not cell.isascii()]
    shapes = shape_of("\0".join(marked)).split("\0")
    alike = Counter(zip(shapes, map(bool, map(_STARTS_AT_ZERO.match, marked)), strict=False))
    lead = 0  # of the point over the comma
    for (shape, starts_at_zero), count in alike.items():
        if numeral := form_of(shape.strip()).value:
            # No thousands follow a 0, or come before a power of ten.
            is_ungrouped = numeral.power.stop or starts_at_zero
            for mark, other, vote in ((".", ",", count), (",", ".", -count)):
                is_possible = decimals_in(numeral.shape, mark) is not None
                lead += vote * (is_possible and not (is_ungrouped and other in numeral.shape))
    return None if not lead else "." if lead > 0 else ","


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
    # Each sign says whether the one mark that is present parts thousands. Half a sign is too few.
    present, absent = ".," if has_point else ",."
    signs = [{absent: 1.0, present: -1.0}.get(shown_mark(others) or "", 0.0)]
    if has_comma:
        signs += [separator == ",", -(separator == ";"), 2 * bool(re.search("[$£]", text))]
    else:
        signs.append(-(separator != ";"))
    if has_comma or separator != ",":
        signs += [_by_size(column) for column in chosen]
        signs.append(has_point and bool(re.search("[$£€]", text)))  # prices have two decimals
    if has_point and signs[0] > 0:  # dates such as 13.03.2024 are only a second witness
        signs.append(any(re.match(r"\d\d?\.\d\d?\.\d\d", cell) for cell in others))
    return absent if sum(signs) >= 1 else present if sum(signs) <= -1 else None


def _by_size(column: Sequence[str]) -> float:
    """Say which reading is nearer the cells with no mark: 1 for 1.100 by 950, -1 by 2."""
    numbers = [m[0] for cell in column if (m := re.search(r"[1-9][\d.,]*(e-\d+)?", cell))]
    marked = [float(n.replace(",", ".")) for n in numbers if re.fullmatch(r"\d+[.,]\d+", n)]
    bare = [float(n) for n in numbers if re.fullmatch(r"\d{1,15}(e-\d\d?)?", n)]
    if not (marked and bare):
        return 0
    gaps = np.log10(marked)[:, None] - np.log10(bare)  # in powers of ten
    nearer = float(abs(gaps).min() - abs(gaps + 3).min())
    return math.copysign(1 if abs(nearer) > 1 else 0.5, nearer)
