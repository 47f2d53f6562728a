"""The x values at which a line is asked for its height."""

from typing import Any, NamedTuple

from bestline.axis import Axis
from bestline.errors import DataError
from bestline.rows.values import column_from, is_scalar, listed
from bestline.sums.points import Scaled
from bestline.sums.sums import Array

_EXAMPLES = {
    "number": "a number, such as 1500.5",
    "date": "a date, such as '2026-03-14'",
    "duration": "a duration, such as a timedelta or '00:01:30'",
}


class Query(NamedTuple):
    x: Scaled  # in the axis's units
    missing: Array
    is_one: bool


def query_of(x: Any, axis: Axis, name: str) -> Query:
    is_one = is_scalar(x)
    try:
        column = column_from(listed(x), name)
    except DataError:
        if not isinstance(x, str):
            raise
        raise DataError(f"cannot predict at {x!r}; give {_EXAMPLES[axis.kind]}") from None
    missing = column.missing()
    if column.kind != axis.kind and not missing.all():
        raise DataError(f"{name!r} holds {axis.kind}s, so give {_EXAMPLES[axis.kind]}")
    if column.infinite().any():
        raise DataError("a line has no height at an infinite x; give a finite one")
    return Query(Scaled(column.values, column.unit * axis.scale), missing, is_one)
