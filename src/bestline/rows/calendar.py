"""Dates from separate columns of years, months and perhaps days."""

import math
from collections.abc import Sequence

import numpy as np

from bestline.column import Column
from bestline.errors import DataError
from bestline.ledger import Places
from bestline.options import SECONDS
from bestline.rows.batch import Unwanted
from bestline.rows.choosing import by_value
from bestline.rows.objects import is_missing
from bestline.rows.prepare import leaving_out
from bestline.rows.values import column_from

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)


def dates_from(
    years: Column, others: Sequence[object], places: Places, unwanted: Unwanted
) -> Column:
    """A month may be a number or an English name. With no day, a date is its month's first."""
    if years.kind != "number" or len(others) > 2:
        raise DataError("takes one column, or those of the year, the month and the day", option="x")
    size = len(years.values)
    year = np.where(years.missing(), np.nan, years.scaled().floats())
    month, day = [*(by_value(column, _number, float, size) for column in others), np.ones(size)][:2]
    parts = np.array([year, month, day])
    is_whole = (
        (parts == parts.round()) & (parts >= [[1000], [1], [1]]) & (parts <= [[9999], [12], [31]])
    )
    year, month, day = np.where(is_whole, parts, 1).astype(np.int64)
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1)
    is_date = is_whole.all(0) & (days.astype("M8[M]") == months)
    is_wrong = ~np.logical_or.reduce([is_date, np.isnan(parts).any(0), *(m for _, m in unwanted)])
    if is_wrong.any():
        place = places.at(int(is_wrong.argmax()))
        problem = f"the columns of x make no date at {place}; give the year, in four digits, first"
        raise DataError(problem, leaving_out(place), place=place)
    return Column(days.view(np.int64), SECONDS["day"], "date").masked(~is_date)


def _number(value: object) -> float:
    """Return NaN for a gap, and 0, which is no month or day, for what cannot be read."""
    if is_missing(value):
        return math.nan
    text = str(value).strip(" .").lower()
    if len(text) >= 3 and (named := [name for name in _MONTHS if name.startswith(text)]):
        return _MONTHS.index(named[0]) + 1
    try:
        return float(column_from([value], "a month or day").scaled().floats()[0])
    except DataError:
        return 0
