"""`bestline calibrate`."""

from pathlib import Path
from typing import Any

import click

import bestline
from bestline.cli import console, flags, outputs
from bestline.methods import OPTIONS_OF


@click.command(cls=flags.Command, short_help="Fit standards, and read unknowns off the line.")
@flags.columns
@click.option(
    "--unknown",
    "unknowns",
    metavar="Y",
    multiple=True,
    help="One sample's reading, or its replicates in quotes, separated by spaces.",
)
@flags.new_point
@flags.level
@click.option(
    "--alpha",
    type=flags.probability,
    default=0.05,
    show_default=True,
    help="The error rate behind the DIN 32645 limits.",
)
@flags.as_json
@flags.plot
@flags.options(OPTIONS_OF["calibrate"])
def calibrate(
    files: list[str],
    unknowns: tuple[str, ...],
    level: float,
    alpha: float,
    as_json: bool,
    plot: Path | None,
    **given: Any,
) -> None:
    """Fit the standards in FILE, with amounts as x and readings as y, and estimate unknowns.

    A row with a reading and no amount is an unknown too.

    \b
    Examples:
      bestline calibrate standards.csv --unknown 0.412 --unknown "0.73 0.75 0.74"
      bestline calibrate run.xlsx -x ng/mL -y area --weights 1/x2
    """
    (keywords, reading), new_point = flags.keywords_of(given), flags.new_point_of(given)
    flags.refuse({"--alpha": alpha >= 0.5}, "is an error rate, such as 0.05, and so below 0.5")
    keywords |= {f"new_{name}": value for name, value in new_point.items()}
    keywords |= {"unknowns": list(map(_readings, unknowns)), "level": level, "alpha": alpha}
    figure = flags.figure_of(given, plot)
    outputs.protect(files, plot)
    with console.opened(files, reading) as table:
        calibration = bestline.calibrate(given["x"], given["y"], data=table, **keywords)
        fit = calibration.fit
        if plot:
            outputs.write(plot, fit.to_image(outputs.kind_of(plot), level, **figure))
    console.say_what_was_read(fit.reading, fit.n, fit.view().left_out)
    if as_json:
        console.print_json(calibration.to_dict())
    else:
        click.echo(calibration)


def _readings(text: str) -> list[float]:
    # A comma could be a decimal mark, a thousands mark or a separator, so it is none of them.
    try:
        return [float(word) for word in text.replace("−", "-").split()]
    except ValueError:
        raise click.BadParameter(
            f"{text!r} is not numbers with decimal points, separated by spaces",
            param_hint="--unknown",
        ) from None
