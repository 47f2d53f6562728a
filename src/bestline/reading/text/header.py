"""Tell the header from the titles, settings, units and mistyped rows around it."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from bestline.reading.cells.forms import (
    ABSENT,
    DATE,
    EMPTY,
    MEASURE,
    NUMBER,
    TYPO,
    UNIT,
    VALUES,
    WORD,
)
from bestline.reading.names import Request, fold
from bestline.reading.text.dialect import Dialect, Row


class Heading(NamedTuple):
    """A table's header, if it has one, and the line where its data starts."""

    header: Row | None
    names: list[str]
    start: int
    units: Sequence[str] = ()


def holds_names(row: Row, request: Request, dialect: Dialect) -> bool:
    """Tell whether the request names columns, and this row has them all."""
    wanted = request.header_names(len(row.cells))
    if not wanted or (row.kinds.count(NUMBER) == len(row.kinds) and min(wanted)[:1].isalpha()):
        return False
    wanted = {name.removesuffix(" error") for name in wanted}
    return any(
        wanted <= {fold(name).removesuffix(" error") for name in names}
        for names in _splittings(row, dialect)
    )


def find_heading(
    above: Sequence[Row], first: Row, kinds: str, request: Request, dialect: Dialect
) -> Heading:
    """Find the header among the rows above `first`, for a table with columns of these kinds."""
    stack, start = _climb(above, first, kinds, dialect)
    if (forced := dialect.options.header_line) == 0:
        return Heading(None, [], stack[-1].line if stack else start)
    asked = request if request.header_names(len(kinds)) else Request("x", "y")
    named = [row for row in above if holds_names(row, asked, dialect)]
    named = [row for row in named if not row.is_comment] or named
    if forced:
        header = [row for row in above if row.line <= forced][-1]
    elif named and (named[-1] in stack or _names_in(named[-1], first, kinds, dialect)):
        header = named[-1]
    elif stack:
        header = max(stack, key=lambda row: _merit(row, len(kinds)))
    else:
        return Heading(None, [], start)

    names = _names_in(header, first, kinds, dialect) or [""] * len(kinds)
    rows = [row for row in above if row.line > header.line and not row.is_blank]
    rows = [row for row in rows if not row.is_comment or may_be_labelled(row, kinds, dialect)]
    below = list(takewhile(lambda row: _describes_columns(row, kinds), rows))
    data = rows[len(below) :]
    if kinds[0] == DATE and below and data and data[0].kinds.rstrip(EMPTY) == WORD:
        names[0] = data.pop(0).cells[0]  # pandas names its index below a header of several rows
    near = [*below, *(row for row in above if abs(row.line - header.line) == 1)]
    units = next((_units(row, kinds, dialect) for row in near if _is_units(row)), [])
    return Heading(header, names, (data or [first])[0].line, units)


def is_names(row: Row, kinds: str) -> bool:
    """Tell whether a row has names where a table of these kinds has values."""
    pairs = [(row.kind(i), kind) for i, kind in enumerate(kinds) if kind in VALUES]
    words = sum(own == WORD for own, _ in pairs)
    if any(own == kind for own, kind in pairs):
        has_gap = any(own in ABSENT and kind == NUMBER for own, kind in pairs[1:])
        is_remark = row.is_comment or ":" in row.cells[0]
        return words >= 2 and row.values < 2 and not (has_gap or is_remark)
    others = sum(own in MEASURE + DATE for own, _ in pairs)  # as "450 nm" over plain numbers
    if row.is_bare and any(own == TYPO for own, _ in pairs):
        return False
    is_named = others > 1 or (words + others > 0 and DATE not in row.kinds)
    return is_named and (row.filled >= 2 or row.kinds == EMPTY + WORD)


def is_setting(row: Row, first: Row, is_apart: bool) -> bool:
    """Tell a title or a setting such as "Gain: 2" from a first row with a mistake in it."""
    if row.kind(row.start) != WORD or row.is_bare:
        return row.kinds == DATE and first.kind(0) != DATE
    if first.kind(row.start) == WORD:  # the table's own rows start with a label too
        is_short = is_apart and row.filled < first.filled - 1
        return not row.values or ":" in row.text or row.filled > first.filled or is_short
    return is_apart or row.filled != first.filled or bool(re.search("[:=]", row.text))


