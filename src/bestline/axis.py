"""What x measures: plain numbers, dates or durations, and the unit that a slope is per."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from bestline.errors import DataError
from bestline.options import SECONDS
from bestline.sums.points import Scaled
from bestline.sums.rational import Exact, rounded
from bestline.sums.sums import Array

Kind: TypeAlias = Literal["number", "date", "duration"]
XValue: TypeAlias = float | np.datetime64 | np.timedelta64


class Axis(NamedTuple):
    """On a time axis, x is counted in `per`s since 1970-01-01 UTC, or since zero."""

    kind: Kind = "number"
    per: str | None = None
    zoned: bool = False

    @property
    def scale(self) -> Exact:
        """The factor that turns a column's values (seconds, for times) into x."""
        return Fraction(1, SECONDS[self.per]) if self.per else 1

    def value(self, x: Exact | float) -> XValue:
        """Return x as users know it: a number, a date or a duration."""
        near = x if isinstance(x, float) else rounded(x)
        if not abs(near) < (math.inf if self.kind == "number" else 2**62 * self.scale):
            return near * math.inf  # undefined, or past what the type holds
        if self.kind == "number":
            return int(x) if near != x and x == int(x) else near
        seconds = Fraction(x) / self.scale
        make = np.datetime64 if self.kind == "date" else np.timedelta64
        nanoseconds = round(seconds * 10**9)
        if nanoseconds % 1000 and abs(nanoseconds) < 2**63:
            return make(nanoseconds, "ns")
        if abs(seconds) < 2**43:
            return make(round(seconds * 10**6), "us")
        return make(round(seconds), "s")

    def values(self, x: Scaled) -> Array:
        """Return a new array of x as users know it."""
        if self.kind == "number":
            return np.array(x.values if x.unit == 1 and x.values.dtype.kind == "i" else x.floats())
        code, tick = "M8" if self.kind == "date" else "m8", x.unit / self.scale
        if x.values.dtype.kind == "i" and tick == 86_400 and self.kind == "date":
            return x.values.astype("M8[D]")
        for name, per_second in (("ms", 10**3), ("us", 10**6), ("ns", 10**9)):
            factor = Fraction(tick * per_second)
            if x.values.dtype.kind == "i" and factor.denominator == 1:
                return (x.values.astype(np.int64) * factor.numerator).view(f"{code}[{name}]")
        return np.array([self.value(x.at(row)) for row in range(len(x.values))], f"{code}[us]")


NUMBERS = Axis()


def axis_for(kind: Kind, per: str | None, zoned: bool = False) -> Axis:
    if kind != "number":
        return Axis(kind, per or "day", zoned)
    if per:
        raise DataError(f"a slope per {per} needs dates or times as x; leave out per for numbers")
    return NUMBERS
