"""A column's cells, sorted by shape so that NumPy can apply each form to all of its cells."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bestline.column import WHOLE_IN_A_DOUBLE, Column
from bestline.ledger import Indices
from bestline.reading.cells.forms import ZEROS, Numeral, tidy
from bestline.sums.sums import Array

_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_EXACT_DIGITS = 15


class Group(NamedTuple):
    """The cells of one shape, with a row of digits for each."""

    shape: str
    rows: Indices
    digits: NDArray[np.uint8]

    def whole(self, part: slice) -> Indices:
        """Return the whole number that some of each cell's digits spell."""
        number = np.zeros(len(self.rows), np.int64)
        for digit in self.digits.T[part]:
            number *= 10
            number += digit
        return number

    def numbers(self, numeral: Numeral, decimals: int) -> Array:
        """Return the nearest doubles, or for long whole numbers, the numbers themselves."""
        digits, has_power = self.digits[:, numeral.digits], bool(numeral.power.stop)
        if digits.shape[1] <= _EXACT_DIGITS and not has_power:
            # Both terms are exact, so the quotient is rounded only once.
            return np.asarray(self.whole(numeral.digits) / (numeral.sign * 10.0**decimals))
        texts = np.ascontiguousarray(digits + ord("0")).view(f"S{digits.shape[1]}").ravel().tolist()
        powers = (numeral.power_sign * self.whole(numeral.power) - decimals).tolist()
        values = np.array([float(b"%se%d" % pair) for pair in zip(texts, powers, strict=True)])
        is_whole = not (has_power or digits[:, digits.shape[1] - decimals :].any())
        if is_whole and WHOLE_IN_A_DOUBLE <= values.max() < np.inf:
            values = np.array([int(text) // 10**decimals for text in texts], object)
        return np.asarray(numeral.sign * values)


class Cells(NamedTuple):
    """Plain numbers come ready in `plain`, with NaN elsewhere. Other cells are in `groups`."""

    plain: Array
    groups: Sequence[Group] = ()
    text: Callable[[int], str] = str  # of a cell that is in a group


def groups_of(texts: Sequence[str], rows: Indices | None = None) -> list[Group]:
    """Sort cells by shape. `rows` says where they are, if they are not the whole column."""
    if not texts:
        return []
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", "?") for text in texts)
    joined = tidy(joined)
    by_shape = defaultdict(list)
    for row, shape in enumerate(joined.translate(ZEROS).split("\0")):
        by_shape[shape].append(row)
    cells, groups = joined.split("\0"), []
    for shape, members in by_shape.items():
        written = "".join([cells[row] for row in members]).encode(errors="replace")
        digits = np.frombuffer(written.translate(None, _NOT_DIGITS), np.uint8) - ord("0")
        at = np.array(members) if rows is None else rows[members]
        groups.append(Group(shape.strip(), at, digits.reshape(len(members), -1)))
    return groups


def cells_of(texts: Sequence[str], mark: str | None = None) -> Cells:
    """Return a column's cells. Given the decimal mark, plain numbers take a shorter way."""
    if mark and re.fullmatch(rf"[-+0-9eE {mark}]*", "".join(texts)):
        pointed = texts if mark == "." else [text.replace(",", ".") for text in texts]
        try:
            plain = np.fromiter(map(float, pointed), np.float64, len(texts))
        except ValueError:
            pass
        else:
            if fits_doubles(plain):
                return Cells(plain)
    return Cells(np.full(len(texts), np.nan), groups_of(texts), texts.__getitem__)


def fits_doubles(values: Array) -> bool:
    """Tell whether these are too small to be whole numbers that were rounded."""
    low, high = extent(values)
    return bool(low > -WHOLE_IN_A_DOUBLE and high < WHOLE_IN_A_DOUBLE)


def floats_of(column: Column) -> Array:
    """Return a column roughly, with NaN where it is missing."""
    values = column.values if column.values.dtype.kind == "f" else column.values.astype(np.float64)
    values = values if column.unit == 1 else values / float(1 / column.unit)
    return values if column.mask is None else np.where(column.mask, np.nan, values)


def extent(values: Array) -> tuple[float, float]:
    """Return the least and the greatest value, apart from NaN."""
    values = values if values.dtype.kind == "f" else values.astype(np.float64)
    return float(np.fmin.reduce(values, initial=np.inf)), float(
        np.fmax.reduce(values, initial=-np.inf)
    )


def without(cells: Cells, marks: Sequence[str]) -> Cells:
    """Return the cells with those that read as one of these marks made missing."""
    groups = list(cells.groups)
    for mark in groups_of(marks):
        for k, (shape, rows, digits) in enumerate(groups):
            if shape == mark.shape:
                is_mark = (digits[:, None] == mark.digits).all(axis=2).any(axis=1)
                groups[k] = Group(shape, rows[~is_mark], digits[~is_mark])
                groups.append(Group("NA", rows[is_mark], digits[is_mark, :0]))
    return cells._replace(groups=[group for group in groups if len(group.rows)])
