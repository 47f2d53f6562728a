"""The options that settle what a file leaves open."""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

from bestline.errors import DataError

MissingValues = str | float | Iterable[str | float] | None
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}


class Options(NamedTuple):
    """The keywords of `read`. None leaves the choice to the reader."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    header_line: int | None = None
    missing_values: tuple[str, ...] = ()

    def checked(self, missing_values: MissingValues) -> "Options":
        """Return the options in their standard spelling, or refuse one that makes no sense."""
        separator = self.separator and _SEPARATOR_WORDS.get(self.separator, self.separator)
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
            raise DataError(f"the separator must be one character, tab or space, not {separator!r}")
        if self.decimal not in (None, ".", ","):
            raise DataError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        if self.header_line is not None and self.header_line < 0:
            raise DataError("the header line is counted from 1; give 0 if there is no header")
        if self.date_format is not None and "%" not in self.date_format:
            raise DataError(f"write the date format like %d/%m/%Y, not {self.date_format!r}")
        try:
            codecs.encode("", self.encoding or "utf-8").decode(self.encoding or "utf-8")
        except (LookupError, TypeError, AttributeError):
            raise DataError(f"{self.encoding!r} is not an encoding; try utf-8 or cp1252") from None
        if isinstance(missing_values, str | int | float):
            missing_values = [missing_values]
        marks = tuple(str(mark).strip() for mark in missing_values or ())
        return self._replace(separator=separator, missing_values=marks)


def flag(keyword: str, value: str) -> str:
    """Name an option so that users of the command and of Python can both follow."""
    return f"--{keyword.replace('_', '-')} {value} ({keyword}= in Python)"
