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
    from bestline.data.sources import source_of

    options.new_point_of(weights, sigma, None, None)
    outputs.protect(files, output)
    with terminal.opened(files, reading) as table:
        source = source_of(x, y, table, weights, sigma, keys=keys)
        lines, used, dropped = fit(source, through_origin=through_origin, per=per, missing=missing)
    assert source.file is not None
    terminal.say_what_was_read(source.file.describe(), used, *dropped)
    deliver(lines, output)