def could_be_header(rows: Sequence[Row]) -> bool:
    """Tell whether the first of these rows might as well be names: years, or numbered columns."""
    first, *later = (
        [c for c, k in zip(r.cells, r.kinds, strict=True) if k in VALUES] for r in rows[:3]
    )
    if not later or not all(map(str.isdecimal, first)) or first != sorted(set(first), key=int):
        return False
    is_year = re.compile(r"(19|20)\d\d").fullmatch
    if all(map(is_year, first)):
        return not any(is_year(cell) for cells in later for cell in cells)
    is_count = int(first[-1]) - int(first[0]) == len(first) - 1 and len(rows[0].cells) > 2
    return is_count and not any(
        cell.isdecimal() for cells in later for cell in cells[-len(first) :]
    )


def _climb(above: Sequence[Row], first: Row, kinds: str, dialect: Dialect) -> tuple[list[Row], int]:
    """Walk up from the data. Return the rows that could be its header, and where data starts."""
    stack: list[Row] = []
    start, is_apart, past_title = first.line, False, False
    for row in reversed(above):
        if row.is_blank or not row.text.strip("#/% \t"):
            if stack or past_title:
                break
            is_apart = True
        elif is_names(row, kinds) and _names_in(row, first, kinds, dialect):
            stack.append(row)
        elif _is_units(row) or (row.is_comment and not is_mistyped(row)):
            continue
        elif stack:
            break
        elif is_setting(row, first, is_apart or past_title):
            if past_title or (is_apart and row.filled > 1):
                break
            past_title = True
        elif not past_title:
            start = row.line  # a row with a gap or a slip in it
    return stack, start


def may_be_labelled(comment: Row, kinds: str, dialect: Dialect) -> bool:
    """Tell whether a comment has the table's cells, so that its sign may start a label."""
    return dialect.separator != " " and kinds[0] == WORD and comment.kinds[1:] == kinds[1:]


def is_mistyped(comment: Row) -> bool:
    """Tell whether what seems a comment, such as "# 52" or "#,52", may be a point with a slip."""
    return comment.is_bare and bool(re.fullmatch(r"\s*[#%](?:\S+\s*\S*|\s\S+)\s*", comment.text))


def _describes_columns(row: Row, kinds: str) -> bool:
    """Tell units or short names from a row such as "1,high,low" or "Ana,absent,absent"."""
    is_labelled = any(row.kind(i) == kind == WORD for i, kind in enumerate(kinds))
    words = [cell for cell, kind in zip(row.cells, kinds, strict=False) if kind in VALUES]
    are_plain = all(word.isalpha() and not re.fullmatch(UNIT, word) for word in words)
    is_data = row.kind(0) in NUMBER + DATE or (is_labelled and are_plain)
    is_partial = row.start and not row.values and WORD in row.kinds  # as a logger's ",,Avg"
    return bool(is_partial) or _is_units(row) or (is_names(row, kinds) and not is_data)


def _is_units(row: Row) -> bool:
    words = [cell for cell, kind in zip(row.cells, row.kinds, strict=True) if kind in WORD + TYPO]
    units = sum(bool(re.fullmatch(UNIT, word)) for word in words)
    return len(row.cells) > 1 and not row.values and 3 * units > 2 * len(words)


def _units(row: Row, kinds: str, dialect: Dialect) -> list[str]:
    cells = [re.sub(r"^[(\[](.*)[)\]]$|^-+$", r"\1", cell) for cell in row.cells]
    # Between spaces, there is no telling which columns have no unit.
    return cells if dialect.separator != " " or len(cells) == len(kinds) else []


def _merit(row: Row, width: int) -> tuple[bool, bool, int, int]:
    distinct = len(set(row.cells[:width]) - {""})
    is_units = _is_units(row)  # of two rows that could be units, the upper holds the names
    return not row.is_comment, not is_units, distinct, -row.line if is_units else row.line


def _names_in(header: Row, first: Row, kinds: str, dialect: Dialect) -> list[str]:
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
    names = [" ".join(cell.split()) for cell in row.cells] or [""]
    if dialect.separator != " " and not (row.is_comment and len(names) == 1):
        return [[re.sub(r"^(#+|//|%) ", "", names[0]), *names[1:]]]
    text = re.sub(r"^\s*(#+|//|%|\w+:\s|~A\w*)\s*", "", row.text).strip()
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
