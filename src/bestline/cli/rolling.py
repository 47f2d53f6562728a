"""`bestline rolling`."""

from functools import partial
from typing import Any

import click

from bestline.cli import many, options
from bestline.errors import DataError


@click.command("rolling", short_help="Fit a line to the window that ends at each row.")
@options.columns
@click.option(
    "--window",
    metavar="N|DURATION",
    required=True,
    help="A number of rows, or a duration of x in s, min, h, d or w, such as 30d.",
)
@click.option(
    "--min-points",
    type=click.IntRange(1),
    metavar="N",
    help="The fewest points that give a line. [default: all the rows, or 2 for a duration]",
)
@many.flags
def command(window: str, min_points: int | None, **flags: Any) -> None:
    """Fit a line to the window that ends at each row of FILE, and write a table of them.

    The table is CSV when piped. A window of time covers (x − window, x], and needs x in order.

    \b
    Examples:
      bestline rolling prices.csv -x day -y close --window 20
      bestline rolling sales.csv -x date -y sales --window 30d -o trend.csv
    """
    from bestline.api.rolling import fit_windows, least_points
    from bestline.rows.windows import length_of

    given = int(window) if window.isdecimal() and len(window) < 20 else window
    try:
        least_points(min_points, length_of(given))
    except DataError as error:
        raise click.UsageError(str(error)) from None
    many.run(partial(fit_windows, window=given, min_points=min_points), (), **flags)
