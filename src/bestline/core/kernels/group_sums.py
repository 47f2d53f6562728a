"""Number the groups, add rows to their cells, and merge cells."""

import numpy as np

from bestline.core.kernels.cell_sums import (
    ROWS,
    add_row,
    offer_pivot,
    pivot_at,
    put_sums,
    row_at,
    sums_about,
    sums_at,
)
from bestline.core.kernels.compiling import FLOAT, INTEGER, INTEGERS, inner, kernel
from bestline.core.kernels.lanes import borrowed
from bestline.core.many.cells import CELL, COUNT, PIVOT_WEIGHT
from bestline.core.sums import Array

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@inner
def _slot(table: Array, label: int, shift: np.uint64) -> int:
    """Return where the table has this label and its code + 1, or else has room for them."""
    bits = np.uint64(label)
    slot = 2 * np.int64(((bits ^ (bits >> _HALF)) * _GOLDEN) >> shift)
    while (table[np.uint64(slot)] != label) & (table[np.uint64(slot + 1)] != 0):
        slot = (slot + 2) & (len(table) - 1)
    return int(slot)


@kernel(INTEGERS, INTEGER[::1], INTEGER[::1], INTEGER, INTEGER, INTEGER)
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


@kernel(FLOAT[::1], INTEGERS, *ROWS)
def add_rows(
    cells: Array, codes: Array, x: Array, y: Array, x_low: Array, y_low: Array, w: Array
) -> None:
    """Add each row that holds no NaN to the cell with its code."""
    (cells,), rows = borrowed((cells,)), borrowed((x, y, x_low, y_low, w))
    # In sorted data each row would wait for the one before, so take rows from two places in turn.
    half = (len(codes) + 1) // 2
    for turn in range(len(codes)):
        i = np.uint64((turn >> 1) + (turn & 1) * half)
        point, weight = row_at(rows, i)
        if (point[0] == point[0]) & (point[1] == point[1]):
            add_row(cells, codes[i] * CELL, point, weight, len(x_low) > 0, len(w) > 0)


@kernel(FLOAT[::1], INTEGERS, FLOAT[::1])
def add_cells(cells: Array, codes: Array, others: Array) -> None:
    cells, others = borrowed((cells, others))
    for i in range(len(codes)):
        ours, theirs = codes[i] * CELL, i * CELL
        if others[theirs + COUNT]:
            offer_pivot(cells, ours, pivot_at(others, theirs), others[theirs + PIVOT_WEIGHT])
            moved = sums_about(others, theirs, pivot_at(cells, ours))
            put_sums(cells, ours, sums_at(cells, ours) + moved)
            cells[ours + COUNT] += others[theirs + COUNT]
