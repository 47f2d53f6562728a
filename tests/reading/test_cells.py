"""Numbers, missing marks, dates and times."""

from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest

from bestline.reading import parse_text
from tests.reading.helpers import refused, rows


def column(cells, separator="\t", **options):
    """Read these cells as the x of a file."""
    lines = [f'"{cell}"{separator}{i}' for i, cell in enumerate(cells)]
    return [x for x, _ in rows("\n".join([f"x{separator}y", *lines]), **options)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12,34,567", "7"], [1234.5, 1234567, 7]),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7]),
        (["1\u202f234,5", "1 234", "0,125"], [1234.5, 1234, 0.125]),
        (["1'234.5", "1.234"], [1234.5, 1.234]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["$1,234", "-$5", "$-6", "R$ 7"], [1234, -5, -6, 7]),
        (["1,5 €", "EUR 2", "(3,5 €)"], [1.5, 2, -3.5]),
        (["5%", "2.5 %"], [5, 2.5]),
        (["−1.5", "(2.5)", "3.5-", "+4", "-.5", "6."], [-1.5, -2.5, -3.5, 4, -0.5, 6]),
        (["1.6e-19", "1E+3", "1.5D+02", "1e−2"], [1.6e-19, 1000, 150, 0.01]),
        (["1,6e-19", "2"], [1.6e-19, 2]),
        (["1800000000000000001", "", "2"], [1800000000000000001, None, 2]),
        (["18,000,000,000,000,000,001", "2"], [18000000000000000001, 2]),
        ([str(10**30 + 1), "-2"], [10**30 + 1, -2]),
        (["9007199254740993", "0.5", "NA"], [9007199254740993, 0.5, None]),
        (["1e300", "inf", "NaN"], [1e300, float("inf"), None]),
    ],
)
def test_numbers(cells, expected):
    assert column(cells) == expected


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "n/a", "NaN", "null", ".", ":", "-", "***", "#DIV/0!"]
)
def test_missing_marks(mark):
    assert column([mark, "1.5", mark, "2", "3"]) == [None, 1.5, None, 2, 3]


def test_the_users_missing_values():
    cells = ["-999", "1", "-999.0", "<LOD", "2"]
    assert column(cells, missing_values=["<LOD", -999]) == [None, 1, None, None, 2]


def test_the_rest_of_the_file_settles_a_mark():
    assert column(["1,234", "2,500"], ";") == [1.234, 2.5]
    assert column(["1,234", "2,500"], ",") == [1234, 2500]
    assert rows("x;y;z\n1.234;1;0,5\n2.500;2;1,5\n", "x", "y") == [(1234, 1), (2500, 2)]
    assert column(["1.234", "2.500"], ";", decimal=".") == [1.234, 2.5]
    assert column(["1.234", "2.500"], ";", decimal=",") == [1234, 2500]


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["1.234", "2.500"], ";", "line 2, column 'x': '1.234' could hold...--decimal"),
        (["1,234", "2,500"], "\t", "'1,234' could hold...decimal= in Python"),
        (["1.5", "2.5", "3,5"], ";", "line 4, column 'x': '3,5' does not fit the decimal point"),
        (["1,5", "2,5", "3.5"], ";", "line 4, column 'x': '3.5' does not fit the decimal comma"),
        (["1.5", "1,23,4"], "\t", "'1,23,4' is not a number"),
        (["1.5", "1_000"], "\t", "'1_000' is not a number"),
        (["1.5", "2", "2026-01-01"], "\t", "line 4, column 'x': '2026-01-01' is not a number"),
        (["03/04/2026", "05/04/2026"], ",", "--date-format '%d/%m/%Y' or '%m/%d/%Y'"),
        (["13/04/2026", "14/04/2026", "04/15/2026"], ",", "line 4, column 'x': '04/15/2026'"),
        (["2026-01-01", "2026-02-30"], ",", "line 3, column 'x': '2026-02-30' is not a date"),
        (["2026-01-01", "2026-01-02", "5"], ",", "line 4, column 'x': '5' is not a date"),
        (["2026-01-01T10:00Z", "2026-01-01T11:00"], ",", "line 3...with and without a zone"),
        (["10:30", "10:45"], ",", "--date-format %H:%M or %M:%S"),
        (["23:50:00", "23:55:00", "00:05:00"], ",", "line 4...next day...--date-format %H:%M:%S"),
        (["2009-10", "2010-11", "2011-12"], ",", "may be two years...--date-format %Y-%m"),
        (["26/01/15", "26/01/16", "26/01/17"], ",", "may start with the year"),
        (["25.12.30", "26.01.02"], ",", "may start with the year"),
        (["1/13/45", "1/13/55"], ",", "leave the century open"),
    ],
)
def test_cells_that_are_wrong_or_have_two_readings(cells, separator, message):
    with refused(message):
        column(cells, separator)


