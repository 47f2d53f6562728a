"""`bestline fit`."""

import contextlib
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import bestline
from bestline.cli import options, outputs, terminal

if TYPE_CHECKING:
    from bestline.api.line import Line

_LEAST_SQUARES = "least-squares"
# The flags that only some methods can honour.
_METHODS_OF = {
    "weights": {_LEAST_SQUARES},
    "sigma": {_LEAST_SQUARES, "york"},
    "through_origin": {_LEAST_SQUARES},
    "standard_errors": {_LEAST_SQUARES},
    "lags": {_LEAST_SQUARES},
    "per": {_LEAST_SQUARES, "theil-sen"},
    "x_sigma": {"york"},
    "correlation": {"york"},
    "ratio": {"deming"},
}


@click.command("fit", short_help="Fit a line to two columns, and say what it means.")
@options.columns
@options.as_json
@click.option("--predict", metavar="X", multiple=True, help="Predict y at this x or date.")
@options.level
@click.option("--steps", is_flag=True, help="Show the working, step by step.")
@options.plot
@click.option(
    "--report",
    metavar="PATH.html",
    callback=outputs.path_for(outputs.PAGE_KINDS),
    help="Write one page with the plot, table, checks and steps.",
)
@click.option(
    "--points",
    metavar="PATH",
    callback=outputs.path_for(outputs.TABLE_KINDS),
    help="Write each row's residual and influence, as .csv, .xlsx and so on.",
)
@options.through_origin
@options.per
@options.weights
@options.sigma
@options.new_point
@click.option(
    "--standard-errors",
    type=click.Choice(["classical", "hc3", "hac", "ar1"]),
    help="hc3 allows for unequal spread; hac and ar1 for autocorrelation.",
)
@click.option("--lags", type=click.IntRange(0), metavar="N", help="The lags of hac.")
@click.option(
    "--method",
    type=click.Choice([_LEAST_SQUARES, "theil-sen", "york", "deming"]),
    default=_LEAST_SQUARES,
    help="theil-sen resists outliers; york and deming allow errors in x.",
)
@click.option(
    "--x-sigma",
    type=options.column_or_number,
    metavar="COL|0.5",
    help="York: known standard deviations of x.",
)
@click.option(
    "--correlation",
    type=options.column_or_number,
    metavar="COL|0.5",
    help="York: the correlation of the two errors.",
)
@click.option(
    "--ratio",
    type=click.FloatRange(0, min_open=True),
    metavar="R",
    help="Deming: var(y's error) / var(x's error). [default: 1]",
)
@options.missing
@options.reading
def command(
    files: tuple[str, ...],
    x: str | None,
    y: str | None,
    as_json: bool,
    predict: tuple[str, ...],
    level: float,
    steps: bool,
    plot: Path | None,
    report: Path | None,
    points: Path | None,
    new_weight: float | None,
    new_sigma: float | None,
    method: str,
    missing: str,
    **flags: Any,
) -> None:
    """Fit a straight line to two columns of FILE, and say what it means.

    FILE is delimited text, a workbook, Parquet, Arrow or JSON Lines; "-" is standard input.
    Several files are one data set. With just two usable columns, -x and -y can be left out.

    \b
    Examples:
      bestline fit class.csv -x hours -y score --predict 6
      bestline fit sales.xlsx -x date -y sales --per month --plot trend.png
      bestline fit spring.csv -x load -y length --sigma error --json
      printf '1 2.1\\n2 3.9\\n3 6.2\\n' | bestline fit - --steps
    """
    given = {name: flags.pop(name) for name in _METHODS_OF}
    new_point = options.new_point_of(given["weights"], given["sigma"], new_weight, new_sigma)
    _check_flags(
        method, given, {"--steps": steps, "--points": points, "--new-sigma": new_sigma}, new_weight
    )
    if not predict:
        options.refuse(
            {"--new-weight": new_weight, "--new-sigma": new_sigma}, "goes with --predict"
        )
    outputs.protect(files, plot, report, points)

    with terminal.opened(files, flags) as table:
        line: Any = _fitted(method, given, x=x, y=y, data=table, missing=missing)
        xs = [_predicted_at(text, line, flags) for text in predict]
        results = (
            line.to_dict(level, xs, **new_point) if as_json else line.report(level, xs, **new_point)
        )
        working = line.steps() if steps else None
        if plot:
            outputs.write(plot, line.to_image(outputs.kind_of(plot), level))
        if report:
            outputs.write(report, line.to_html(level, xs, **new_point).encode())
        if points:
            from bestline.cli.tables import deliver

            deliver(line.points(), points)

    terminal.say_what_was_read(line.reading, line.n, line.dropped, line.dropped_at)
    if as_json:
        terminal.print_json(
            results | ({"steps": [str(step) for step in working]} if working else {})
        )
    else:
        click.echo(f"{results}\n\n{working}" if working else results)


def _check_flags(
    method: str, given: dict[str, Any], least_squares_only: dict[str, Any], new_weight: float | None
) -> None:
    for name, methods in _METHODS_OF.items():
        if method not in methods:
            reason = f"goes with --method {' or '.join(sorted(methods))}"
            options.refuse({f"--{name.replace('_', '-')}": given[name]}, reason)
    if method != _LEAST_SQUARES:
        options.refuse(least_squares_only, f"goes with --method {_LEAST_SQUARES}")
    if method == "york" and None in (given["x_sigma"], given["sigma"]):
        raise click.UsageError("--method york needs --x-sigma for x and --sigma for y")
    if given["standard_errors"] != "hac":
        options.refuse({"--lags": given["lags"]}, "goes with --standard-errors hac")
    if given["standard_errors"] not in (None, "classical"):
        classical_only = {"--sigma": given["sigma"], "--new-weight": new_weight}
        options.refuse(classical_only, "goes with classical standard errors only")


def _fitted(method: str, given: dict[str, Any], **common: Any) -> "Line":
    keywords = {
        name: value
        for name, value in given.items()
        if method in _METHODS_OF[name] and value is not None
    }
    if method == "york":
        keywords["y_sigma"] = keywords.pop("sigma")
    name = "fit" if method == _LEAST_SQUARES else method.replace("-", "_")
    line: Line = getattr(bestline, name)(**common, **keywords)
    return line


def _predicted_at(text: str, line: "Line", reading: dict[str, Any]) -> Any:
    """Read an x by the flags that the file was read by. The library reads any other text."""
    if line.per and reading["date_format"]:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, reading["date_format"])
    elif not line.per and "," in text and reading["decimal"]:
        is_mark = reading["decimal"] == ","
        return text.replace(".", "").replace(",", ".") if is_mark else text.replace(",", "")
    return text
