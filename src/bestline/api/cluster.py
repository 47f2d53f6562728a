"""One fit of data that lies in Dask's partitions."""

from functools import partial
from typing import Any

from bestline.api.origin import Held, Origin, on_axis
from bestline.axis import NUMBERS, axis_for
from bestline.rows.cleaning import Seen, all_seen
from bestline.rows.gathering import gather
from bestline.rows.partitions import partitions_of
from bestline.rows.sources import Source
from bestline.sums.sums import Sums

_ON_THE_CLUSTER = Held(
    "only sums come back from Dask, and this needs the rows; call .compute() on the data first"
)


def take_in_partitions(
    x: Any,
    y: Any,
    data: Any,
    weights: Any,
    sigma: Any,
    per: str | None,
    missing: str,
    through_origin: bool,
) -> tuple[Sums, Origin]:
    """As `take_in`. The sums are exact, so the partitioning cannot change a digit."""
    partitions = partitions_of(x, y, data, weights, sigma)
    source = partitions.outline
    sums, (kind, dropped) = partitions.reduce(
        partial(_summed, missing=missing), partial(_added, x_name=source.names.x)
    )
    axis = axis_for(kind, per) if kind else NUMBERS
    origin = Origin(source.names, axis, source.weighting, dropped, _ON_THE_CLUSTER, source.library)
    return on_axis(sums, origin, through_origin), origin


def _summed(source: Source, missing: str) -> tuple[Sums, Seen]:
    sums, kind, dropped, _ = gather(source, missing=missing, exact=True)
    return sums, Seen(kind if sums.n else None, dropped)


def _added(parts: list[tuple[Sums, Seen]], x_name: str) -> tuple[Sums, Seen]:
    return sum((sums for sums, _ in parts), Sums()), all_seen((seen for _, seen in parts), x_name)