DAYS = [date(2026, 9, 3), date(2026, 5, 23)]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d-%m-%Y"),
        *("%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%b. %d %Y"),
        *("%Y-%b-%d", "%a, %d %B %Y", "%A %B %d %Y"),
    ],
)
def test_date_spellings(spelling):
    assert column([day.strftime(spelling) for day in DAYS]) == DAYS


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["3rd Sept 2026", "23 MAY 2026"], DAYS),
        (["9/3/2026", "5/23/2026"], DAYS),
        (["2026-09", "Oct 2026"], [date(2026, 9, 1), date(2026, 10, 1)]),
        (["1989 JAN", "1989 FEB"], [date(1989, 1, 1), date(1989, 2, 1)]),
        (["31.12.24", "31.12.25"], [date(2024, 12, 31), date(2025, 12, 31)]),
        (["15/12/25", "15/01/26"], [date(2025, 12, 15), date(2026, 1, 15)]),
        (["5/23/2026 1:05\u202fPM"], [datetime(2026, 5, 23, 13, 5)]),
        (["1/1/2025", "1/1/2026"], [date(2025, 1, 1), date(2026, 1, 1)]),
        (["1/13/62", "1/13/05"], [date(1962, 1, 13), date(2005, 1, 13)]),
        (
            ["2026-09-03", "2026-09-03 10:30", "2026-09-03T10:30:01.5"],
            [datetime(2026, 9, 3, *time) for time in [(), (10, 30), (10, 30, 1, 500000)]],
        ),
        (
            ["5/23/2026 1:05 PM", "5/24/2026 12:05:09 am"],
            [datetime(2026, 5, 23, 13, 5), datetime(2026, 5, 24, 0, 5, 9)],
        ),
        (
            ["2026-09-03T10:00:00+02:00", "2026-09-03T09:00:00Z", "2026-09-03 10:00 UTC"],
            [datetime(2026, 9, 3, hour, tzinfo=UTC) for hour in (8, 9, 10)],
        ),
        (["00:01:30", "36:00:00", "1:02.5"], [timedelta(seconds=s) for s in (90, 129600, 62.5)]),
        (["9:30 AM", "1:00 PM"], [timedelta(hours=9.5), timedelta(hours=13)]),
    ],
)
def test_dates_and_times(cells, expected):
    assert column(cells) == expected


@pytest.mark.parametrize(
    ("cells", "spelling", "expected"),
    [
        (["03/04/2026", "05/04/2026"], "%d/%m/%Y", [date(2026, 4, 3), date(2026, 4, 5)]),
        (["20260903", "20260523"], "%Y%m%d", DAYS),
        (["Jan-26", "Feb-26"], "%b-%y", [date(2026, 1, 1), date(2026, 2, 1)]),
        (["26/09/03", "26/05/23"], "%y/%m/%d", DAYS),
        (["2010-11", "2011-12"], "%Y-%m", [date(2010, 11, 1), date(2011, 12, 1)]),
        (["23:00:00", "01:00:00"], "%H:%M:%S", [timedelta(hours=23), timedelta(hours=1)]),
        (["2026_246", "2026_143"], "%Y_%j", DAYS),
        (["10:30", "10:45"], "%M:%S", [timedelta(seconds=630), timedelta(seconds=645)]),
        (["10:30", "10:45"], "%H:%M", [timedelta(minutes=630), timedelta(minutes=645)]),
    ],
)
def test_a_given_date_format(cells, spelling, expected):
    assert column(cells, date_format=spelling) == expected


def test_nanoseconds_are_kept():
    cells = pl.Series(["1970-01-01 00:00:01", "1970-01-01 00:00:01.000000001"])
    assert parse_text(cells, "t").dt.epoch("ns").to_list() == [10**9, 10**9 + 1]


def test_strings_that_are_not_from_a_file():
    cells = pl.Series([" 1.5", None, "n/a", "$2"])
    assert parse_text(cells, "y").to_list() == [1.5, None, None, 2]
    assert cells.to_list() == [" 1.5", None, "n/a", "$2"]
    with refused("position 1, column 'y': '2026-01-01' is not a number"):
        parse_text(pl.Series(["1", "2026-01-01", "2"]), "y")
