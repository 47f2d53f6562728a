"""Count or list the out-of-order pairs of a permutation, in n log n time and linear memory."""

from collections.abc import Iterator

import numpy as np

from bestline.sums.sums import Array

_SHORT = 32  # within runs this short, comparing every pair beats sorting
_IS_EARLIER = np.triu(np.ones((_SHORT, _SHORT), bool), 1)[:, :, None]


def _padded(values: Array, multiple: int) -> Array:
    """Append larger values, in order, which adds no inversion."""
    more = np.arange(len(values), len(values) + -len(values) % multiple, dtype=values.dtype)
    return np.concatenate([values, more])


def _short_runs(permutation: Array) -> tuple[Array, Array]:
    """Return runs as columns, and whether each [earlier, later, run] is out of order."""
    narrow = permutation.astype(np.int32 if len(permutation) < 2**29 else np.int64)
    runs = np.ascontiguousarray(_padded(narrow, _SHORT).reshape(-1, _SHORT).T)
    inverted = runs[:, None] > runs
    inverted &= _IS_EARLIER
    return runs, inverted


def _merges(short_runs: Array) -> Iterator[tuple[int, Array, Array]]:
    """Merge-sort bottom up, yielding each run length, the runs, and where the right runs land."""
    runs, width = np.sort(short_runs.T).ravel(), _SHORT
    while width < len(runs):
        runs = _padded(runs, 2 * width)
        tagged: Array = (runs << 1).reshape(-1, 2 * width)
        tagged[:, width:] += 1  # the last bit says which run a value came from
        tagged.sort()
        tagged = tagged.ravel()
        yield width, runs, (tagged & 1).astype(bool).nonzero()[0]
        runs, width = tagged >> 1, 2 * width


def count_inversions(permutation: Array) -> int:
    runs, inverted = _short_runs(permutation)
    count = int(np.count_nonzero(inverted))
    for width, _, landed in _merges(runs):
        # Each value of a right run moves left by the number of larger values that it passes.
        started = len(landed) * (2 * len(landed) + width - 1) // 2
        count += started - int(landed.sum())
    return count


def pick_inversions(permutation: Array, picks: Array) -> tuple[Array, Array]:
    """Number the inverted pairs from 0, and return the two values of each of the sorted picks."""
    runs, inverted = _short_runs(permutation)
    found = inverted.ravel().nonzero()[0]
    before, done = len(found), picks.searchsorted(len(found))
    earlier, later, run = np.unravel_index(found[picks[:done]], inverted.shape)
    larger, smaller = [runs[earlier, run]], [runs[later, run]]
    for width, merging, landed in _merges(runs):
        rank = np.arange(len(landed))
        started = rank + (rank & -width) + width
        ends = (started - landed).cumsum()
        here = picks[done : picks.searchsorted(before + ends[-1])] - before
        owner = ends.searchsorted(here, side="right")
        # The values passed are the last ones of the left run, which ends where the right begins.
        larger.append(merging[(started[owner] & -width) - (ends[owner] - here)])
        smaller.append(merging[started[owner]])
        before, done = before + int(ends[-1]), done + len(here)
    return np.concatenate(larger), np.concatenate(smaller)
