"""Rows that sum up other rows. One must be marked as such, and arithmetic must prove it."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bestline.errors import Mend
from bestline.ledger import Indices
from bestline.reading.cells.faults import leave_out
from bestline.reading.cells.forms import VALUES, WORD
from bestline.reading.text.dialect import Row
from bestline.reading.text.layout import Layout
from bestline.reading.text.parts import Wanted
from bestline.reading.text.proofs import LIKELY, NO_ROWS, PROVEN, Label, Proofs, Tally, tally_of
from bestline.sums.sums import Array

_TOTAL = r"(?:sub-?)?total(?:s|e|es|t)?|totaal|\w*summe|(?:ins)?gesamt\w*|итого|всего|合计|合計|σ"
LABELS = (
    Label(rf"{_TOTAL}|sum(?:s|a|ma)?|somme|all|overall|world", ("sum", "mean")),
    Label(r"mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde", ("mean",)),
    Label(r"min(?:imum)?|lowest", ("min",)),
    Label(r"max(?:imum)?|highest", ("max",)),
    Label(r"median", ("median",)),
    Label(r"sd|st(?:an)?d(?:ard)?\.? ?dev\w*", ("sd",)),
    Label(r"count", ("n",)),
    Label(
        r"variance|slope|intercept|skew(?:ness)?|kurtosis|correlation|st(?:an)?d(?:ard)?\.? ?err\w*"
    ),
    Label(r"n|std|se|sem|cv|rsd|var|mode|range|iqr|q\d|r\^?[\d²]?", is_vague=True),
)
UNLABELLED = Label("", ("sum", "mean"), is_vague=True)  # by a gap above, or by a missing label
_ANY_LABEL = Label("|".join(label.words for label in LABELS)).pattern
_NEAR_END = 2_000  # rows of a block, in which and at whose largest values labels are first sought
_TRIED = 20  # rows of a label, before it is taken for a category


class Rows(NamedTuple):
    """A block's rows of data: x and y, each whole row, and those that have a gap above."""

    xy: Sequence[Array]
    at: Callable[[int], Row]
    search: Callable[[str, Indices | slice], Indices]
    gaps: list[int]
    is_closing: bool


