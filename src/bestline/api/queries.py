"""The x values at which a line is asked for its height."""

from typing import Any, NamedTuple

import numpy as np

from bestline.axis import Axis
from bestline.core.points import Scaled
from bestline.core.sums import Array
from bestline.data.values import column_from, is_scalar
from bestline.errors import DataError

_EXAMPLES = {
    "number": "a number",
    "date": "a date, such as '2026-03-14'",
    "duration": "a duration, such as a timedelta or '00:01:30'",
}


class Query(NamedTuple):
    x: Scaled  # in the axis's units
    missing: Array
    is_one: bool


def query_of(x: Any, axis: Axis, name: str) -> Query:
    is_one = is_scalar(x)
    if is_one:
        x = x.reshape(1) if isinstance(x, np.ndarray) else [x]
    column = column_from(x, name)
    missing = column.missing()
    if column.kind != axis.kind and not missing.all():
        raise DataError(f"{name!r} holds {axis.kind}s, so give {_EXAMPLES[axis.kind]}")
    if column.infinite().any():
        raise DataError("a line has no height at an infinite x; give a finite one")
    return Query(Scaled(column.values, column.unit * axis.scale), missing, is_one)
