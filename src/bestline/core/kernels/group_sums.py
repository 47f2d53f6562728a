"""Number the groups, add rows to their cells, and merge cells."""

from typing import Any

import numpy as np
from numba.core import types

from bestline.core.kernels.cell_sums import (
    ROWS,
    TIDY_EVERY,
    Rows,
    offer_pivot,
    pivot_at,
    put_sums,
    row_at,
    sums_about,
    sums_at,
    terms,
)
from bestline.core.kernels.compiling import FLOAT, INTEGER, INTEGERS, inner, kernel
from bestline.core.kernels.double_double import plus, tidied
from bestline.core.kernels.memory import borrowed, prefetch
from bestline.core.many.cells import CELL, COUNT, PIVOT_WEIGHT, WIDTH
from bestline.core.sums import Array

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
def add_rows(cells: Array, codes: Array, rows: Rows) -> None:
    """Add each row that holds no NaN to the cell with its code."""
    (cells,), rows = borrowed((cells,)), borrowed(rows)
    is_far = len(cells) > _IN_CACHE
    for i in range(len(codes)):
        if is_far and i + _AHEAD < len(codes):
            for part in range(0, CELL, WIDTH):
                prefetch(cells, codes[i + _AHEAD] * CELL + part)
        (point, weight), at = row_at(rows, i), codes[i] * CELL
        if (point[0] == point[0]) & (point[1] == point[1]):
            offer_pivot(cells, at, point, weight)
            added = terms(rows, point, weight, pivot_at(cells, at))
            sums, count = plus(sums_at(cells, at), added), cells[at + COUNT] + 1
            put_sums(cells, at, sums if int(count) & (TIDY_EVERY - 1) else tidied(sums))
            cells[at + COUNT] = count


@kernel(FLOAT[::1], _CODES, FLOAT[::1])
def add_cells(cells: Array, codes: Array, others: Array) -> None:
    cells, others = borrowed((cells, others))
    for i in range(len(codes)):
        ours, theirs = codes[i] * CELL, i * CELL
        if others[theirs + COUNT]:
            offer_pivot(cells, ours, pivot_at(others, theirs), others[theirs + PIVOT_WEIGHT])
            moved = sums_about(others, theirs, pivot_at(cells, ours))
            put_sums(cells, ours, sums_at(cells, ours) + moved)
            cells[ours + COUNT] += others[theirs + COUNT]
