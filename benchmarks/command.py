"""The whole command, start-up included."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.harness import BESTLINE, Figure, Job, best_times, duration, run_command, sample

SCRIPT = """
import sys, pandas, scipy.stats
table = pandas.read_csv(sys.argv[1])
print(scipy.stats.linregress(table["x"], table["y"]))
"""


def jobs():
    (seconds,) = best_times([partial(run_command, *BESTLINE, "--help")])
    yield Figure("`bestline --help`", duration(seconds))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.csv")
        for n, reach in ((200, 3.5), (50_000, 2), (1_000_000, None), (10_000_000, 1.5)):
            pl.DataFrame(dict(zip("xy", sample(n), strict=True))).write_csv(path, float_precision=6)
            peers = {"pandas and SciPy": partial(run_command, sys.executable, "-c", SCRIPT, path)}
            yield Job(
                f"`bestline fit`, {n:,} rows",
                partial(run_command, *BESTLINE, "fit", path),
                peers,
                reach,
            )
