"""The picture of a line: points, bands, the equation, and residuals."""

import io
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure

from bestline.errors import DataError
from bestline.show.equation import Equation
from bestline.show.picture import Picture
from bestline.sums.sums import Array

# Okabe and Ito's colours, which people with colour blindness can tell apart.
_POINTS, _LINE, _RULES = "#0072b2", "#d55e00", "#666666"
_DENSITY = LinearSegmentedColormap.from_list("density", ["#6baed6", _POINTS, "#06264d"])
_DENSITY_FROM = 20_000
_ERROR_BARS_UP_TO = 2_000
_CELLS = 240
_PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # a name may hold $ or \
FIGURE: dict[str, Any] = {"figsize": (7.5, 6), "layout": "constrained"}


def drawn(picture: Picture, ax: Axes | None) -> Axes:
    if ax is not None:
        return draw_line(picture, ax)
    import matplotlib.pyplot as plt

    return draw_figure(picture, plt.figure(**FIGURE))


def draw_figure(picture: Picture, figure: Figure) -> Axes:
    """Fill a figure with the line above and its residuals below, and return the upper axes."""
    upper, lower = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    draw_line(picture, upper)
    upper.set_xlabel("")
    _draw_points(
        lower, picture.x + _shift(picture.equation), picture.residuals, None, picture.y_sigma
    )
    lower.axhline(0, color=_LINE, linewidth=1.2)
    _label(lower, picture.equation, "residual")
    figure.align_ylabels()
    return upper  # type: ignore[no-any-return]


def draw_line(picture: Picture, ax: Axes) -> Axes:
    x = picture.line_x + _shift(picture.equation)
    _draw_points(
        ax, picture.x + _shift(picture.equation), picture.y, picture.x_sigma, picture.y_sigma
    )
    ax.plot(x, picture.line_y, color=_LINE, linewidth=1.8, zorder=3, label="fitted line")
    for band, filled in zip(picture.bands, (True, False), strict=False):
        if filled:
            ax.fill_between(x, band.low, band.high, color=_LINE, alpha=0.18, lw=0, label=band.label)
        else:
            ax.plot(x, band.low, "--", color=_RULES, linewidth=1, label=band.label)
            ax.plot(x, band.high, "--", color=_RULES, linewidth=1)
    title = f"{picture.equation.text()}\n{picture.subtitle}"
    ax.set_title(title, fontsize=11 if len(title) < 100 else 9, **_PLAIN_TEXT)
    corner: Any = "upper left" if picture.equation.slope >= 0 else "upper right"
    ax.legend(loc=corner, fontsize=9, framealpha=0.85, edgecolor="none")
    _label(ax, picture.equation, picture.equation.y_name)
    return ax


def _shift(equation: Equation) -> float:
    """Matplotlib's dates count from an epoch that its users can move."""
    return float(dates.date2num(np.datetime64(0, "D"))) if equation.axis.kind == "date" else 0.0


def _draw_points(
    ax: Axes, x: Array, y: Array, x_sigma: Array | None, y_sigma: Array | None
) -> None:
    if len(x) >= _DENSITY_FROM and np.ptp(x) > 0:
        _draw_density(ax, x, y)
        return
    if y_sigma is not None and len(x) <= _ERROR_BARS_UP_TO:
        ax.errorbar(x, y, y_sigma, x_sigma, fmt="none", ecolor=_POINTS, elinewidth=0.9, alpha=0.6)
    few = len(x) < 300
    size, alpha = (28, 0.85) if few else (7, 0.45)
    ax.scatter(x, y, size, _POINTS, alpha=alpha, linewidths=0, zorder=2, rasterized=len(x) > 3_000)


def _draw_density(ax: Axes, x: Array, y: Array) -> None:
    """Shade a grid by how many points each cell holds. A point alone in its cell is drawn."""
    cells: Any = 0
    extent: Any = ()
    for values in (y, x):
        low, high = values.min(), values.max()
        low, high = (low, high) if low < high else (low - 1, high + 1)
        cell = ((values - low) * (_CELLS / (high - low))).astype(np.intp)
        cells, extent = cells * _CELLS + np.minimum(cell, _CELLS - 1), (low, high, *extent)
    counts = np.bincount(cells, minlength=_CELLS**2)
    lone = counts[cells] == 1
    ax.scatter(x[lone], y[lone], 5, _POINTS, alpha=0.6, linewidths=0, zorder=0, rasterized=True)
    image = ax.imshow(
        np.ma.masked_less(counts, 2).reshape(_CELLS, _CELLS),
        cmap=_DENSITY,
        norm=LogNorm(1, max(2, int(counts.max()))),
        extent=extent,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    ax.autoscale()


def _label(ax: Axes, equation: Equation, y_label: str) -> None:
    ax.set_xlabel(equation.x_label(), **_PLAIN_TEXT)
    ax.set_ylabel(y_label, **_PLAIN_TEXT)
    if equation.axis.kind == "date":
        locator: Any = dates.AutoDateLocator(maxticks=9)
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.2)


def rendered(picture: Picture, kind: str) -> bytes:
    """Return the whole figure as a PNG, SVG or PDF file. Pyplot is left alone."""
    if kind not in ("png", "svg", "pdf"):
        raise DataError(f"kind is {kind!r}; choose png, svg or pdf")
    figure, file = Figure(**FIGURE), io.BytesIO()
    draw_figure(picture, figure)
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format=kind, dpi=130)
    return file.getvalue()
