"""Tell the header from the titles, settings, units and mistyped rows around it."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from bestline.reading.cells.kinds import DATE, EMPTY, NUMBER, TYPO, VALUES, WORD
from bestline.reading.names import Request, fold
from bestline.reading.text.dialect import Dialect, Row

_UNIT = (
    r"[(\[].*[)\]]|.*[/°%µμΩ^²³$€£].*|-*|(?i:units?:?|sec|seconds|min|hours|days|years|deg.*|ppm)"
    r"|[kMcmun]?(?:m|s|g|V|A|N|L|l|J|W|K|M|Hz|Pa|mol|bar)|[hdCF]"
)


class Heading(NamedTuple):
    """A table's header, if it has one, and the line where its data starts."""

    header: Row | None
    names: list[str]
    start: int


def holds_names(row: Row, request: Request, dialect: Dialect) -> bool:
    """Tell whether the request names columns, and this row has them all."""
    wanted = request.header_names(len(row.cells))
    if not wanted or (row.kinds.count(NUMBER) == len(row.kinds) and min(wanted)[:1].isalpha()):
        return False
    return any(wanted <= set(map(fold, names)) for names in _splittings(row, dialect))


def find_heading(
    above: Sequence[Row], first: Row, kinds: str, request: Request, dialect: Dialect
) -> Heading:
    """Find the header among the rows above `first`, for a table with columns of these kinds."""
    asked = request if request.header_names(len(kinds)) else Request("x", "y")
    named = [row for row in above if holds_names(row, asked, dialect)]
    named = [row for row in named if not row.is_comment] or named
    stack, start = _climb(above, first, kinds, dialect)
    if named and (named[-1] in stack or names_in(named[-1], first, kinds, dialect)):
        header = named[-1]
    elif stack:
        header = max(stack, key=lambda row: _merit(row, len(kinds)))
    else:
        return Heading(None, [], start)
    return under(header, [row for row in above if row.line > header.line], first, kinds, dialect)


def under(header: Row, between: Sequence[Row], first: Row, kinds: str, dialect: Dialect) -> Heading:
    """Return the heading for a known header, passing over the units below it."""
    names = names_in(header, first, kinds, dialect) or [""] * len(kinds)
    rows = [row for row in between if not (row.is_blank or row.is_comment)]
    data = list(dropwhile(lambda row: _describes_columns(row, kinds), rows))
    if kinds[0] == DATE and 0 < len(data) < len(rows) and data[0].kinds.rstrip(EMPTY) == WORD:
        names[0] = data.pop(0).cells[0]  # pandas names its index below a header of several rows
    return Heading(header, names, (data or [first])[0].line)


def _describes_columns(row: Row, kinds: str) -> bool:
    """Tell units or short names from a row such as "1,high,low" or "Ana,absent,absent"."""
    is_labelled = any(row.kind(i) == kind == WORD for i, kind in enumerate(kinds))
    words = [cell for cell, kind in zip(row.cells, kinds, strict=False) if kind in VALUES]
    are_plain = all(word.isalnum() and not re.fullmatch(_UNIT, word) for word in words)
    is_data = row.kind(0) in VALUES or (is_labelled and are_plain)
    return _is_units(row) or (is_names(row, kinds) and not is_data)


def _climb(above: Sequence[Row], first: Row, kinds: str, dialect: Dialect) -> tuple[list[Row], int]:
    """Walk up from the data. Return the rows that could be its header, and where data starts."""
    stack: list[Row] = []
    start, is_apart, past_title = first.line, False, False
    for row in reversed(above):
        if row.is_blank or not row.text.strip("#/% \t"):
            if stack or past_title:
                break
            is_apart = True
        elif is_names(row, kinds) and names_in(row, first, kinds, dialect):
            stack.append(row)
        elif row.is_comment or _is_units(row):
            continue
        elif stack:
            break
        elif is_setting(row, first, is_apart or past_title):
            if past_title or (is_apart and row.filled > 1):
                break
            past_title = True
        elif not past_title:
            start = row.line  # a row with a gap or a typo in it
    return stack, start


