"""Run pieces of one job on the cores. Numba's own `parallel` is not safe under forks."""

import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _pool() -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(CORES - 1, thread_name_prefix="bestline")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def slices(rows: int, most: int) -> list[slice]:
    """Cut `rows` into even runs of at most `most`."""
    count = -(-rows // most)
    return [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]


def over_slices(job: Callable[[slice], Result], rows: int, most: int, worth: int) -> list[Result]:
    """Call `job` on runs of at most `most` rows, with a thread for every `worth` rows."""
    threads = max(1, min(CORES, rows // worth))
    runs = slices(rows, max(1, min(most, -(-rows // threads))))
    if threads == 1:
        return [job(run) for run in runs]
    waiting = list(enumerate(runs))[::-1]
    results: dict[int, Result] = {}

    def work() -> None:
        while True:
            try:
                index, run = waiting.pop()
            except IndexError:
                return
            results[index] = job(run)

    try:
        helpers = [_pool().submit(work) for _ in range(threads - 1)]
    except RuntimeError:  # the main thread has ended, and pools with it
        return [job(run) for run in runs]
    try:
        work()
    finally:
        waiting.clear()  # on Ctrl-C, the other threads stop after their current run
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[index] for index in range(len(runs))]
