"""What a cell looks like, before anything is decided about its column.

The patterns are written so that both Python and Polars can run them.
"""

import re
from functools import lru_cache

from bestline.reading.options import ReadOptions

NUMBER, DATE, WORD, TYPO, MISSING, EMPTY = "n", "d", "w", "t", "-", " "
VALUES = (NUMBER, DATE)

MISSING_MARK = (
    r"(?i:na|n/a|n\.a\.|<na>|[-+]?nan|nat|null|none|\\n|\.+|:|[-–—−]+|\*+|##+|err:[0-9]+"
    r"|#(?:n/a|nv|div/0!|name\?|null!|num!|ref!|value!|spill!|calc!|error!|wert!|zahl!|bezug!))"
)
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|kr\.?|zł|Kč)"
GROUPING = "[ \u00a0\u202f\u2009'’]"
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}"

_DIGITS = rf"[.,]?[0-9](?:[0-9]|[.,][0-9]|{GROUPING}[0-9]{{3}})*\.?(?:[eEdD][-+−]?[0-9]+)?"
_NUMBER = rf"[-+−–(]?\s?(?:{CURRENCY}\s?[-+−–(]?)?{_DIGITS}\s?(?:{CURRENCY}|%)?[-)]?"
_CLOCK = r"[0-9]+:[0-9]{2}(?::[0-9]{2})?(?:[.,][0-9]+)?(?:\s?[AaPp][Mm])?"
_DAY = (
    r"[0-9]{4}[-/][0-9]{1,2}|[0-9]{1,2}/[0-9]{4}|[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4}"
    rf"|[0-9]{{1,4}}\.[0-9]{{1,2}}\.[0-9]{{1,4}}|[0-9]{{4}}[- ]{MONTH}"
    rf"|(?:[A-Za-z]{{3,9}},? )?(?:[0-9]{{1,4}}[a-z]{{0,2}}[-/. ]*)?{MONTH}[-/., ]*"
    r"(?:[0-9]{1,2}[a-z]{0,2}[-/, ]+)?[0-9]{2,4}"
)
_DATE = rf"(?:{_DAY})(?:[T ,]+{_CLOCK}\s?[A-Z]{{0,4}}(?:[-+][0-9:]{{2,5}})?)?|-?{_CLOCK}"
_PLAIN = re.compile(r"-?0+\.?0*")
_ZEROS = str.maketrans("123456789", "0" * 9)
# A number with a slip of the finger: few letters, and it starts as a number does.
_TYPO = (
    r"(?!1/[^0-9])[-+<>~=.,'\"]*\s?(?:[0-9]|[lIoO][.,][0-9])[^A-Za-z]*(?:[A-Za-z][^A-Za-z]*){0,2}"
)


def value_or_missing(options: ReadOptions) -> str:
    """Return a pattern for the cells that are not words or typos."""
    custom = f"|{_custom_date(options.date_format)}" if options.date_format else ""
    return rf"^\s*(?:{_NUMBER}|{_DATE}|{MISSING_MARK}{custom})?\s*$"


def kind_of(cell: str, options: ReadOptions) -> str:
    """Return the letter for a stripped cell's kind."""
    if not cell:
        return EMPTY
    if cell in options.missing_values:
        return MISSING
    # Cells that differ only in their digits are of one kind, which keeps the cache small.
    kind = _kind_of_shape(cell.translate(_ZEROS), options.date_format) if len(cell) < 400 else WORD
    return WORD if kind == TYPO and not re.fullmatch(_TYPO, cell) else kind


@lru_cache(maxsize=4096)
def _kind_of_shape(shape: str, date_format: str | None) -> str:
    # The patterns are compiled when first needed: a clean file never pays for most of them.
    if _PLAIN.fullmatch(shape):
        return NUMBER
    if "0" not in shape:
        if shape.lower().lstrip("+-") in ("inf", "infinity"):
            return NUMBER
        return MISSING if re.fullmatch(MISSING_MARK, shape) else WORD
    if re.fullmatch(_DATE, shape) or (
        date_format and re.fullmatch(_custom_date(date_format), shape)
    ):
        return DATE
    if re.fullmatch(_NUMBER, shape):
        return NUMBER
    return MISSING if re.fullmatch(MISSING_MARK, shape) else TYPO


def usual_kind(column: str) -> str:
    """Return a column's kind from those of its cells. Bad cells do not hide a column of values."""
    numbers, dates, words = column.count(NUMBER), column.count(DATE), column.count(WORD)
    if 2 * (numbers + dates) > words:
        return DATE if dates > numbers else NUMBER
    return WORD if column.strip(EMPTY + MISSING) else EMPTY


def _custom_date(date_format: str) -> str:
    parts = re.findall(r"%[-.:#0-9]*.|.", date_format)
    return "".join(
        ("[0-9]+" if part[-1] in "YymdHIMSjs" else ".*") if part[0] == "%" else "."
        for part in parts
    )
