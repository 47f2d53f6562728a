"""Numbers, dates and names as people read them."""

import math
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from bestline.axis import XValue
from bestline.sums.rational import Exact


def figure(value: Exact | float, digits: int = 4) -> str:
    """Write a number to so many significant digits, keeping a whole part of up to nine."""
    if isinstance(value, float) and not math.isfinite(value):
        return "undefined" if math.isnan(value) else "unbounded"
    above, below = value.as_integer_ratio()
    if abs(above) < 10**9 * below:
        digits = max(digits, len(str(abs(above) // below)))
    context = Context(prec=digits)
    number = context.divide(Decimal(above), Decimal(below)).normalize(context)
    return format(number, "f" if -5 < number.adjusted() < max(9, digits) else "e")


def digits_for(value: Exact | float, resolution: Exact | float, least: int = 1) -> int:
    """Return how many significant digits show `value` to within `resolution`."""
    if not (value and -math.inf < value < math.inf and 0 < resolution < math.inf):
        return least
    ratio = abs(Fraction(value)) / Fraction(resolution)
    return max(least, math.ceil(math.log10(ratio.numerator) - math.log10(ratio.denominator)))


def measured(value: Exact | float, uncertainty: float, least: int = 3) -> str:
    """Write a value with enough digits to show where it lies within its uncertainty."""
    return figure(value, min(17, digits_for(value, uncertainty / 10, least if uncertainty else 6)))


def span(low: float, high: float, least: int = 3) -> str:
    if math.isnan(low) or math.isnan(high):
        return "undefined"
    if math.isinf(low) and math.isinf(high):
        return "unbounded"
    return f"{measured(low, high - low, least)} to {measured(high, high - low, least)}"


def p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else figure(p, 2)


def share(value: float, digits: int = 3) -> str:
    """Write a number up to 1 so that only 1 itself is written as 1."""
    if 0 < value < 1:
        digits = min(16, max(digits, digits_for(1, 1 - value) + 1))
    return figure(value, digits)


def percent(level: float) -> str:
    return f"{level * 100:.10g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def iso(value: XValue) -> str:
    """Write a date or a duration in ISO 8601, to the precision that it has."""
    if isinstance(value, np.datetime64):
        is_midnight = value == value.astype("datetime64[D]")
        return str(np.datetime_as_string(value, unit="D" if is_midnight else "auto"))
    assert isinstance(value, np.timedelta64)
    unit = np.datetime_data(value.dtype)[0]
    seconds = Decimal(int(value.astype(np.int64))).scaleb({"s": 0, "us": -6, "ns": -9}[unit])
    return f"{'-' if seconds < 0 else ''}PT{abs(seconds).normalize():f}S"
