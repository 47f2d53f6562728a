"""Read dates and times from text, under one order of day and month for the whole column."""

import re

import polars as pl

from bestline.errors import DataError
from bestline.reading.cells.kinds import MONTH
from bestline.reading.cells.numbers import unreadable
from bestline.reading.names import quoted
from bestline.reading.options import flag
from bestline.reading.records import PlaceOf

_ORDERS = ("dmy", "mdy", "ymd")
_MAX_SPELLINGS = 24
_CLOCK = (
    r"^(?<sign>-?)(?:(?<h>[0-9]{1,6}):)?(?<m>[0-5]?[0-9]):(?<s>[0-5][0-9])"
    r"(?:[.,](?<f>[0-9]{1,9}))?$"
)
_TIME = re.compile(
    r"(?P<gap>^|[T ,]+)\d\d?:\d\d(?P<seconds>:\d\d(?:\.\d+)?)?(?P<half> ?[AaPp][Mm])?"
    r"(?:(?P<space> ?)(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?$"
)


class DateReader:
    """Reads one column, and remembers which orders of day and month it still allows."""

    def __init__(self, date_format: str | None) -> None:
        self.spelling = date_format  # the first one met, for the account of what was read
        self._given = date_format
        self._orders = list(_ORDERS)

    def read(self, cells: pl.Series, place: PlaceOf) -> pl.Series:
        """Return the dates or durations in stripped cells whose missing marks are already null."""
        if self._given:
            values = _parse(cells, self._given)
        elif re.fullmatch(r"-?\d+:[\d:.,]+", cells.drop_nulls()[0]):
            values = _durations(cells, place)
        else:
            values = self._in_any_order(cells, place)
        if values.null_count() > cells.null_count():
            row = (values.is_null() & cells.is_not_null()).arg_true()[0]
            like = f" like {self.spelling}" if self.spelling else ""
            mend = flag("date_format", "FORMAT")
            problem = f"is not a date or time{like}; correct it, or give its format with {mend}"
            raise unreadable(place(row), cells.name, cells[row], problem)
        if not self._given:
            _refuse_lookalikes(cells, values, self.spelling, place)
        return values

    def _in_any_order(self, cells: pl.Series, place: PlaceOf) -> pl.Series:
        if cells.str.contains("[a-z\u00a0\u202f]|:[0-9]{2},").any():
            cells = cells.str.replace(r"([0-9])(?:st|nd|rd|th)\b", "${1}")
            cells = cells.str.replace(r"\b(Sep)t\b", "${1}").str.replace_all(r"\s", " ")
            cells = cells.str.replace(r"(:\d\d),(\d)", "${1}.${2}")
        parsed: dict[str, pl.Series] = {}  # the orders share most spellings
        readings = {order: _in_order(cells, order, place, parsed) for order in self._orders}
        fewest = min(values.null_count() for values, _ in readings.values())
        self._orders = [order for order in readings if readings[order][0].null_count() == fewest]
        values, spelling = readings[self._orders[0]]
        self.spelling = self.spelling or spelling
        for other, other_spelling in (readings[order] for order in self._orders[1:]):
            if fewest == cells.null_count() and not values.equals(other):
                row = (values != other).arg_true()[0]
                mend = flag("date_format", f"'{spelling}' or '{other_spelling}'")
                problem = f"can be read as two different dates; say which with {mend}"
                raise unreadable(place(row), cells.name, cells[row], problem)
        return values


