"""Notes: rows that were dropped, and why a statistic is undefined or out of range."""

import math
from collections.abc import Mapping, Sequence

from bestline.show.numbers import counted, printable
from bestline.sums.model import Model


def dropped_note(count: int, places: Sequence[str]) -> list[str]:
    if not count:
        return []
    more = f" and {count - len(places):,} more" if count > len(places) > 0 else ""
    where = f": {printable(', '.join(places))}{more}" if places else ""
    return [f"Dropped {counted(count, 'row')} with a missing value{where}."]


def undefined_notes(model: Model, y_name: str) -> list[str]:
    notes = []
    if model.df == 0 and not model.known_sigma:
        points = "One point fixes" if model.through_origin else "Two points fix"
        notes.append(f"{points} the line, so standard errors, p and intervals are undefined.")
    if model.spread.yy == 0:
        undefined = "r and R² are" if model.known_sigma else "r, R² and the slope's p are"
        notes.append(f"Every value of {y_name} is the same, so {undefined} undefined.")
    if model.through_origin:
        notes.append("The intercept is fixed at 0, so its standard error and p are undefined.")
    elif model.df and not (model.known_sigma or model.rss or model.line.at(0)):
        notes.append("The intercept and its standard error are both 0, so its p is undefined.")
    if model.robust and model.df and math.isnan(model.robust.slope):
        cause = {
            "hc3": "A point has leverage 1",
            "ar1": "The residuals are so correlated that they are worth too few points",
        }[model.robust.method]
        notes.append(f"{cause}, so {model.robust.method} standard errors are undefined.")
    return notes


def range_notes(values: Mapping[str, tuple[float, bool]]) -> list[str]:
    """`values` gives each statistic, and whether its exact value is other than zero."""
    large = [name for name, (value, _) in values.items() if math.isinf(value)]
    small = [name for name, (value, nonzero) in values.items() if nonzero and value == 0]
    return [
        f"Too {size} for a double, and so {stand_in}: {', '.join(names)}."
        for size, stand_in, names in (("large", "infinite", large), ("small", "0", small))
        if names
    ]
