"""How lines of text divide into cells, and which way a file does it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bestline.reading.cells.kinds import DATE, EMPTY, MISSING, NUMBER, kind_of
from bestline.reading.options import ReadOptions

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# A Markdown row or a typed point; one of the two groups is what it holds.
WRAPPED = r"^\s*(?:\|(.*?)\|?|[(\[{]+([^()\[\]{}]*)[)\]}]+\s*[,;]?)\s*$"
SPACED_CELL = r'"(?:[^"]|"")*"[^ \t\r]*|[^ \t\r]+'
SPACED_STAMP = r"([0-9][-/.][0-9]+) ([0-9]{1,2}:[0-9]{2})"
COMMENT = r'^\s*"?(?:#|//|%[ %])'
_SAMPLE_LINES = 60


class Row(NamedTuple):
    """A line (or several, if a quoted cell spans them), with one letter for each cell's kind."""

    line: int
    text: str
    cells: list[str]
    kinds: str
    is_blank: bool

    @property
    def values(self) -> int:
        """The count of numbers and dates."""
        return self.kinds.count(NUMBER) + self.kinds.count(DATE)

    @property
    def filled(self) -> int:
        """The count of cells that are not empty."""
        return len(self.kinds) - self.kinds.count(EMPTY)

    @property
    def start(self) -> int:
        """The first column that is not empty."""
        return len(self.kinds) - len(self.kinds.lstrip(EMPTY))

    def kind(self, column: int) -> str:
        """Return a cell's kind, also past the end of a short row."""
        return self.kinds[column : column + 1] or EMPTY

    @property
    def is_comment(self) -> bool:
        """Whether it starts with a comment sign, rather than with an error such as #N/A."""
        return self.kinds[:1] != MISSING and bool(re.match(COMMENT, self.text))


class Dialect(NamedTuple):
    """A separator, where a space stands for any run of spaces and tabs."""

    separator: str
    is_wrapped: bool
    options: ReadOptions
    has_stamps: bool = False  # whether a date, a space and a time are one cell

    @property
    def escaped(self) -> str:
        """The separator, for use in a pattern."""
        return rf"\x{ord(self.separator):02x}"

    @property
    def blank(self) -> str:
        """A pattern for lines that hold nothing: empty cells, a ruled line or a code fence."""
        filler = rf'\s"\x1a{self.escaped}'
        rule = "-" if self.separator == "|" else "[-=_]{3}"
        brackets = r"\[\]" if self.is_wrapped else ""
        return rf"^[{filler}{brackets}]*$|^[{filler}+:]*{rule}[-=_+:{filler}]*$|^\s*```"

    def rows(self, text: str, line: int = 1) -> Iterator[Row]:
        """Yield the rows of a text whose first line has this number."""
        blank = re.compile(self.blank)
        for record, cells in self.records(text):
            kinds = "".join([kind_of(cell, self.options) for cell in cells])
            yield Row(line, record, cells, kinds, bool(blank.match(record)))
            line += record.count("\n") + 1

    def row(self, text: str, line: int = 1) -> Row:
        """Return the row on one line."""
        return next(self.rows(text + "\n", line))

    def records(self, text: str) -> Iterator[tuple[str, list[str]]]:
        """Yield each row's text and its stripped cells. Every line must end in a line feed."""
        start = 0
        while start < len(text):
            end = text.index("\n", start)
            line = text[start:end]
            if self.is_wrapped:
                line = re.sub(WRAPPED, r"\1\2", line)
            if self.separator == " ":
                line = re.sub(SPACED_STAMP, r"\1T\2", line, count=1) if self.has_stamps else line
                cells = [_unquoted(cell) for cell in re.findall(SPACED_CELL, line)]
            elif '"' not in line:
                cells = line.split(self.separator)
            elif self.is_wrapped:
                cells = self._quoted_cells(line + "\n", 0)[0]
            else:
                cells, end = self._quoted_cells(text, start)
            yield text[start:end].rstrip("\r"), [cell.strip() for cell in cells]
            start = end + 1

    def _quoted_cells(self, text: str, start: int) -> tuple[list[str], int]:
        # Unlike the csv module, this takes a quote that never closes properly as a plain
        # character, so an inch or ditto mark cannot swallow the rows below it.
        stop = self.escaped
        quoted = rf'"(?!\r?\n[^"]*{stop}"\r?\n)(?:[^"]|"")*+"'
        pattern = re.compile(rf"(?: *({quoted})[ \r]*|([^{stop}\n]*))([{stop}\n])")
        cells = []
        for match in pattern.finditer(text, start):
            cells.append(_unquoted(match[1]) if match[1] else match[2])
            if match[3] == "\n":
                break
        return cells, match.end() - 1


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def likely_dialects(text: str, options: ReadOptions) -> list[Dialect]:
    """Return the dialects worth trying on a first block, the likeliest first."""
    sample = [line for line in _spread_lines(text) if not re.match(r"\s*#\s", line)]
    wrapped = [line for line in sample if re.match(WRAPPED, line) and re.search(r"\d", line)]
    is_wrapped = 2 * len(wrapped) > sum(bool(re.match(r"\W*\d", line)) for line in sample)
    declared = re.match(r'"?sep=(.)"?\W*?\n', text, re.IGNORECASE)
    if separator := options.separator or (declared and declared[1].isascii() and declared[1]):
        return [Dialect(separator, is_wrapped, options)]
    dialects = [Dialect(separator, is_wrapped, options) for separator in SEPARATORS]
    votes: Counter[str] = Counter()
    for line in sample:
        votes.update(_vote(line, dialects))
    if votes["\t"] and _tabs_only_align(sample):
        votes[" "] += votes.pop("\t")
    present = [d for d in dialects if votes[d.separator] or d.separator in text]
    return sorted(present, key=lambda dialect: -votes[dialect.separator]) or dialects[-1:]


def _spread_lines(text: str) -> list[str]:
    """Return lines from all over the text."""
    step = len(text) // _SAMPLE_LINES
    lines, start = [], 0
    while start < len(text):
        end = text.index("\n", start)
        lines.append(text[start : min(end, start + 1000)])
        start = text.find("\n", max(end, start + step)) + 1 or len(text)
    return lines


def _vote(line: str, dialects: Sequence[Dialect]) -> dict[str, int]:
    """Vote for the separator that leaves only values, or else the rarest that leaves two."""
    if re.search(r"\d\)[\s,]*\(-?\d+,", line):  # several points on a line are not a row
        return {}
    rows = {
        dialect.separator: row
        for dialect in dialects
        if (dialect.separator in line or (dialect.separator == " " and "\t" in line))
        and (row := dialect.row(line)).values >= 2
    }
    # In "1 250,5" the space parts two numbers, but in "2026-01-05 10:30:00,5" the comma does.
    for separator in "\t;|, " if ":" in line else "\t;| ,":
        if separator in rows and not rows[separator].kinds.strip(NUMBER + DATE + MISSING + EMPTY):
            return {separator: 8}
    # Any sentence with two numbers in it would vote for spaces.
    return {separator: 1 if separator == " " else 8 for separator in list(rows)[:1]}


def _tabs_only_align(sample: Sequence[str]) -> bool:
    """Tell whether tabs were typed to line columns up, so that their count means nothing."""
    lines = [line.rstrip() for line in sample if re.match(r"\s*-?\d", line)]
    counts = {line.count("\t") for line in lines}
    return len(counts) > 1 and len({len(line.split()) for line in lines}) == 1
