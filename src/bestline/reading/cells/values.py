"""Turn the chosen columns' cells into numbers and dates, block after block."""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from bestline.column import Column
from bestline.errors import DataError, Mend
from bestline.ledger import NOTHING_LEFT_OUT, POSITIONS, Indices, Ledger, Places, Reason, entry_for
from bestline.reading.cells import forms
from bestline.reading.cells.date_column import DateColumn
from bestline.reading.cells.dates import compact_format, match_format
from bestline.reading.cells.decimal_mark import decimal_mark, shown_mark
from bestline.reading.cells.faults import Faults
from bestline.reading.cells.forms import ABSENT, DATE, EMPTY, MEASURE, NUMBER, VALUES, WORD, form_of
from bestline.reading.cells.shapes import Cells, Group, cells_of, floats_of, without
from bestline.reading.names import quoted
from bestline.reading.options import NO_DATES, ReadOptions
from bestline.reading.records import ColumnInfo
from bestline.sums import engine
from bestline.sums.sums import Array

if TYPE_CHECKING:
    import polars as pl

SAMPLE_ROWS = 50  # enough to know a table by, and more than any list of settings has
_NO_CELLS = Cells(np.empty(0))
_MARK_NAMES = {".": "point", ",": "comma"}


def kind_of(cell: str, options: ReadOptions) -> str:
    """Return the letter for a stripped cell's kind."""
    is_missing = cell and cell in options.missing_values
    return forms.MISSING if is_missing else kind_of_shape(forms.shape_of(cell), options)


def kind_of_shape(shape: str, options: ReadOptions) -> str:
    kind = form_of(shape).kind
    is_dated = options.date_format and kind not in NUMBER + ABSENT
    return DATE if is_dated and match_format(shape, options.date_format) else kind


def usual_kind(kinds: str, cells: Sequence[str]) -> str:
    """Return a column's kind from those of its cells. Bad cells do not hide a column of values."""
    counts = {kind: kinds.count(kind) for kind in VALUES}
    if forms.TYPO in kinds:  # such as "2,": a number, with the wrong separator
        counts[NUMBER] += sum(bool(re.fullmatch(r"[-\d.]+[,;:]", cell)) for cell in cells)
    if 2 * sum(counts.values()) <= kinds.count(WORD):
        return WORD if kinds.strip(ABSENT) else EMPTY
    kind = max(counts, key=counts.__getitem__)
    if kind == MEASURE:  # unless they are labels, such as 9a and 9b
        units = {form_of(forms.shape_of(cell)).unit for cell in cells} - {""}
        return (
            kind
            if all(re.fullmatch(forms.UNIT, unit) for unit in units) or len(units) == 1
            else WORD
        )
    return kind


def column_infos(
    names: Sequence[str], samples: Sequence[Sequence[str]], options: ReadOptions
) -> list[ColumnInfo]:
    """Describe columns by their first cells. The errors in 3.0 ± 0.1 get a column at the end."""
    columns = []
    for position, (name, cells) in enumerate(zip(names, samples, strict=True), 1):
        kinds = "".join([kind_of(cell, options) for cell in cells])
        kind = usual_kind(kinds, cells)
        wanted = VALUES if kind in VALUES else WORD + forms.TYPO
        sample = tuple(cell for cell, each in zip(cells, kinds, strict=True) if each in wanted)
        is_compact = options.date_format is None and compact_format(sample)
        is_dated = kind == DATE or bool(is_compact)
        columns.append(ColumnInfo(name, position, kind in VALUES, is_dated, sample=sample))
    for column in [c for c in columns if c.usable and re.search(r"±|\+/?-", "".join(c.sample))]:
        name, position = column.name and f"{column.name} error", len(columns) + 1
        columns.append(column._replace(name=name, position=position, errors_of=column.position))
    return columns


