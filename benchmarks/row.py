"""Time one job in a process of its own, since a warm process hides costs."""

import json
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cloudpickle
import numpy as np

from benchmarks.harness import best_times, peak_bytes


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value):
        if type(value) is np.ndarray and value.ndim == 1 and value.strides[0] > value.itemsize:
            return _strided, (value.copy(), value.strides[0] // value.itemsize)
        if type(value).__module__.startswith("polars") and hasattr(value, "get_columns"):
            return _frame, (pickle.dumps(value), value.n_chunks())
        return super().reducer_override(value)


def _frame(pickled, chunks):
    """Pickling would cut a Polars frame into chunks, and so make it another job."""
    frame = pickle.loads(pickled)
    return frame.rechunk() if chunks == 1 else frame


def _strided(values, step):
    """Pickling would pack the values, and so make the job easier."""
    return np.repeat(values, step)[::step]


def save(job, path):
    with path.open("wb") as file:
        _Pickler(file).dump(job)


def measured(job):
    """Return our best time and each peer's, and our peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        save(job, path := Path(folder, "job"))
        command = [sys.executable, "-m", "benchmarks.row", path]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def _measure(path):
    with path.open("rb") as file:
        job = pickle.load(file)
    if job.without_numba:
        sys.modules["numba"] = None
    started = time.perf_counter()
    while time.perf_counter() - started < job.running_for:
        job.ours()
    print(json.dumps([best_times([job.ours, *job.peers.values()]), peak_bytes(job.ours)]))


if __name__ == "__main__":
    _measure(Path(sys.argv[1]))
