"""Where a line came from, and the checks that every method makes of its data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from bestline.axis import NUMBERS, Axis, axis_for
from bestline.errors import DataError
from bestline.rows.batch import Names, Weighting
from bestline.rows.gathering import Dropped, Rows, gather
from bestline.rows.sources import Source
from bestline.sums.points import Scaled
from bestline.sums.sums import Sums


class Origin(NamedTuple):
    names: Names
    axis: Axis
    weighting: Weighting
    dropped: Dropped
    stored_rows: Callable[[], Rows]
    library: str = ""  # tables go back as this kind of dataframe
    reading: str = ""  # what was read, if it was a file

    def rows(self) -> Rows:
        """Return the rows with x in the axis's units, or raise DataError if they are gone."""
        rows = self.stored_rows()
        x = rows.points.x
        return rows._replace(
            points=rows.points._replace(x=Scaled(x.values, x.unit * self.axis.scale))
        )


@dataclass(frozen=True)
class Held:
    """Rows in a form that pickles, or else the reason why there are none."""

    rows: Rows | str

    def __call__(self) -> Rows:
        if isinstance(self.rows, str):
            raise DataError(self.rows)
        return self.rows


def take_in(
    source: Source,
    per: str | None,
    missing: str,
    through_origin: bool = False,
    exact: bool = False,
    keep: bool = False,
) -> tuple[Sums, Origin]:
    """Sum a source, with x in the axis's units, and make sure that it has a line.

    `keep` says that the rows are needed at once, so that a large file is not read twice.
    """
    keep = keep and source.file is not None
    sums, kind, dropped, rows = gather(
        source, through_origin=through_origin, missing=missing, exact=exact, keep=keep
    )
    reading = source.file.describe() if source.file else ""
    axis = axis_for(kind, per) if sums.n else NUMBERS
    origin = Origin(source.names, axis, source.weighting, dropped, rows, source.library, reading)
    return on_axis(sums, origin, through_origin), origin


def on_axis(sums: Sums, origin: Origin, through_origin: bool) -> Sums:
    """Return the sums with x in the axis's units, or refuse them if they have no line."""
    if origin.axis.per:
        sums = sums.in_units(origin.axis.scale)
    if sums.x_min < sums.x_max or (through_origin and sums.n and sums.x_min != 0):
        return sums
    if sums.n < (1 if through_origin else 2):
        found = "there is only 1 usable point" if sums.n else "there are no usable points"
        lost = f" ({origin.dropped.rows:,} had a missing value)" if origin.dropped.rows else ""
        raise DataError(f"{found}{lost}; a line needs at least {1 if through_origin else 2}")
    needs = "an x other than 0" if through_origin else "at least two different x values"
    value = origin.axis.value(sums.x_min)
    shown = f"{value:.15g}" if isinstance(value, float) else str(value)
    raise DataError(f"every value of {origin.names.x!r} is {shown}; a slope needs {needs}")