class Values:
    """Reads x, y and any further numbers, and remembers what their cells have settled.

    `others` are cells of the table's other columns. If `is_strict`, as where there is no ledger
    to name them in, marks and units are refused.
    """

    def __init__(
        self,
        columns: Sequence[ColumnInfo],
        options: ReadOptions,
        separator: str = "",
        others: Sequence[str] = (),
        is_lenient: bool = False,
        is_strict: bool = False,
    ) -> None:
        self._columns, self._options, self._is_strict = columns, options, is_strict
        self._separator, self._others, x = separator, others, columns[0]
        self.dates: DateColumn | None = None
        if options.date_format != NO_DATES and (options.date_format or x.holds_dates):
            format = options.date_format or compact_format(x.sample)
            self.dates = DateColumn(format, options.century, is_lenient)
        samples = [column.sample for column in columns[bool(self.dates) :]]
        self.mark = options.decimal or shown_mark(cell for sample in samples for cell in sample)
        if not self.mark and separator == ",":  # saves a slow first block in the commonest file
            self.mark = decimal_mark(samples, others, separator)
        self.missing = numbers_in(options.missing_values)
        self._units: dict[int, str] = {}
        self._has_thousands, self._own_units = False, [_symbol(c) or c.unit for c in columns]

    @property
    def units(self) -> list[str]:
        return [self._units.get(k) or unit for k, unit in enumerate(self._own_units)]

    @property
    def settled(self) -> ReadOptions:
        options = self._options._replace(decimal=self.mark)
        if not self.dates:
            return options
        return options._replace(date_format=self.dates.format, century=self.dates.century)

    def describe(self) -> list[str]:
        said = ["decimal comma"] * (self.mark == ",")
        if self._has_thousands:
            said.append(f"{'points' if self.mark == ',' else 'commas'} between thousands")
        if self.dates and self.dates.format and not re.match("%Y-%m|-?%L", self.dates.format):
            said.append(f"dates as {quoted(self.dates.format.replace('%q', 'n'))}")
        return said

    def first_look(self, x: Cells, used: Array) -> Array:
        """Return x as far as it can be read, without settling or refusing anything."""
        return floats_of(copy.deepcopy(self).read([x], Places(), used, is_quiet=True)[0][0])

    def read(
        self, cells: Sequence[Cells | Column], places: Places, used: Array, is_quiet: bool = False
    ) -> tuple[list[Column], Ledger]:
        """Return a block's columns, and the ledger of what was set aside in the `used` rows."""
        read, ledger = [], NOTHING_LEFT_OUT
        columns = [
            Faults(
                info.name,
                without(each, self._options.missing_values)
                if isinstance(each, Cells)
                else _NO_CELLS,
                places,
                used,
                is_quiet,
            )
            for info, each in zip(self._columns, cells, strict=False)
        ]
        if not self.mark:
            self._settle_mark(columns[bool(self.dates) :])
        for k, (faults, each) in enumerate(zip(columns, cells, strict=True)):
            column = each if isinstance(each, Column) else Column(each.plain)
            if k == 0 and self.dates and faults.cells.groups:
                column = self.dates.read(faults)
            elif faults.cells.groups:
                column, remarks = self._numbers(k, faults)
                ledger = ledger.plus(remarks)
            if self.missing and column.kind == "number":
                column = column.masked(
                    np.isin(floats := floats_of(column), np.array(self.missing, floats.dtype))
                )
            read.append(column)
        return read, ledger

    def _settle_mark(self, columns: list[Faults]) -> None:
        def is_marked(group: Group) -> bool:
            numeral = form_of(group.shape).value
            shape = numeral.shape if numeral else ""
            is_number = any(forms.decimals_in(shape, mark) is not None for mark in _MARK_NAMES)
            return bool(shape.strip("0 '")) and is_number  # no mark would mend 3.6.2

        marked = [f.among([g.rows for g in f.cells.groups if is_marked(g)]) for f in columns]
        if not any(map(len, marked)):
            return
        samples = [
            [f.cells.text(row) for g in f.cells.groups for row in f.among([g.rows])[:300].tolist()]
            for f in columns
        ]
        self.mark = decimal_mark(samples, self._others, self._separator)
        mends = [
            Mend("decimal", mark, f"for a decimal {name}") for mark, name in _MARK_NAMES.items()
        ]
        for faults, rows in zip(columns, marked, strict=True) if not self.mark else ():
            faults.ask(rows, "could hold a decimal mark or a thousands mark", *mends)

    def _numbers(self, k: int, faults: Faults) -> tuple[Column, Ledger]:
        mark, values = self.mark or ".", faults.cells.plain.copy()
        unread: list[Indices] = []
        marked: list[Indices] = []
        by_unit = defaultdict(list, {"": [np.flatnonzero(self._needs_unit(values))]})
        for group in faults.cells.groups:
            form = form_of(group.shape)
            if form.kind in ABSENT or (
                self._columns[k].errors_of and form.value and not form.error
            ):
                continue
            numbers = self._of_group(group, bool(self._columns[k].errors_of), mark)
            if self._is_strict and (form.is_marked or form.unit or form.error):
                numbers = np.full(len(numbers), np.nan)
            values = values.astype(object) if numbers.dtype.hasobject else values
            values[group.rows] = numbers
            unread.append(group.rows[numbers != numbers])
            marked += [group.rows] * form.is_marked
            if form.unit:  # as it is written, since it may hold a digit
                unit = forms.tidy(faults.cells.text(int(group.rows[0]))).strip()[-len(form.unit) :]
                by_unit[unit].append(group.rows)
            elif not form.is_marked:
                by_unit[""].append(group.rows[self._needs_unit(numbers)])
        self._refuse_unread(faults.among(unread), faults)
        with_unit = {unit: faults.among(rows) for unit, rows in by_unit.items()}
        if len(percents := faults.among([g.rows for g in faults.cells.groups if "%" in g.shape])):
            bare = np.setdiff1d(with_unit[""], percents)
            faults.refuse(bare[abs(values[bare]) < 1], "may be a fraction among percentages")
        if len(with_unit[""]):  # among bare numbers, these letters are an agency's flags
            marked += [with_unit.pop(flag) for flag in "ds" if flag in with_unit]
        name, unit = quoted(faults.name), self._one_unit(k, with_unit, faults)
        remarks = {
            f"with a mark in {name} set aside": faults.among(marked),
            f"with the unit {unit} in {name} set aside": faults.among(
                by_unit[unit] if unit else []
            ),
        }
        entries = [entry_for(Reason("used", why), faults.places, r) for why, r in remarks.items()]
        return _column(values), NOTHING_LEFT_OUT.with_entries(*entries)

    def _needs_unit(self, numbers: Array) -> Array:
        return np.asarray((numbers == numbers) & ~np.isin(numbers, [0, *self.missing]))

    def _of_group(self, group: Group, is_error: bool, mark: str) -> Array:
        """Return a group's numbers, with NaN for those that cannot be read."""
        form = form_of(group.shape)
        numeral = form.error if is_error else form.value
        if form.kind == NUMBER and not numeral:
            return np.full(len(group.rows), float(group.shape))  # an infinity
        if not numeral or (decimals := forms.decimals_in(numeral.shape, mark)) is None:
            return np.full(len(group.rows), np.nan)
        numbers = group.numbers(numeral, decimals)
        if re.search(f"[^0{mark}]", numeral.shape):
            self._has_thousands |= bool(re.search(f"[^0{mark} ']", numeral.shape))
            numbers[group.digits[:, numeral.digits.start] == 0] = np.nan  # as in 0,125
        return numbers

    def _refuse_unread(self, rows: Indices, faults: Faults) -> None:
        if not len(rows):
            return
        text = faults.cells.text(int(rows[0]))
        form, mark = form_of(forms.shape_of(text)), shown_mark([text])
        if form.kind == DATE:
            faults.refuse(
                rows, "is not a number, and dates can only be x, in a column of their own"
            )
        if mark and self.mark and mark != self.mark:
            problem = f"does not fit the decimal {_MARK_NAMES[self.mark]} of this table; correct it"
            faults.refuse(rows, problem)
        faults.refuse(rows, "is not a number; correct it", *faults.as_missing(rows))

    def _one_unit(self, k: int, with_unit: dict[str, Indices], faults: Faults) -> str:
        counts = Counter({unit: len(rows) - (unit != "") for unit, rows in with_unit.items()})
        if not any(map(len, with_unit.values())):
            return self._units.get(k, "")
        unit = self._units.setdefault(k, max(sorted(counts), key=counts.__getitem__))
        others = faults.among([rows for each, rows in with_unit.items() if each != unit])
        if sum(len(rows) > 0 for each, rows in with_unit.items() if each) > 1 or unit:
            faults.refuse(others, "and the other cells are not in one unit; convert them")
        faults.refuse(others, "is not a number; correct it")
        return unit


