"""The statistics of many lines, as columns, and how far each line can be trusted."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from bestline.sums import engine
from bestline.sums.accumulators import padded
from bestline.sums.rational import Exact, high_and_low, square_root
from bestline.sums.sums import Array

Result = TypeVar("Result")

BRIEF = ("slope", "intercept", "r_squared", "slope_se")
FULL = (*BRIEF, "intercept_se", "residual_sd", "slope_p")

# A line is CLOSE if its scatter, slope or intercept is under MARGIN times its bound on rounding,
# and so may have fewer than 13 digits. It is UNSOLVED if the kernels have no answer for it.
CLOSE, UNSOLVED = 1, 2
MARGIN = 2.0**44


class Units(NamedTuple):
    """What 1 stands for in the x, y and weights that a kernel is given."""

    x: Exact = 1
    y: Exact = 1
    w: Exact = 1


class Form(NamedTuple):
    """What kind of line is wanted. `x_scale` turns seconds into the unit that a slope is per."""

    through_origin: bool = False
    known_sigma: bool = False
    x_scale: Exact = 1
    least_points: int = 1

    def settings(self, units: Units) -> Array:
        """Return the form as the solving kernel reads it."""
        x_unit = Fraction(units.x * self.x_scale)
        flags = self.through_origin, self.known_sigma, self.least_points
        factors = *high_and_low(units.y / x_unit), *high_and_low(units.y)
        return np.array([*flags, *factors, x_unit, square_root(units.w)], float)


class Lines:
    """Kernels write whole lanes, so the arrays in `room` run a little past the last line."""

    def __init__(self, size: int, names: tuple[str, ...]) -> None:
        length = padded(size)
        self.size, self.names = size, names
        self.room = (
            np.empty(length, np.int64),
            np.zeros(length, np.int8),
            np.empty((len(names), length)),
        )
        self.counts, self.doubts, self.statistics = (array[..., :size] for array in self.room)

    def over_runs(self, job: Callable[[slice], Result], most: int, worth: int) -> list[Result]:
        """As `engine.over_slices`, with runs that share no lanes."""
        width = padded(1)

        def in_lanes(run: slice) -> Result:
            return job(slice(run.start * width, min(run.stop * width, self.size)))

        lanes = (math.ceil(count / width) for count in (self.size, most, worth))
        return engine.over_slices(in_lanes, *lanes)
