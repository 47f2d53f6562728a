"""`bestline calibrate`."""

from pathlib import Path
from typing import Any

import click

import bestline
from bestline.cli import options, outputs, terminal


@click.command("calibrate", short_help="Fit standards, and read unknowns off the line.")
@options.columns
@click.option(
    "--unknown",
    "unknowns",
    metavar="Y",
    multiple=True,
    help="One sample's reading, or its replicates in quotes, separated by spaces.",
)
@options.weights
@options.sigma
@options.new_point
@options.through_origin
@options.level
@click.option(
    "--alpha",
    type=options.probability,
    default=0.05,
    show_default=True,
    help="The error rate behind the DIN 32645 limits.",
)
@options.as_json
@options.plot
@options.missing
@options.reading
def command(
    files: tuple[str, ...],
    x: str | None,
    y: str | None,
    unknowns: tuple[str, ...],
    weights: str | None,
    sigma: str | float | None,
    new_weight: float | None,
    new_sigma: float | None,
    through_origin: bool,
    level: float,
    alpha: float,
    as_json: bool,
    plot: Path | None,
    missing: str,
    **reading: Any,
) -> None:
    """Fit the standards in FILE, with amounts as x and readings as y, and estimate unknowns.

    A row with a reading and no amount is an unknown too.

    \b
    Examples:
      bestline calibrate standards.csv --unknown 0.412 --unknown "0.73 0.75 0.74"
      bestline calibrate run.xlsx -x ng/mL -y area --weights 1/x2
    """
    options.new_point_of(weights, sigma, new_weight, new_sigma)
    options.refuse({"--alpha": alpha >= 0.5}, "is an error rate, such as 0.05, and so below 0.5")
    outputs.protect(files, plot)
    with terminal.opened(files, reading) as table:
        calibration = bestline.calibrate(
            x,
            y,
            data=table,
            unknowns=[_readings(text) for text in unknowns],
            weights=weights,
            sigma=sigma,
            new_weight=new_weight,
            new_sigma=new_sigma,
            through_origin=through_origin,
            level=level,
            alpha=alpha,
            missing=missing,
        )
        fit = calibration.fit
        if plot:
            outputs.write(plot, fit.to_image(outputs.kind_of(plot), level))
    terminal.say_what_was_read(fit.reading, fit.n, fit.dropped, fit.dropped_at)
    if as_json:
        terminal.print_json(calibration.to_dict())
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