def _refuse_lookalikes(
    cells: pl.Series, values: pl.Series, spelling: str | None, place: PlaceOf
) -> None:
    """Stop at a clock that passes midnight, tax years such as 2010-11, and logs dated 26/03/14."""
    if values.dtype == pl.Duration:
        hours = values.dt.total_hours()
        found = hours.shift().is_between(21, 23) & (hours < 3) & (hours < 24).all()
        problem = "may be on the next day; add the dates, or to take the clock as it stands, give"
    elif spelling in ("%Y-%m", "%Y/%m") and values.drop_nulls().n_unique() > 1:
        found = values.is_not_null() & (values.dt.month() == values.dt.year() % 100 + 1).all()
        problem = "may be two years; keep only the first, or if it is a month, give"
    elif re.match("%d[/.]%m[/.]%y", spelling or "") and _runs_year_first(cells, values):
        found = values.is_not_null()
        problem = "may start with the year; give its format, or if the day is first, give"
    else:
        return
    if found.any():
        row, mend = found.arg_true()[0], flag("date_format", spelling or "%H:%M:%S")
        raise unreadable(place(row), cells.name, cells[row], f"{problem} {mend}")


def _runs_year_first(cells: pl.Series, values: pl.Series) -> bool:
    """Tell whether dates that were read day first are in order only with the year first."""
    cells, values = cells.drop_nulls(), values.drop_nulls()
    days, years = values.dt.day(), values.dt.year()
    # The 30th or 31st of a month in each year is more likely the end of a period.
    is_possible = years.n_unique() > 1 and (years.is_between(2001, 2031) & (days < 30)).all()
    return is_possible and cells.is_sorted() and (days.n_unique() == 1 or not values.is_sorted())


def _in_order(
    cells: pl.Series, order: str, place: PlaceOf, parsed: dict[str, pl.Series]
) -> tuple[pl.Series, str | None]:
    """Read the first unread cell's spelling everywhere, and repeat. Return the first spelling."""
    values, first = pl.repeat(None, len(cells), dtype=pl.Date, eager=True), None
    for _ in range(_MAX_SPELLINGS):
        if values.null_count() == cells.null_count():
            break
        row = (values.is_null() & cells.is_not_null()).arg_max() or 0
        spelling = _spelling(cells[row], order)
        if spelling and spelling not in parsed:
            parsed[spelling] = _parse(cells, spelling)
        if not spelling or parsed[spelling].slice(row, 1).has_nulls():
            break
        more = parsed[spelling]
        if first and clock_of(more) != clock_of(values):
            raise mixed_clocks(place(row), cells.name)
        if first:  # the finer unit wins, so that no fraction of a second is lost
            is_finer = values.dtype == pl.Date or getattr(more.dtype, "time_unit", "") == "ns"
            dtype = more.dtype if is_finer else values.dtype
            more = values.cast(dtype).fill_null(more.cast(dtype))
        values, first = more, first or spelling
    return values.alias(cells.name), first


def clock_of(values: pl.Series) -> str:
    """Say what a column's values are measured on. Only columns that agree can be joined."""
    if values.dtype in (pl.Duration, pl.Time):
        return "durations"
    if not values.dtype.is_temporal():
        return "numbers"
    return "zoned times" if getattr(values.dtype, "time_zone", None) else "dates"


def mixed_clocks(place: str, name: str) -> DataError:
    """Return the error for a column that changes from one `clock_of` to another."""
    return DataError(
        f"{place}, column {quoted(name)}: times with and without a zone, durations and plain "
        "numbers cannot be mixed; write them all in one way"
    )


def _spelling(cell: str, order: str) -> str | None:
    """Return the strptime format of one cell."""
    time = _TIME.search(cell)
    day = cell[: time.start()] if time else cell
    clock = ""
    if time:
        clock = time["gap"] + ("%I:%M" if time["half"] else "%H:%M")
        clock += (":%S%.f" if "." in time["seconds"] else ":%S") if time["seconds"] else ""
        clock += time["half"][:-2] + "%p" if time["half"] else ""
        if time["zone"]:
            clock += time["space"] + (time["zone"] if time["zone"] in ("UTC", "GMT") else "%#z")
    day = re.sub(rf"^[A-Za-z]+(?=,? .*{MONTH})", "%A", day)
    day = re.sub(MONTH, "%B", day)
    fields = _fields(day, order)
    if fields is None:
        return None
    codes = iter(fields)
    return re.sub(r"\d+", lambda _: "%" + next(codes), day) + clock


