"""Everything that the simulator shows for one set of its controls."""

import math
import re
from typing import Annotated, Any, Literal, cast

import numpy as np
from pydantic import AfterValidator, Field

from bestline import Fit, Line, fit, theil_sen
from bestline.errors import DataError
from bestline.page.question import Strict
from bestline.page.wording import readout, readouts, sentence
from bestline.show.numbers import figure
from bestline.sums.sums import Array
from bestline.teaching.presets import PRESETS, Preset
from bestline.teaching.simulation import sample_slopes

MOST_POINTS, MOST_ADDED = 500, 200
_STRAY = 0  # the id of the outlier preset's stray point
_CURVE_STEPS = 80
_POSITION = re.compile(r" at position \d+")  # which means nothing without a list of the points

# A drawn point's id is its position in the sample, and added points follow the largest sample.
Id = Annotated[int, Field(ge=0, lt=MOST_POINTS + MOST_ADDED)]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6), AfterValidator(lambda v: round(v, 3))]
Point = tuple[Coordinate, Coordinate]


class Settings(Strict):
    preset: str = Field(default="line", pattern=f"^({'|'.join(PRESETS)})$")
    slope: float = Field(default=1, ge=-5, le=5)
    noise: float = Field(default=1, ge=0.05, le=5)
    n: int = Field(default=20, ge=3, le=MOST_POINTS)
    seed: int = Field(default=0, ge=0, lt=10**9)
    edits: dict[Id, Point | None] = Field(default_factory=dict)  # None removes the point
    tab: Literal["fit", "sweep", "residuals", "sampling"] = "fit"
    manual_slope: float = 0
    manual_intercept: float | None = None
    theil_sen: bool = False


def scene(settings: Settings) -> dict[str, Any]:
    """Return the points, and the lines if they have any: a user can drag every x to one value."""
    preset = PRESETS[settings.preset]
    if not preset.points:
        preset = preset._replace(slope=settings.slope, noise=settings.noise, n=settings.n)
    sample = preset.draw(settings.seed)
    points = _edited(*sample, settings)
    grid = np.linspace(-1, 11, _CURVE_STEPS)
    reply: dict[str, Any] = {
        "x_label": preset.x_name,
        "y_label": preset.y_name,
        "points": [{"id": key, "x": x, "y": y} for key, (x, y) in points.items()],
        "unedited": [sample[1].min(), sample[1].max()],
        "true_intercept": preset.intercept,
        "truth": None if preset.points else _curve(grid, preset.true_heights(grid)),
    }
    try:
        return reply | {"fit": _fitted(points, preset, settings)}
    except DataError as error:
        return reply | {"problem": sentence(error)}


def _edited(x: Array, y: Array, settings: Settings) -> dict[int, Point]:
    points: dict[int, Point | None] = dict(enumerate(zip(x.tolist(), y.tolist(), strict=True)))
    points |= {key: to for key, to in settings.edits.items() if key in points or key >= MOST_POINTS}
    return {key: point for key, point in sorted(points.items()) if point}


def _columns(points: dict[int, Point], preset: Preset) -> dict[str, Any]:
    x, y = np.array(list(points.values())).reshape(-1, 2).T
    return {"x": preset.x_name, "y": preset.y_name, "data": {preset.x_name: x, preset.y_name: y}}


def _fitted(points: dict[int, Point], preset: Preset, settings: Settings) -> dict[str, Any]:
    line = fit(**_columns(points, preset))
    shown: dict[str, Any] = {
        "line": _straight(line),
        "equation": line.equation,
        "mean": {"x": line.x_mean, "y": line.y_mean},
        "readouts": readouts(line),
    }
    if preset.shape == "outlier":
        rest = {key: point for key, point in points.items() if key != _STRAY}
        if len({x for x, _ in rest.values()}) > 1:
            without = fit(**_columns(rest, preset))
            shown["without"] = _straight(without)
            shown["readouts"]["slope_without_outlier"] = readout(without.slope)
    if settings.theil_sen and settings.tab == "fit":
        median = theil_sen(**_columns(points, preset))
        shown["theil_sen"] = _straight(median)
        shown["readouts"]["theil_sen_slope"] = readout(median.slope)
    if settings.tab == "sweep":
        shown["sweep"] = sweep = _sweep(line, settings)
        shown["readouts"]["manual_rss"] = readout(sweep["rss"])
    elif settings.tab == "residuals":
        shown["residuals"] = line.points()["residual"].to_list()
        # The rows are in no order, so a run of like residuals could only be chance.
        checks = [check for check in line.checks() if check.name != "autocorrelation"]
        shown["flags"] = [_POSITION.sub("", check.message) for check in checks if check.flagged]
    elif settings.tab == "sampling":
        shown["sampling"] = _sampling(preset, settings.seed)
    return shown


def _straight(line: Line) -> dict[str, float]:
    return {"slope": line.slope, "intercept": line.intercept}


def _curve(x: Any, y: Any) -> dict[str, list[float]]:
    return {"x": list(x), "y": list(y)}


def _limits(centre: float, reach: float) -> tuple[int, int]:
    """Return whole numbers for the ends of a slider."""
    reach = max(2, math.ceil(reach))
    return round(centre) - reach, round(centre) + reach


def _sweep(line: Fit, settings: Settings) -> dict[str, Any]:
    # No slope is steeper than √(Syy / Sxx), so these limits always take in a level line too.
    slopes = _limits(line.slope, 1.4 * math.sqrt(line.syy / line.sxx))
    intercepts = _limits(line.intercept, 2 * math.sqrt(line.syy / line.n))
    slope, free = min(max(settings.manual_slope, slopes[0]), slopes[1]), settings.manual_intercept
    if free is not None:
        free = min(max(free, intercepts[0]), intercepts[1])
    grid = np.linspace(slopes[0], slopes[1], _CURVE_STEPS).tolist()
    through_mean = line.y_mean - slope * cast(float, line.x_mean)
    return {
        "slopes": slopes,
        "intercepts": intercepts,
        "line": {"slope": slope, "intercept": through_mean if free is None else free},
        "rss": line.rss_at(slope, free),
        "least_rss": line.rss,
        "curve": _curve(grid, map(line.rss_at, grid)),
        "free_curve": None if free is None else _curve(grid, (line.rss_at(m, free) for m in grid)),
    }


def _sampling(preset: Preset, seed: int) -> dict[str, Any]:
    sampling = sample_slopes(slope=preset.slope, noise=preset.noise, n=preset.n, seed=seed)
    edges, counts, expected = sampling.histogram()
    arrays = {"edges": edges, "counts": counts, "expected": expected, "caught": sampling.caught}
    arrays |= {"slopes": sampling.slopes, "low": sampling.low, "high": sampling.high}
    caught = sampling.caught
    return {name: values.tolist() for name, values in arrays.items()} | {
        "true_slope": sampling.true_slope,
        "texts": {
            "caught": f"{caught.sum()} of {caught.size} ({caught.mean():.1%})",
            "mean": figure(sampling.mean),
            "sd": figure(sampling.sd, 3),
            "theory_sd": figure(sampling.theory_sd, 3),
        },
    }
