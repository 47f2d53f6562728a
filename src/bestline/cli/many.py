"""`bestline groups` and `bestline rolling`, which write a table of lines."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from bestline.cli import console, flags, outputs
from bestline.methods import OPTIONS_OF
from bestline.options import options_for

if TYPE_CHECKING:
    from bestline.many.driver import LineTable
    from bestline.rows.batch import Source


@click.command(cls=flags.Command, short_help="Fit a line to each group of rows.")
@flags.columns
@click.option(
    "--by",
    metavar="COL",
    multiple=True,
    required=True,
    help="The column whose values make the groups. Repeat it for several.",
)
@flags.output
@flags.options(OPTIONS_OF["groups"])
def groups(by: tuple[str, ...], **given: Any) -> None:
    """Fit a line to each group of rows in FILE, and write a table with a row for each.

    The table is CSV when piped. Files are read in batches, so they may be larger than memory.

    \b
    Examples:
      bestline groups sales.csv --by store -x date -y sales --per week
      bestline groups runs.parquet --by site --by batch -x dose -y yield -o lines.xlsx
    """
    from bestline.many.groups import group_lines

    _run("groups", group_lines, by, given)


@click.command(cls=flags.Command, short_help="Fit a line to the window that ends at each row.")
@flags.columns
@click.option(
    "--window",
    metavar="N|DURATION",
    required=True,
    help="A number of rows, or a duration of x in s, min, h, d or w, such as 30d.",
)
@click.option(
    "--min-points",
    type=int,
    metavar="N",
    help="The fewest points that give a line. [default: all the rows, or 2 for a duration]",
)
@flags.output
@flags.options(OPTIONS_OF["rolling"])
def rolling(window: str, min_points: int | None, **given: Any) -> None:
    """Fit a line to the window that ends at each row of FILE, and write a table of them.

    The table is CSV when piped. With dates as x, windows trail in time, and one of a duration
    covers (x − window, x].

    \b
    Examples:
      bestline rolling prices.csv -x day -y close --window 20
      bestline rolling sales.csv -x date -y sales --window 30d -o trend.csv
    """
    from bestline.many.rolling import window_lines
    from bestline.many.windows import least_points, length_of

    length = int(window) if window.isdecimal() and len(window) < 20 else window
    least_points(min_points, length_of(length))  # before the file is read
    _run("rolling", lambda source: window_lines(source, length, min_points), (), given)


def _run(
    call: str, fit: "Callable[[Source], LineTable]", keys: Sequence[str], given: flags.Flags
) -> None:
    from bestline.cli.tables import deliver
    from bestline.rows.sources import source_of

    keywords, reading = flags.keywords_of(given)
    options = options_for(call, keywords)
    outputs.protect(given["files"], given["output"])
    with console.opened(given["files"], reading) as table:
        source = source_of(given["x"], given["y"], table, options, keys=keys)
        lines, used, ledger, axis = fit(source)
    assert source.file is not None
    console.say_what_was_read(source.file.describe(), used, ledger.notes())
    if axis.per:
        start = "1970-01-01" if axis.kind == "date" else "time zero"
        click.echo(f"Slopes are per {axis.per}, and intercepts are at {start}.", err=True)
    if lines["slope"].is_null().all():
        mend = "" if keys else "; try a longer file, or --min-points"
        click.echo(f"No row has enough points with different x for a line{mend}.", err=True)
    deliver(lines, given["output"])
