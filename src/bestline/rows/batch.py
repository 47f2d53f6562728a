"""Paired rows as they arrive, and the rules that decide which of them a fit uses."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from bestline.column import Column
from bestline.errors import DataError
from bestline.sums.points import Points, Scaled, summarize
from bestline.sums.sums import Array, Sums, Weights, weight_from

Weighting: TypeAlias = Literal["weights", "1/x", "1/x2", "sigma"] | None

_INVERSE_POWER = {"weights": 0, "1/x": 1, "1/x2": 2, "sigma": 2}


class Names(NamedTuple):
    """What x, y and the weights or sigmas are called, and each further column."""

    x: str
    y: str
    w: str | None = None
    extras: tuple[str, ...] = ()


def at_position(index: int) -> str:
    return f"position {index}"


class Batch(NamedTuple):
    """Columns of one length, not yet cleaned. `w` is what `weighting` makes the weights from."""

    names: Names
    x: Column
    y: Column
    weighting: Weighting = None
    w: Column | None = None
    extras: tuple[Column, ...] = ()  # further numbers that a row must have, such as x's sigma
    keys: tuple[object, ...] = ()  # group keys, each as the caller or the file gave it
    place: Callable[[int], str] = at_position
    set_aside: Array | None = None  # rows that are neither fitted nor missing, such as unknowns

    @property
    def size(self) -> int:
        return len(self.x.values)

    def copy(self) -> "Batch":
        names, x, y, weighting, w, extras, keys, place, set_aside = self
        extras = tuple([column.copy() for column in extras])
        x, y, w = x.copy(), y.copy(), w and w.copy()
        return Batch(names, x, y, weighting, w, extras, keys, place, set_aside)

    def take(self, rows: Array) -> "Batch":
        """Return these rows of x, y and w, each still known by its own place."""
        x, y, w = self.x.take(rows), self.y.take(rows), self.w and self.w.take(rows)
        return Batch(self.names, x, y, self.weighting, w, place=lambda i: self.place(int(rows[i])))

    def sums(self, exact: bool, compiled: bool) -> tuple[Sums, int]:
        """Return the sums of the usable rows, and how many were dropped as missing."""
        x, y, w = self.x, self.y, self.w
        # Most data is clean, and summing shows whether it is, so try that before any other pass.
        is_plain = x.mask is None and y.mask is None and not self.extras and self.set_aside is None
        if is_plain and (w is None or w.mask is None):
            power = _INVERSE_POWER[self.weighting] if self.weighting else 0
            sums = summarize(x.values, y.values, w and Weights(w.values, power), exact, compiled)
            if sums is not None:
                w_unit = 1 if w is None or w.unit == 1 else Fraction(w.unit) ** (-power or 1)
                return sums.in_units(x.unit, y.unit, w_unit), len(x.values) - sums.n
        points = self.points()
        dropped = int(np.count_nonzero(self.missing())) if points.size < self.size else 0
        return points.sums(exact=exact, compiled=compiled), dropped

    def missing(self, rows: slice = slice(None)) -> Array:
        """Mark the rows that lack a value. A row of weight zero is deleted, and so not missing."""
        missing = np.zeros(len(self.x.values[rows]), bool)
        for _, column in self._columns():
            missing |= column.take(rows).missing()
        return missing & ~self._deleted(rows)

    def points(self) -> Points:
        """Return the usable rows, or refuse a value that no fit can use."""
        left_out = self.missing() | self._deleted(slice(None))
        for name, column in self._columns():
            if column.values.dtype.kind in "fO":
                self._refuse(
                    column.infinite(), left_out, name, "is infinite", "correct or blank it"
                )
        kept = np.flatnonzero(~left_out) if left_out.any() else None
        rows = slice(None) if kept is None else kept
        return Points(self.x.scaled(rows), self.y.scaled(rows), self._weights(left_out, rows), kept)

    def _columns(self) -> list[tuple[str, Column]]:
        named = [(self.names.x, self.x), (self.names.y, self.y)]
        if self.w is not None and self.names.w is not None:
            named.append((self.names.w, self.w))
        return named + list(zip(self.names.extras, self.extras, strict=True))

    def _deleted(self, rows: slice) -> Array:
        deleted = np.zeros(len(self.x.values[rows]), bool)
        if self.weighting == "weights" and self.w is not None:
            deleted |= (self.w.values[rows] == 0) & ~self.w.take(rows).missing()
        return deleted if self.set_aside is None else deleted | self.set_aside[rows]

    def _weights(self, left_out: Array, rows: Array | slice) -> Scaled | None:
        if self.w is None or self.weighting is None:
            return None
        values, name = self.w.values, self.names.w or self.names.x
        if self.weighting == "weights":
            self._refuse(values < 0, left_out, name, "is negative", "a weight must be 0 or more")
            return self.w.scaled(rows)
        if self.weighting == "sigma":
            mend = "a standard deviation must be more than 0"
            self._refuse(values <= 0, left_out, name, "is 0 or negative", mend)
        else:
            mend = f"{self.weighting} gives it no usable weight, so leave that row out of the fit"
            self._refuse(values == 0, left_out, name, "is 0", mend)
            if self.weighting == "1/x":
                self._refuse(values < 0, left_out, name, "is negative", mend)
        given = Scaled(values[rows]).floats()
        return _inverse_weights(given, self.w.unit, _INVERSE_POWER[self.weighting], name)

    def _refuse(self, bad: Array, left_out: Array, name: str, fault: str, mend: str) -> None:
        if bad.any() and (bad := bad & ~left_out).any():
            raise DataError(f"{name!r} {fault} at {self.place(int(bad.argmax()))}; {mend}")


def places_across(batches: Sequence[Batch]) -> Callable[[int], str]:
    """Return a `place` for the batches' rows laid end to end."""
    starts = [0, *accumulate(batch.size for batch in batches)]

    def place(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return batches[index].place(row - starts[index])

    return place


def _inverse_weights(values: Array, unit: int | Fraction, power: int, name: str) -> Scaled:
    # Scaling by a power of two first keeps 1/σ² in range when σ is, say, 1e-170.
    exponent = math.frexp(np.abs(values).max(initial=0))[1]
    with np.errstate(all="ignore"):
        weights = weight_from(np.ldexp(values, -exponent), power)
    if not np.isfinite(weights).all():
        raise DataError(f"{name!r} spans too many powers of ten to give weights; check its values")
    return Scaled(weights, (unit * Fraction(2) ** exponent) ** -power)
