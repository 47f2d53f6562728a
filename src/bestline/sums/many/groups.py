"""The sums of numbered groups, which merge across threads, batches and machines."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from bestline.sums.accumulators import COUNT, STRIDE, empty_accumulators, sums_in
from bestline.sums.many.lines import FULL, UNSOLVED, Form, Lines, Units
from bestline.sums.points import Points
from bestline.sums.sums import Array, Sums

_FEWEST_CODES = 1 << 10


@dataclass
class GroupSums:
    """A group's rows are in its accumulator, or in `others`, or partly in each."""

    count: int
    others: dict[int, Sums] = field(default_factory=dict)
    accumulators: Array | None = None
    units: Units = field(default_factory=Units)

    @property
    def n(self) -> int:
        in_cells = 0 if self.accumulators is None else int(self.accumulators[COUNT::STRIDE].sum())
        return in_cells + sum(sums.n for sums in self.others.values())

    def of(self, group: int) -> Sums:
        """Return a group's sums, which are exact if there are no accumulators."""
        sums = self.others.get(group, Sums())
        if self.accumulators is None:
            return sums
        return sums + sums_in(self.accumulators, group).in_units(*self.units)

    def lines(self, form: Form) -> Lines:
        """Solve the accumulators. Any group with rows elsewhere is left UNSOLVED."""
        lines = Lines(self.count, FULL)
        if self.accumulators is None:
            lines.doubts[:] = UNSOLVED
            return lines
        from bestline.sums.kernels.solving import solve_accumulators

        solve_accumulators(
            self.accumulators, self.count, (form.settings(self.units), *lines.room, 0)
        )
        lines.doubts[list(self.others)] = UNSOLVED
        return lines


def quick_sums(points: Points, codes: Array, count: int) -> GroupSums | None:
    """Sum each point with no NaN by its code, if the kernel takes such values."""
    from bestline.sums.kernels.group_sums import add_rows
    from bestline.sums.many.doubles import doubles_of

    if (doubles := doubles_of(points)) is None:
        return None
    accumulators = empty_accumulators(count)
    add_rows(accumulators, codes, doubles.rows)
    return GroupSums(count, {}, accumulators, doubles.units)


def exact_sums(points: Points, codes: Array, count: int) -> GroupSums:
    order, sums = np.argsort(codes), GroupSums(count)
    starts = np.flatnonzero(np.diff(codes[order].astype(np.int64), prepend=-1)).tolist()
    for start, stop in pairwise([*starts, len(codes)]):
        rows = order[start:stop]
        group = Points(points.x.take(rows), points.y.take(rows), points.w and points.w.take(rows))
        sums.others[int(codes[rows[0]])] = group.sums()
    return sums


def merged_sums(parts: Sequence[GroupSums], codes: Array, count: int) -> GroupSums:
    """Add up the parts. `codes` has the new code of each of their groups, part after part."""
    total, start = GroupSums(count), 0
    for part in parts:
        new, start = codes[start : start + part.count], start + part.count
        others = part.others
        if part.accumulators is not None:
            from bestline.sums.kernels.group_sums import add_accumulators

            if total.accumulators is None:
                total.accumulators, total.units = empty_accumulators(count), part.units
            if part.units == total.units:
                add_accumulators(total.accumulators, new, part.accumulators)
            else:  # such as one file of dates and another of times
                filled = {*np.flatnonzero(part.accumulators[COUNT::STRIDE]).tolist(), *others}
                others = {group: part.of(group) for group in filled}
        for group, sums in others.items():
            code = int(new[group])
            total.others[code] = total.others.get(code, Sums()) + sums
    return total


def numbered(labels: Array, compiled: bool) -> tuple[Array, Array]:
    """Give each int64 label a code in order of appearance. Also return each code's first row."""
    if not compiled:
        _, firsts, ranks = np.unique(labels, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(firsts)).astype(np.uint32)[ranks], np.sort(firsts)
    from bestline.sums.kernels.group_sums import number_labels

    labels = np.require(labels, requirements=["C", "A"])
    codes, firsts = np.empty(len(labels), np.uint32), np.empty(0, np.int64)
    row = count = 0
    while row < len(labels):
        room = min(max(_FEWEST_CODES, 4 * count), len(labels))
        firsts = np.append(firsts, np.empty(room - count, np.int64))
        row, count = number_labels(labels, codes, firsts, row, count, (2 * room - 1).bit_length())
    return codes, firsts[:count]
