"""`Summary`: a fit of data that arrives in pieces."""

from typing import Any

from bestline.api.fitted import Fit
from bestline.api.origin import Held, Origin, on_axis
from bestline.axis import NUMBERS, axis_for
from bestline.errors import DataError
from bestline.rows.batch import Names
from bestline.rows.gathering import Dropped, gather, same_kind
from bestline.rows.saved import Totals, from_json, to_json
from bestline.rows.sources import source_of
from bestline.sums.model import model_of

_NO_ROWS = Held("a Summary keeps sums and no rows, and this needs the rows; use bestline.fit")


class Summary:
    """The exact sums of every point so far. However the data is split, the fit is the same.

    >>> early, late = Summary(), Summary()
    >>> early.update([1, 2], [52, 58])
    >>> late.update([3, 4], [61, 69])
    >>> (early + late).fit().slope
    5.4
    """

    __slots__ = ("_totals",)

    def __init__(self) -> None:
        self._totals = Totals()

    @property
    def n(self) -> int:
        return self._totals.sums.n

    @property
    def dropped(self) -> int:
        """How many rows were left out for a missing value."""
        return self._totals.dropped

    def update(
        self,
        x: Any,
        y: Any,
        weights: Any = None,
        *,
        data: Any = None,
        sigma: Any = None,
        missing: str = "drop",
    ) -> None:
        """Add points, given as to `fit`. If they are refused, nothing changes."""
        source = source_of(x, y, data, weights, sigma)
        sums, kind, dropped, _ = gather(source, missing=missing, exact=True)
        piece = Totals(sums, dropped.rows, kind, source.weighting, *source.names[:2])
        self._totals = _added(self._totals, piece)

    def fit(self, through_origin: bool = False, per: str | None = None) -> Fit:
        """Return the line so far, with everything that does not need the rows themselves."""
        sums, dropped, kind, weighting, x_name, y_name = self._totals
        axis = axis_for(kind, per) if sums.n else NUMBERS
        names = Names(x_name, y_name, weighting if weighting in ("weights", "sigma") else None)
        origin = Origin(names, axis, weighting, Dropped(dropped), _NO_ROWS)
        sums = on_axis(sums, origin, through_origin)
        return Fit(model_of(sums, bool(through_origin), weighting == "sigma"), origin)

    def to_json(self) -> str:
        """Return text that loses nothing, and that every later release can load."""
        return to_json(self._totals)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Summary":
        """Load the text of `to_json`. It raises DataError if that is damaged or too new."""
        return cls._of(from_json(text))

    @classmethod
    def _of(cls, totals: Totals) -> "Summary":
        summary = cls()
        summary._totals = totals
        return summary

    def __add__(self, other: "Summary") -> "Summary":
        if not isinstance(other, Summary):
            return NotImplemented
        return self._of(_added(self._totals, other._totals))

    def __eq__(self, other: object) -> bool:
        return self.to_json() == other.to_json() if isinstance(other, Summary) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)  # so that pickles too outlast this release

    def __repr__(self) -> str:
        return f"<Summary: n = {self.n}, dropped = {self.dropped}>"


def _added(a: Totals, b: Totals) -> Totals:
    if a.sums.n and b.sums.n:
        same_kind(a.kind, b.kind, a.x_name)
        if a.weighting != b.weighting:
            raise DataError(
                f"some points have {a.weighting or 'no weights'} and others have "
                f"{b.weighting or 'no weights'}; weight every piece in the same way"
            )
    first = a if a.sums.n or not b.sums.n else b
    return first._replace(sums=a.sums + b.sums, dropped=a.dropped + b.dropped)
