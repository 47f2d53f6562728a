"""Mid-sized fits, once and in a loop."""

import sys
from functools import partial

import numpy as np
import polars as pl

from benchmarks.arrays import polars_sums
from benchmarks.features import fitted
from benchmarks.harness import Job, run_command, sample

BOOTSTRAP = """
import numpy as np, {library}
random = np.random.default_rng(0)
x, y = random.normal(size=(2, 10_000))
for rows in (random.integers(0, len(x), len(x)) for _ in range(10_000)):
    {slope}
"""
OURS = BOOTSTRAP.format(library="bestline", slope="bestline.fit(x[rows], y[rows]).slope")
POLARS = BOOTSTRAP.format(
    library="polars as pl",
    slope="pl.DataFrame({'x': x[rows], 'y': y[rows]}).select(pl.cov('x', 'y') / pl.var('x'))",
)


def jobs():
    for n in (5_000, 19_000):
        (x, y), w = sample(n), np.random.default_rng(1).uniform(0.5, 2, n)
        polars = {"Polars": polars_sums(pl.DataFrame({"x": x, "y": y}))}
        polyfit = {"`numpy.polyfit`": partial(polyfit_with_errors, x, y, w)}
        plain, weighted, name = fitted(x, y), fitted(x, y, weights=w), f"{n:,} points"
        yield Job(f"{name}, after 2 s of a loop", plain, polars, 1.5, running_for=2)
        yield Job(f"{name}, weights, after 2 s of a loop", weighted, polyfit, 2, running_for=2)
        yield Job(f"{name}, no Numba", plain, polars, without_numba=True)
        yield Job(f"{name}, weights, no Numba", weighted, polyfit, 0.5, without_numba=True)
    ours, polars = (partial(run_command, sys.executable, "-c", code) for code in (OURS, POLARS))
    yield Job("A whole script: 10,000 resamples of 10,000 points", ours, {"Polars": polars})


def polyfit_with_errors(x, y, w):
    return np.polyfit(x, y, 1, w=np.sqrt(w), cov=True)
