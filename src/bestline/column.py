"""One column of values, held without loss."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bestline.axis import Kind
from bestline.sums.points import Scaled
from bestline.sums.rational import Exact
from bestline.sums.sums import Array

WHOLE_IN_A_DOUBLE = 2**53


class Column(NamedTuple):
    """`values` times `unit`, in seconds for times. A row is missing if NaN or in `mask`."""

    values: Array
    unit: Exact = 1
    kind: Kind = "number"
    mask: Array | None = None

    def scaled(self, rows: Array | slice = slice(None)) -> Scaled:
        return Scaled(self.values[rows], self.unit)

    def missing(self) -> Array:
        if self.values.dtype.kind == "f":
            return np.isnan(self.values)
        return np.zeros(len(self.values), bool) if self.mask is None else self.mask

    def infinite(self) -> Array:
        if self.values.dtype.hasobject:
            return np.asarray(np.abs(self.values) == math.inf)
        return np.isinf(self.values)

    def copy(self) -> "Column":
        mask = None if self.mask is None else self.mask.copy()
        return Column(self.values.copy(), self.unit, self.kind, mask)

    def take(self, rows: Array | slice) -> "Column":
        mask = None if self.mask is None else self.mask[rows]
        return Column(self.values[rows], self.unit, self.kind, mask)

    def masked(self, mask: Array) -> "Column":
        """Return the column with these rows missing too."""
        if not mask.any():
            return self
        if self.values.dtype.kind == "f" or (self.kind == "number" and fits_doubles(self.values)):
            return self._replace(values=np.where(mask | self.missing(), np.nan, self.values))
        return self._replace(mask=mask | self.missing())


def fits_doubles(values: Array) -> bool:
    if values.dtype.hasobject:
        return False
    if values.dtype != np.int64 or not len(values):
        return True
    return bool(values.min() >= -WHOLE_IN_A_DOUBLE and values.max() <= WHOLE_IN_A_DOUBLE)


def joined(parts: Sequence[Scaled]) -> Scaled:
    """Concatenate without loss, whatever the parts' types and units."""
    parts = [part for part in parts if len(part.values)] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    arrays = [part.values for part in parts]
    same_type = len({array.dtype for array in arrays}) == 1
    if len({part.unit for part in parts}) == 1 and (same_type or all(map(fits_doubles, arrays))):
        return Scaled(np.concatenate(arrays), parts[0].unit)
    exact = [Fraction(value) * part.unit for part in parts for value in part.values.tolist()]
    return Scaled(np.array(exact, object))
