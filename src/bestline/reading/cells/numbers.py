"""Read numbers from text, under one decimal mark for the whole table."""

import math
from collections.abc import Sequence

import polars as pl

from bestline.errors import DataError
from bestline.reading.cells.kinds import CURRENCY, DATE, GROUPING, kind_of
from bestline.reading.names import quoted
from bestline.reading.options import ReadOptions, flag
from bestline.reading.records import PlaceOf

EXACT_BELOW = 2.0**53  # doubles hold every whole number up to here
_OTHER = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}


def unreadable(place: str, name: str, text: str, problem: str = "is not a number") -> DataError:
    """Return the error for one bad cell."""
    return DataError(f"{place}, column {quoted(name)}: {quoted(text)} {problem}")


class NumberReader:
    """Reads cells, and remembers the decimal mark once they have shown it."""

    def __init__(self, mark: str | None, separator: str = "", elsewhere: Sequence[str] = ()):
        self.mark = mark
        self.saw_thousands = False
        self._separator = separator
        self._elsewhere = elsewhere  # numbers from the table's other columns

    def learn(self, cells: pl.Series) -> None:
        """Take the mark from the cells that can be read in only one way."""
        if self.mark is None:
            tidy = _tidy(cells)
            point, comma = (tidy.str.contains(_pattern(mark)) for mark in ".,")
            points, commas = (point & ~comma).sum(), (comma & ~point).sum()
            self.mark = None if not points and not commas else "." if points >= commas else ","

    def settle(self, columns: Sequence[pl.Series], place: PlaceOf) -> None:
        """Decide the mark for cells like 1.234, or refuse if nothing in the table tells."""
        if self.mark:
            return
        marked = [column.str.contains("[.,]") for column in columns]
        if not any(mask.any() for mask in marked):
            return
        cells = pl.concat([c.filter(mask) for c, mask in zip(columns, marked, strict=True)])
        self.learn(cells)
        self.learn(pl.Series(self._elsewhere, dtype=pl.String))
        open_marks = [mark for mark in ".," if _tidy(cells).str.contains(_pattern(mark)).any()]
        self.mark = self.mark or (self._usual_mark(cells) if open_marks else ".")
        if self.mark is None:
            column, mask = next(pair for pair in zip(columns, marked, strict=True) if pair[1].any())
            row = mask.arg_true()[0]
            mend = flag("decimal", "'.' or ','")
            problem = f"could hold a decimal mark or a thousands mark; settle it with {mend}"
            raise unreadable(place(row), column.name, column[row], problem)

    def _usual_mark(self, cells: pl.Series) -> str | None:
        has_point, has_comma = (cells.str.contains(mark, literal=True).any() for mark in ".,")
        if self._separator == ";":
            return None if has_point else ","
        if not has_comma or cells.str.contains("^-?[$£]").any():
            return "."
        return "." if self._separator == "," and not has_point else None

    def read(self, cells: pl.Series, place: PlaceOf) -> pl.Series:
        """Return the numbers in stripped cells whose missing marks are already null."""
        plain = cells
        if self.mark == ",":  # a point is no decimal mark here, so it must not slip through
            plain = cells.str.replace(".", "_", literal=True).str.replace(",", ".", literal=True)
        values = plain.cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count():
            rows = (values.is_null() & cells.is_not_null()).arg_true()
            plain = plain.clone().scatter(rows, self._cleaned(cells, rows, place))
            values = plain.cast(pl.Float64)
        return values if fits_doubles(values) else _with_exact_integers(plain, values)

    def _cleaned(self, cells: pl.Series, rows: pl.Series, place: PlaceOf) -> pl.Series:
        mark = self.mark or "."
        tidy = _tidy(cells.gather(rows))
        valid = tidy.str.contains(_pattern(mark))
        if not valid.all():
            first = (~valid).arg_true()[0]
            problem = f"is not a number; correct it, or list it in {flag('missing_values', 'TEXT')}"
            if kind_of(cells[rows[first]], ReadOptions()) == DATE:
                problem = "is not a number, and dates can only be x, in a column of their own"
            elif tidy[first : first + 1].str.contains(_pattern(_OTHER[mark])).item():
                problem = (
                    f"does not fit the decimal {_MARK_NAMES[mark]} that this table is read with; "
                    f"correct it, or give {flag('decimal', repr(_OTHER[mark]))}"
                )
            raise unreadable(place(rows[first]), cells.name, cells[rows[first]], problem)
        self.saw_thousands |= tidy.str.contains(_OTHER[mark], literal=True).any()
        return tidy.str.replace_many([_OTHER[mark], "_", mark], ["", "", "."])


def fits_doubles(values: pl.Series) -> bool:
    """Tell whether these doubles are all numbers, and too small to be rounded whole numbers."""
    ends = [end for end in (values.min(), values.max()) if isinstance(end, float)]
    return all(abs(end) < EXACT_BELOW for end in ends) and not math.isnan(values.sum())


def _with_exact_integers(plain: pl.Series, values: pl.Series) -> pl.Series:
    is_whole = plain.str.contains(r"^[-+]?[0-9]+(\.0*)?$") & values.is_finite()
    if not (is_whole & (values.abs() >= EXACT_BELOW)).any():
        return values.fill_nan(None)
    digits = plain.str.replace(r"\.0*$", "")
    for dtype in (pl.Int64, pl.UInt64, pl.Int128):
        whole = digits.cast(dtype, strict=False)
        if whole.null_count() == plain.null_count():
            return whole
    triples = zip(is_whole, digits, values.fill_nan(None), strict=True)
    mixed = [int(text.lstrip("+")) if whole else value for whole, text, value in triples]
    return pl.Series(plain.name, mixed, dtype=pl.Object)


def _tidy(cells: pl.Series) -> pl.Series:
    """Leave only a sign, digits and marks, with _ for a space between thousands."""
    cells = cells.str.strip_prefix("$")
    if not cells.str.contains("[^-0-9.,]|-$").any():
        return cells
    return (
        cells.str.replace_all("[−–]", "-")
        .str.replace(rf"^([-+(]?)\s?{CURRENCY}\s?", "${1}")
        .str.replace(rf"\s?(?:{CURRENCY}|%)([-)]?)$", "${1}")
        .str.replace(r"^\((.*)\)$|^(.*[0-9])-$", "-${1}${2}")
        .str.replace(r"([0-9])[dD]([-+][0-9]+)$", "${1}e${2}")
        .str.replace_all(GROUPING, "_")
    )


def _pattern(mark: str) -> str:
    group = f"[{_OTHER[mark]}_]"
    # Groups of two before the last group are the Indian way: 12,34,567.
    grouped = f"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    grouped = grouped if mark == "." else grouped.partition("|")[0]
    return (
        f"^[-+]?(?:(?:{grouped})(?:[{mark}][0-9]*)?"
        f"|(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?)$"
    )
