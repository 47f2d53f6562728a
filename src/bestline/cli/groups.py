"""`bestline groups`."""

from typing import Any

import click

from bestline.cli import many, options


@click.command("groups", short_help="Fit a line to each group of rows.")
@options.columns
@click.option(
    "--by",
    metavar="COL",
    multiple=True,
    required=True,
    help="The column whose values make the groups. Repeat it for several.",
)
@many.flags
def command(by: tuple[str, ...], **flags: Any) -> None:
    """Fit a line to each group of rows in FILE, and write a table with a row for each.

    The table is CSV when piped. Files are read in batches, so they may be larger than memory.

    \b
    Examples:
      bestline groups sales.csv --by store -x date -y sales --per week
      bestline groups runs.parquet --by site --by batch -x dose -y yield -o lines.xlsx
    """
    from bestline.api.groups import fit_grouped

    many.run(fit_grouped, by, **flags)
