"""Count or list the out-of-order pairs of a permutation, in n log n time and linear memory."""

from collections.abc import Iterator

import numpy as np

from bestline.core.sums import Array


def _merges(permutation: Array) -> Iterator[tuple[int, Array, Array]]:
    """Merge-sort bottom up, yielding each run length, the runs, and where the right runs land."""
    size = 1 << max(1, (len(permutation) - 1).bit_length())
    runs: Array = np.arange(size, dtype=np.int32 if size < 2**30 else np.int64)
    runs[: len(permutation)] = permutation
    width = 1
    while width < size:
        tagged: Array = (runs << 1).reshape(-1, 2 * width)
        tagged[:, width:] += 1  # the last bit says which run a value came from
        tagged.sort(axis=1)
        tagged = tagged.ravel()
        yield width, runs, np.flatnonzero((tagged & 1).astype(bool))
        runs, width = tagged >> 1, 2 * width


def _moved(width: int, landed: Array) -> tuple[Array, Array]:
    """Return where each right-run value started, and how many larger values it passed."""
    rank = np.arange(len(landed))
    started = rank + (rank & -width) + width
    return started, started - landed


def count_inversions(permutation: Array) -> int:
    return sum(int(_moved(width, landed)[1].sum()) for width, _, landed in _merges(permutation))


def pick_inversions(permutation: Array, picks: Array) -> tuple[Array, Array]:
    """Number the inverted pairs from 0, and return the two values of each picked one.

    `picks` must be sorted.
    """
    larger, smaller, before = [], [], 0
    for width, runs, landed in _merges(permutation):
        started, passed = _moved(width, landed)
        ends = np.cumsum(passed) + before
        here = picks[slice(*np.searchsorted(picks, [before, ends[-1]]))]
        owner = np.searchsorted(ends, here, side="right")
        # The values passed are the last ones of the left run, which ends where the right begins.
        larger.append(runs[(started[owner] & -width) - (ends[owner] - here)])
        smaller.append(runs[started[owner]])
        before = int(ends[-1])
    return np.concatenate(larger), np.concatenate(smaller)