def _fields(day: str, order: str) -> str | None:
    """Say what each number in a date stands for."""
    lengths = [len(digits) for digits in re.findall(r"\d+", day)]
    year = "Y" if 4 in lengths else "y"
    match lengths, "%B" in day:
        case [], False if not day:
            return ""
        case [4], True:
            return "Y"
        case [4, _], named:
            return "Yd" if named else "Ym"
        case [_, 4], False:
            return "mY"
        case [_, 2 | 4], True:
            return "d" + year
        case [4, _, _], False:
            return "Ymd"
        case [2, 2, 2], False if order == "ymd" and "-" in day:
            return "ymd"
        case [_, _, 2 | 4], False:  # with points, the day always comes first
            return ("md" if order == "mdy" and "." not in day else "dm") + year
    return None


def _parse(cells: pl.Series, spelling: str) -> pl.Series:
    try:
        if not re.search("%-?[YyFDs+c]", spelling):
            hour, prefix = ("", "") if re.search("%-?[HIkTR]", spelling) else ("%H ", "0 ")
            times = (prefix + cells).str.to_time(hour + spelling, strict=False)
            return times.cast(pl.Duration("ns"))
        if not re.search("%-?[HIkTRs+c]", spelling):
            if re.fullmatch(r"(%[YyBb]\W*)+", spelling):  # Polars reads "MAY" only with a day
                cells, spelling = ("1 " + cells).alias(cells.name), "%d " + spelling
            return _with_full_years(cells.str.to_date(spelling, strict=False), spelling)
        is_fine = "f" in spelling and cells.str.contains(r"\.[0-9]{7}").any()
        values = cells.str.to_datetime(spelling, time_unit="ns" if is_fine else "us", strict=False)
    except pl.exceptions.PolarsError:
        raise DataError(f"dates cannot be read with the format {spelling!r}") from None
    if spelling.endswith(("UTC", "GMT")):
        values = values.dt.replace_time_zone("UTC")
    return _with_full_years(values, spelling)


def _with_full_years(values: pl.Series, spelling: str) -> pl.Series:
    years = values.dt.year()
    if "%y" not in spelling:  # %Y also takes 26, as the year 26
        return values.set(years < 1000, None) if (years < 1000).any() else values
    values = values.dt.offset_by("-100y").zip_with((years >= 2050).fill_null(False), values)
    years = values.dt.year()
    if (years < 1960).any() and (years >= 2040).any():
        raise DataError(
            f"the two-digit years in column {quoted(values.name)} leave the century open; "
            "write them with four digits"
        )
    return values


def _durations(cells: pl.Series, place: PlaceOf) -> pl.Series:
    if not cells.str.contains(":.*[:.,]").any():
        row = cells.is_not_null().arg_true()[0]
        mend = flag("date_format", "%H:%M or %M:%S")
        problem = f"could be hours and minutes, or minutes and seconds; say which with {mend}"
        raise unreadable(place(row), cells.name, cells[row], problem)
    hours, minutes, seconds = (pl.col(part).cast(pl.Int64) for part in "hms")
    nanoseconds = pl.col("f").fill_null("").str.pad_end(9, "0").cast(pl.Int64)
    ticks = ((hours.fill_null(0) * 60 + minutes) * 60 + seconds) * 10**9 + nanoseconds
    signed = pl.when(pl.col("sign") == "-").then(-ticks).otherwise(ticks)
    is_clear = pl.col("h").is_not_null() | pl.col("f").is_not_null()
    parts = cells.str.extract_groups(_CLOCK).struct.unnest()
    values = parts.select(pl.when(is_clear).then(signed).cast(pl.Duration("ns")))
    return values.to_series().alias(cells.name)
