"""Time bestline beside its peers, taking turns in a row's process so that both meet the same noise.

Each module here has a `jobs()` that yields `Job`s, making their data only as they are reached.
"""

import gc
import math
import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

BESTLINE = (sys.executable, "-m", "bestline")
_SAMPLE_SECONDS = 0.02
_REST_SECONDS = 0.01
_BUDGET_SECONDS = 1.0


@dataclass
class Job:
    """The same work by us and by each peer. `reach` is the speed ratio that is promised."""

    name: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]
    reach: float | None = None
    running_for: float = 0  # seconds of our calls before any is timed
    without_numba: bool = False


@dataclass
class Figure:
    """A measurement with no peer, such as a time limit or the growth of memory."""

    name: str
    value: str
    met: bool | None = None


@dataclass
class Finished:
    """What `run_command` returns, so that a job's peak memory is its process's."""

    seconds: float
    peak_bytes: int
    output: str


# A child inherits its parent's peak memory, so a small process in between starts the real one.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run_command(*arguments, stdin=None):
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(os.fspath, arguments)]
    done = subprocess.run(launch, stdin=stdin, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, _, last = done.stdout.rstrip().rpartition("\n")
    seconds, peak = last.split()
    return Finished(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024), output)


def seconds_of(work, calls=1):
    started = time.perf_counter()
    for _ in range(calls):
        result = work()
    if isinstance(result, Finished):
        return result.seconds
    return (time.perf_counter() - started) / calls


def seconds_after_a_rest(work, calls):
    """A linear algebra library's threads spin for a while after a call, and would hold a core."""
    busy = math.inf
    while busy > _REST_SECONDS / 2:
        before = time.process_time()
        time.sleep(_REST_SECONDS)
        busy = time.process_time() - before
    return seconds_of(work, calls)


def best_times(works):
    """Return each work's best time, after a first call that compiles and fills caches."""
    firsts = [seconds_of(work) for work in works]
    firsts = [first if first > 5 else seconds_of(w) for first, w in zip(firsts, works, strict=True)]
    calls = [math.ceil(_SAMPLE_SECONDS / first) for first in firsts]
    rounds = int(min(9, max(2, _BUDGET_SECONDS * len(works) / sum(firsts))))
    best = firsts
    for _ in range(rounds):
        gc.collect()
        best = [
            min(b, seconds_after_a_rest(w, c)) for b, w, c in zip(best, works, calls, strict=True)
        ]
    return best


def peak_bytes(work):
    """Return a command's peak resident memory, or a call's peak of Python and NumPy memory."""
    tracemalloc.start()
    result = work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result.peak_bytes if isinstance(result, Finished) else peak


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}".replace("1e+03", "1000")


def megabytes(count):
    return f"{count / 1e6:.0f} MB" if count >= 1e6 else "< 1 MB"


def sample(n, noise=1.0, seed=0):
    """Return x uniform on (0, 10), and y = 2x + 1 with normal noise."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, n)
    return x, 2 * x + 1 + noise * random.normal(size=n)


def in_chunks(frame):
    """Return a Polars frame in pieces, as it comes from a file."""
    import polars as pl

    return pl.concat(frame.iter_slices(1 << 18), rechunk=False)


def made_once(make):
    """Make the work at the first call, which is not timed, and so in the process that times it."""
    made = []

    def work():
        made[:] = made or [make()]
        return made[0]()

    return work


def four_statistics(fit):
    """Read what every peer also has to compute, since a `Fit` works them out only when asked."""
    return fit.slope, fit.intercept, fit.r_squared, fit.slope_se
