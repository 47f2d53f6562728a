"""What the commands that write a table of lines share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from bestline.cli import options, outputs, terminal

flags = options.together(
    click.option(
        "-o",
        "--output",
        metavar="PATH",
        callback=outputs.path_for(outputs.TABLE_KINDS),
        help="Write the table as .csv, .xlsx, .parquet and so on.",
    ),
    options.through_origin,
    options.per,
    options.weights,
    options.sigma,
    options.missing,
    options.reading,
)


def run(
    fit: Callable[..., Any],
    keys: Sequence[str],
    files: tuple[str, ...],
    x: str | None,
    y: str | None,
    output: Path | None,
    through_origin: bool,
    per: str | None,
    weights: str | None,
    sigma: str | float | None,
    missing: str,
    **reading: Any,
) -> None:
    from bestline.cli.tables import deliver
    from bestline.rows.sources import source_of

    options.new_point_of(weights, sigma, None, None)
    outputs.protect(files, output)
    with terminal.opened(files, reading) as table:
        source = source_of(x, y, table, weights, sigma, keys=keys)
        lines, used, dropped, kind = fit(
            source, through_origin=through_origin, per=per, missing=missing
        )
    assert source.file is not None
    terminal.say_what_was_read(source.file.describe(), used, *dropped)
    if kind in ("date", "duration"):
        start = "1970-01-01" if kind == "date" else "time zero"
        click.echo(f"Slopes are per {per or 'day'}, and intercepts are at {start}.", err=True)
    if lines["slope"].is_null().all():
        mend = "" if keys else "; try a longer file, or --min-points"
        click.echo(f"No row has enough points with different x for a line{mend}.", err=True)
    deliver(lines, output)
