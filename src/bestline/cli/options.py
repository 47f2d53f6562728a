"""Arguments and flags that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from bestline.cli import outputs

Command = TypeVar("Command", bound=Callable[..., Any])

_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


def probability(text: str) -> float:
    if not 0 < float(text) < 1:
        raise click.BadParameter("give a number between 0 and 1")
    return float(text)


def column_or_number(text: str) -> str | float:
    """A whole number above 0 is a column's position. Any other number stands for every row."""
    try:
        return text if text.strip().isdigit() and int(text) else float(text)
    except ValueError:
        return text


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


columns = together(
    click.argument("files", metavar="FILE...", nargs=-1, required=True),
    click.option("-x", metavar="COL", help="The x column: its name, or its position from 1."),
    click.option("-y", metavar="COL", help="The y column."),
)

weights = click.option(
    "--weights", metavar="COL|1/x|1/x2", help="Relative weights, like 1/variance."
)
sigma = click.option(
    "--sigma", type=column_or_number, metavar="COL|0.5", help="Known standard deviations of y."
)
through_origin = click.option("--through-origin", is_flag=True, help="Fix the intercept at 0.")
per = click.option(
    "--per", type=click.Choice(_UNITS), help="For dates as x: the slope's unit. [default: day]"
)
level = click.option(
    "--level", type=probability, default=0.95, show_default=True, help="The level of intervals."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
plot = click.option(
    "--plot",
    metavar="PATH",
    callback=outputs.path_for(outputs.IMAGE_KINDS),
    help="Draw the fit to a .png, .svg or .pdf file.",
)
missing = click.option(
    "--missing",
    type=click.Choice(["drop", "error"]),
    default="drop",
    show_default=True,
    help="What to do with a row that lacks a value.",
)
new_point = together(
    click.option("--new-weight", type=float, help="A new point's weight, after --weights COL."),
    click.option("--new-sigma", type=float, help="A new point's deviation, after --sigma."),
)

# The keywords of `bestline.read`. A command takes them as **reading.
reading = together(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--separator", metavar="CHAR", help="Between fields: a character, tab or space."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y."),
    click.option(
        "--header-line",
        type=click.IntRange(0),
        metavar="N",
        help="The line that holds the names, or 0 for none.",
    ),
    click.option(
        "--missing-values", metavar="TEXT", multiple=True, help="Another mark for a missing cell."
    ),
)


def refuse(flags: dict[str, Any], reason: str) -> None:
    """Make it a usage error to give any of these flags."""
    for flag, value in flags.items():
        if value is not None and value is not False and value != ():
            raise click.UsageError(f"{flag} {reason}")


def new_point_of(
    weights: str | None,
    sigma: str | float | None,
    new_weight: float | None,
    new_sigma: float | None,
) -> dict[str, float]:
    """Check the weighting flags together, and return the keywords that describe a new point."""
    if sigma is None:
        refuse({"--new-sigma": new_sigma}, "goes with --sigma")
    else:
        refuse({"--weights": weights}, "cannot be combined with --sigma")
    if weights is None:
        refuse({"--new-weight": new_weight}, "goes with --weights")
    given = {"weight": new_weight, "sigma": new_sigma}
    return {name: value for name, value in given.items() if value is not None}