def column_of_strings(
    texts: "Sequence[str | None] | pl.Series", name: str, options: ReadOptions
) -> Column:
    sample = [text.strip() for text in islice(filter(None, texts), SAMPLE_ROWS)]
    info = column_infos([name], [sample], options)[0]
    values = Values([info], options, is_lenient=True, is_strict=True)
    mark = None if values.dates else values.mark
    if isinstance(texts, Sequence) or not engine.may_use_polars():
        cells = cells_of([text or "" for text in texts], mark)
    else:
        from bestline.reading import fast

        cells = fast.cells_of(texts, mark)
    try:
        return values.read([cells], POSITIONS, np.ones(len(texts), bool))[0][0]
    except DataError as error:  # the options of a file do not apply
        error.mends = tuple(mend for mend in error.mends if mend.option == "exclude")
        raise


def numbers_in(marks: Sequence[str]) -> list[float]:
    """Return the marks that are numbers, so that -999 also stands for -999.0."""
    numbers = []
    for mark in marks:
        with suppress(ValueError):
            numbers.append(float(forms.tidy(mark).replace(",", ".")))
    return numbers


def _symbol(column: ColumnInfo) -> str:
    symbols = {form_of(forms.shape_of(cell)).symbol for cell in column.sample}
    return symbols.pop() if len(symbols) == 1 else ""


def _column(values: Array) -> Column:
    """Keep long whole numbers exact, in int64 if they all fit."""
    if not values.dtype.hasobject:
        return Column(values)
    missing = values != values
    values[missing] = 0
    if all(abs(value) < 2**63 and value == int(value) for value in values.tolist()):
        values = values.astype(np.int64)
    return Column(values, mask=missing if missing.any() else None)