def is_setting(row: Row, first: Row, is_apart: bool) -> bool:
    """Tell a title or a setting such as "Gain: 2" from a first row with a mistake in it."""
    label = row.kind(row.start)
    if label == WORD and first.kind(row.start) == WORD:
        # The table's own rows start with a label too.
        return not row.values or ":" in row.text or row.filled > first.filled
    if label != WORD:
        return row.filled == 1 and (is_apart or label != TYPO) and len(row.cells) == 1
    return is_apart or row.filled != first.filled or bool(re.search("[:=]", row.text))


def is_names(row: Row, kinds: str) -> bool:
    """Tell whether a row has words where a table of these kinds has values."""
    words = _words_over_values(row, kinds)
    if row.values:
        return words >= 2 and not row.is_comment and ":" not in row.cells[0]
    return words > 0 and (row.filled >= 2 or row.kinds == EMPTY + WORD)


def _words_over_values(row: Row, kinds: str) -> int:
    return sum(row.kind(i) == WORD for i, kind in enumerate(kinds) if kind in VALUES)


def _is_units(row: Row) -> bool:
    has_unit = len(row.cells) > 1 and not row.values and (WORD in row.kinds or TYPO in row.kinds)
    return has_unit and all(re.fullmatch(_UNIT, cell) for cell in row.cells)


def _merit(row: Row, width: int) -> tuple[bool, bool, int]:
    distinct = len(set(row.cells[:width]) - {""})
    return not row.is_comment, not _is_units(row), distinct


def names_in(header: Row, first: Row, kinds: str, dialect: Dialect) -> list[str]:
    """Return a name for each column, or nothing if this row cannot be the table's header."""
    width, splittings = len(kinds), _splittings(header, dialect)
    if exact := [names for names in splittings if len(names) == width]:
        return exact[0]
    names = splittings[0]
    if len(names) == width - 1 and _has_row_labels(header, first, kinds, dialect):
        return ["", *names]
    # Between spaces, a label of two words would shift every name after it.
    may_shift = WORD * 2 in kinds[: len(names)]
    is_spaced = dialect.separator == " " or (header.is_comment and len(header.cells) == 1)
    if is_spaced and (len(names) > width or header.is_comment or may_shift):
        return []
    return names + [""] * (width - len(names))


def _splittings(row: Row, dialect: Dialect) -> list[list[str]]:
    """Return the ways to read a row as names. Between spaces, a name may hold spaces too."""
    names = [" ".join(cell.split()) for cell in row.cells]
    if dialect.separator != " " and not (row.is_comment and len(names) == 1):
        return [[re.sub(r"^(#+|//|%) ", "", names[0]), *names[1:]]]
    text = re.sub(r"^\s*(#+|//|%|\w+:\s)\s*", "", row.text).strip()
    bare = dialect._replace(separator=" ").row(text).cells
    with_units = re.findall(r"\S+(?:\s[(\[][^)\]]*[)\]]|\s/\s\S+)?", text)
    ways = [re.split(r"\s{2,}|\t", text), bare, names, re.split(r",\s*", text)]
    return [bare] if '"' in text else [[name.rstrip(",") for name in with_units], *ways]


def _has_row_labels(header: Row, first: Row, kinds: str, dialect: Dialect) -> bool:
    """Recognise R's and pandas' tables, whose first column has no name."""
    if dialect.separator in "\t " and kinds.rstrip(NUMBER) == WORD:
        return True
    if first.text.startswith('"'):
        return header.text.startswith('"') and first.text.count('"') < 2 * len(first.cells)
    indent = len(header.text) - len(header.text.lstrip(" "))
    return indent > first.text.find(first.cells[0]) + len(first.cells[0])


def could_be_header(rows: Sequence[Row], kinds: str) -> bool:
    """Tell whether the first of these rows of data might as well be names, such as years."""
    if len(rows) < 2:
        return False
    years, *later = ([c for c in row.cells if re.fullmatch(r"(19|20)\d\d", c)] for row in rows[:3])
    is_years = len(years) == rows[0].values and years == sorted(set(years)) and not any(later)
    return is_years or _words_over_values(rows[0], kinds) > 0
