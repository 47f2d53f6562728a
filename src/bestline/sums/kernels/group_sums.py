"""Number the groups, add rows to their accumulators, and merge accumulators."""

from typing import Any

import numpy as np
from numba.core import types

from bestline.sums.accumulators import COUNT, PIVOT_WEIGHT, STRIDE, WIDTH
from bestline.sums.kernels.accumulating import (
    ROWS,
    TIDY_EVERY,
    RowArrays,
    offer_pivot,
    pivot_at,
    put_sums,
    row_at,
    sums_about,
    sums_at,
    terms,
)
from bestline.sums.kernels.compiling import FLOAT, INTEGER, INTEGERS, inner, kernel
from bestline.sums.kernels.double_double import plus, tidied
from bestline.sums.kernels.memory import borrowed, prefetch
from bestline.sums.sums import Array

_CODES = types.uint32[::1]
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
# A table of more items than this outgrows the cache, so rows ask for their part of it in advance.
_IN_CACHE, _AHEAD = 1 << 16, 24


@inner
def _home(label: int, shift: np.uint64) -> Any:
    bits = np.uint64(label)
    return 2 * np.int64(((bits ^ (bits >> _HALF)) * _GOLDEN) >> shift)


@inner
def _slot(table: Array, label: int, shift: np.uint64) -> int:
    """Return where the table has this label and its code + 1, or else has room for them."""
    slot = _home(label, shift)
    while (table[np.uint64(slot)] != label) & (table[np.uint64(slot + 1)] != 0):
        slot = (slot + 2) & (len(table) - 1)
    return int(slot)


@kernel(INTEGERS, _CODES, INTEGER[::1], INTEGER, INTEGER, INTEGER)
def number_labels(
    labels: Array, codes: Array, firsts: Array, row: int, count: int, bits: int
) -> tuple[int, int]:
    """Go on from `row`, giving each label a code in order of appearance, until `firsts` is full.

    `firsts` has the first row of each of `count` codes. Return the row reached and the new count.
    """
    table, shift = np.zeros(2 << bits, np.int64), np.uint64(64 - bits)
    for code in range(count):
        slot = _slot(table, labels[firsts[code]], shift)
        table[slot], table[slot + 1] = labels[firsts[code]], code + 1
    for i in range(row, len(labels)):
        if len(table) > _IN_CACHE and i + _AHEAD < len(labels):
            prefetch(table, _home(labels[i + _AHEAD], shift))
        label = labels[np.uint64(i)]
        slot = _slot(table, label, shift)
        if not table[np.uint64(slot + 1)]:
            if count == len(firsts):
                return i, count
            firsts[count] = i
            count += 1
            table[slot], table[slot + 1] = label, count
        codes[np.uint64(i)] = table[np.uint64(slot + 1)] - 1
    return len(labels), count


@kernel(FLOAT[::1], _CODES, ROWS)
def add_rows(accumulators: Array, codes: Array, rows: RowArrays) -> None:
    """Add each row that holds no NaN to the accumulator with its code."""
    (accumulators,), rows = borrowed((accumulators,)), borrowed(rows)
    is_far = len(accumulators) > _IN_CACHE
    for i in range(len(codes)):
        if is_far and i + _AHEAD < len(codes):
            for part in range(0, STRIDE, WIDTH):
                prefetch(accumulators, codes[i + _AHEAD] * STRIDE + part)
        (point, weight), at = row_at(rows, i), codes[i] * STRIDE
        if (point[0] == point[0]) & (point[1] == point[1]):
            offer_pivot(accumulators, at, point, weight)
            added = terms(rows, point, weight, pivot_at(accumulators, at))
            sums, count = plus(sums_at(accumulators, at), added), accumulators[at + COUNT] + 1
            put_sums(accumulators, at, sums if int(count) & (TIDY_EVERY - 1) else tidied(sums))
            accumulators[at + COUNT] = count


@kernel(FLOAT[::1], _CODES, FLOAT[::1])
def add_accumulators(accumulators: Array, codes: Array, others: Array) -> None:
    accumulators, others = borrowed((accumulators, others))
    for i in range(len(codes)):
        ours, theirs = codes[i] * STRIDE, i * STRIDE
        if others[theirs + COUNT]:
            offer_pivot(accumulators, ours, pivot_at(others, theirs), others[theirs + PIVOT_WEIGHT])
            moved = sums_about(others, theirs, pivot_at(accumulators, ours))
            put_sums(accumulators, ours, sums_at(accumulators, ours) + moved)
            accumulators[ours + COUNT] += others[theirs + COUNT]
