"""Turn columns of text into numbers, dates and group keys."""

from collections.abc import Sequence

import polars as pl

from bestline.reading.cells.dates import DateReader
from bestline.reading.cells.kinds import DATE, MISSING_MARK, NUMBER, kind_of
from bestline.reading.cells.numbers import NumberReader
from bestline.reading.options import ReadOptions
from bestline.reading.records import PlaceOf


class CellReader:
    """Reads the number columns of one table, block after block. The first may hold dates."""

    def __init__(self, options: ReadOptions, numbers: NumberReader) -> None:
        self.numbers = numbers
        self.dates = DateReader(options.date_format)
        self._options = options
        self._x_is_date: bool | None = bool(options.date_format) or None

    def read(self, columns: Sequence[pl.Series], place: PlaceOf) -> list[pl.Series]:
        """Read the columns that are text, and pass on the others."""
        columns = list(columns)
        texts = {i: self._present(c) for i, c in enumerate(columns) if c.dtype == pl.String}
        if 0 in texts and self._holds_dates(texts[0]):
            cells = texts.pop(0)
            is_empty = cells.null_count() == len(cells)
            columns[0] = cells.cast(pl.Float64) if is_empty else self.dates.read(cells, place)
        self.numbers.settle(list(texts.values()), place)
        for i, cells in texts.items():
            columns[i] = self.numbers.read(cells, place)
        return [self._without_sentinels(column) for column in columns]

    def _present(self, cells: pl.Series) -> pl.Series:
        cells = cells.str.strip_chars()
        is_missing = cells.str.contains(f"^{MISSING_MARK}?$")
        if self._options.missing_values:
            is_missing |= cells.is_in(self._options.missing_values)
        return cells.set(is_missing, None) if is_missing.any() else cells

    def _holds_dates(self, cells: pl.Series) -> bool:
        if self._x_is_date is None and cells.null_count() < len(cells):
            kinds = [kind_of(cell, self._options) for cell in cells.drop_nulls().head(25)]
            self._x_is_date = kinds.count(DATE) > kinds.count(NUMBER)
        return bool(self._x_is_date)

    def _without_sentinels(self, values: pl.Series) -> pl.Series:
        """Match missing values such as -999 as numbers too, so that -999.0 is one."""
        if not self._options.missing_values or not values.dtype.is_numeric():
            return values
        marks = pl.Series(self._options.missing_values).str.replace(",", ".", literal=True)
        sentinels = marks.cast(values.dtype, strict=False).drop_nulls()
        return values.set(values.is_in(sentinels.implode()), None)