class Summaries:
    """Finds the summary rows of one table, block after block."""

    def __init__(self, layout: Layout, wanted: Wanted) -> None:
        self._layout, self._xy, self._keys = layout, wanted.numbers[:2], wanted.keys
        self._recent: Sequence[Tally] = NO_ROWS  # since the last summary
        self._all: Sequence[Tally] = NO_ROWS
        self._categories: set[Label] = set()
        self._proven: set[Label] = set()
        self._top: tuple[Row, Array] | None = None  # the first row, and the first two points

    def passes(self, xy: Sequence[Array], is_closing: bool) -> bool:
        """Count in a block that needs no closer look. A sum of earlier ones would dwarf them."""
        if is_closing or self._proven:
            return not len(xy[0])
        tallies = list(map(tally_of, xy))
        pairs = zip(tallies, self._all, strict=True)
        if any(max(new.max, -new.min) > 2 * max(old.max, -old.min) for new, old in pairs):
            return False
        self._add(tallies)
        return True

    def find(self, rows: Rows) -> list[int]:
        """Return the summary rows, or stop at rows that have two readings."""

        def cells(k: int) -> list[str]:
            return [rows.at(k).cell(i) for i in self._xy]

        proofs = Proofs(rows.xy, cells, rows.gaps, [self._recent, self._all])
        marked = self._marked(rows)
        many = _TRIED if self._top else min(_TRIED, len(rows.xy[0]) - 1)  # or on every row
        for label in [label for label in marked if len(marked[label]) > many]:
            tried = proofs.of({k: each for each in marked for k in marked[each][:_TRIED]})
            is_summary = 2 * sum(tried[k] == PROVEN for k in marked[label][:_TRIED]) >= _TRIED
            if not (is_summary or label in self._proven):
                self._categories.add(label)
                del marked[label]
        marks = {
            k: label
            for label in marked
            for k in marked[label]
            if self._is_mark(label, rows.at(k), marked[label])
        }
        found, doubtful = self._judged(marks, proofs.of(marks) if marks else {}, rows)
        _ask([rows.at(k) for k in doubtful if not np.isnan([c[k] for c in rows.xy]).any()])

        if found:
            self._add([tally_of(np.delete(column[: found[-1] + 1], found)) for column in rows.xy])
            self._recent = NO_ROWS
        self._add([tally_of(column[found[-1] + 1 if found else 0 :]) for column in rows.xy])
        if not self._top and 0 not in found:
            self._top = rows.at(0), np.array([column[:2] for column in rows.xy])
        last = len(rows.xy[0]) - 1
        if rows.is_closing and self._top and last not in found:
            _ask([self._top[0]] * (self._sums_the_rest(self._top[1]) > 0))
            if columns := self._sums_the_rest(np.array([column[:-3:-1] for column in rows.xy])):
                _ask([rows.at(last)] * (columns < 2 or WORD not in self._layout.kinds))
                found.append(last)
        return found

    def _marked(self, rows: Rows) -> dict[Label, list[int]]:
        """Return the rows that may bear each label."""
        dialect, sample, unlabelled = self._layout.dialect, self._layout.sample, {*rows.gaps} - {0}
        others = [i for i in range(len(self._layout.kinds)) if i not in self._xy]
        filled = [i for i in others if 2 * sum(bool(row.cell(i)) for row in sample) > len(sample)]
        size = len(rows.xy[0])
        sought = np.r_[: min(_NEAR_END, size), max(size - _NEAR_END, _NEAR_END) : size]
        sought = np.append(sought, [np.fmax(abs(column), 0).argmax() for column in rows.xy])
        if filled and dialect.separator != " " and not dialect.rewrites:
            stop = dialect.escaped
            no_label = rf'^(?:[^{stop}]*{stop}){{{filled[0]}}}[ "]*(?:{stop}|\r?$)'
            unlabelled.update(rows.search(no_label, sought).tolist())
        is_rare = 3 * len(unlabelled) <= max(len(sought), 9)
        marked = {UNLABELLED: sorted(unlabelled) if is_rare else []}
        if self._proven or len(rows.search(_ANY_LABEL, sought)):
            hits = rows.search(_ANY_LABEL, slice(None))
            marked |= {each: rows.search(each.pattern, hits).tolist() for each in LABELS[::-1]}
        return {label: at for label, at in marked.items() if label not in self._categories}

    def _is_mark(self, label: Label, row: Row, alike: list[int]) -> bool:
        """Tell a label from a remark, a group's name, or the name of a calculation at the side."""
        for i, cell in enumerate(row.cells if label.words else ()):
            if row.kind(i) != WORD or not label.is_in(cell):
                continue
            is_just = re.fullmatch(
                rf"(?i)\W*(?:grand |class |weighted )?(?:{label.words})\W*", cell
            )
            is_named = any(self._layout.heading.names[i + 1 : i + 2])
            is_aside = not is_just or (row.kind(i + 1) in VALUES and not is_named)
            is_remark = (i > max(self._xy) and is_aside) or (label.is_vague and not is_just)
            if not (is_remark or (i in self._keys and is_just and len(alike) > 1)):
                return True
        return not label.words

    def _judged(
        self, marks: dict[int, Label], verdicts: dict[int, int], rows: Rows
    ) -> tuple[list[int], list[int]]:
        """Return the summary rows and the doubtful ones. A label means one thing in a table."""
        closing = size = len(rows.xy[0])
        while rows.is_closing and closing - 1 in marks:
            closing -= 1
        found, doubtful = {k for k in marks if verdicts[k] == PROVEN}, []
        for k in sorted(marks):  # what follows a summary needs no proof, if it could have none
            if k - 1 in found and (k >= closing or not marks[k].statistics):
                found.add(k)
        for label in set(marks.values()):
            alike = [k for k in marks if marks[k] == label]
            left = [k for k in alike if k not in found]
            if label.is_vague:
                continue
            if label in self._proven or 2 * len(left) <= len(alike):
                self._proven.add(label)
                found.update(k for k in left if verdicts[k] == LIKELY)
                doubtful += [k for k in left if k not in found]
            elif all(verdicts[k] or k >= closing for k in left):
                doubtful += left
            elif len(alike) > 1:
                self._categories.add(label)
                found.difference_update(k for k in alike if k < closing)
        if rows.is_closing and found and max(found) - min(found) < len(found):
            below = range(max(found) + 1, size)  # a few rows under the table's only summary
            doubtful += below if len(below) < min(found) > 2 else []
        return sorted(found), sorted(set(doubtful))

    def _sums_the_rest(self, points: Array) -> int:
        """Count the columns in which the first of two points is, beyond chance, the others' sum."""
        if (n := min(tally.n for tally in self._all)) < 5 or points.shape[1] < 2:
            return 0
        (x, next_x), (y, next_y) = points.tolist()
        sums = [
            v for v, t in zip((x, y), self._all, strict=True) if v and math.isclose(2 * v, t.sum)
        ]
        if len(sums) == 1:
            return len(f"{abs(sums[0]):g}".replace(".", "").strip("0")) > 2
        # Where y is proportional to x, as in standards of 1, 2, 3 and 6, data adds up too.
        return (
            0
            if math.isclose(x * next_y, y * next_x, rel_tol=0.05 if n < 9 else 1e-9)
            else len(sums)
        )

    def _add(self, tallies: Sequence[Tally]) -> None:
        tallies = [tally._replace(values=None) for tally in tallies]
        self._recent = list(map(Tally.plus, self._recent, tallies))
        self._all = list(map(Tally.plus, self._all, tallies))


def _ask(rows: list[Row]) -> None:
    if rows:
        as_summary = leave_out((row.line for row in rows), "if it is a summary")
        as_data = Mend("keep_all", True, "if it is data")
        raise rows[0].error("could be a summary of other rows, or data", as_summary, as_data)
