"""Match the columns that a user names to those that a table has."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from bestline.errors import DataError

Wanted = str | int
_LISTED = 30


class NoSuchColumn(DataError):
    """This table lacks a column that was asked for, though another table may have it."""


def fold(name: str) -> str:
    """Reduce a name to what matters when it is typed: not case, spacing or a comment sign."""
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return name.lstrip("# ") or name


def quoted(text: str) -> str:
    """Quote a user's text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(names: Sequence[str]) -> str:
    """List names for a message."""
    shown = ", ".join(quoted(name) for name in names[:_LISTED])
    return shown if len(names) <= _LISTED else f"{shown} and {len(names) - _LISTED:,} more"


def find_column(wanted: Wanted, names: Sequence[str]) -> int:
    """Return the 0-based column: by exact name, then by loose name, then by 1-based position."""
    if isinstance(wanted, str):
        found = [i for i, name in enumerate(names) if name == wanted]
        found = found or [i for i, name in enumerate(names) if fold(name) == fold(wanted)]
        if len(found) > 1:
            raise DataError(
                f"columns {found[0] + 1} and {found[1] + 1} are both called {quoted(wanted)}; "
                "choose one by its position"
            )
        if found:
            return found[0]
    if _is_position(wanted, len(names)):
        return int(wanted) - 1
    known = (
        f"the columns are {listing(names)}"
        if any(names)
        else f"there is no header, so give a position from 1 to {len(names)}"
    )
    raise NoSuchColumn(
        f"there is no column {quoted(wanted) if isinstance(wanted, str) else wanted}; {known}"
    )


def _is_position(wanted: Wanted, width: int) -> bool:
    digits = str(wanted).strip()
    return digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= width


class Request(NamedTuple):
    """The columns asked for. An x or y of None is to be chosen."""

    x: Wanted | None = None
    y: Wanted | None = None
    others: tuple[Wanted, ...] = ()

    def header_names(self, width: int) -> set[str]:
        """Return the folded names that only a header can supply, in a table this wide."""
        return {
            fold(wanted)
            for wanted in (self.x, self.y, *self.others)
            if isinstance(wanted, str) and not _is_position(wanted, width)
        }

    def resolve(self, names: Sequence[str], usable: Sequence[bool]) -> list[int]:
        """Return the 0-based columns of x, y and the others."""
        names = names or [""] * len(usable)
        others = [find_column(wanted, names) for wanted in self.others]
        pair = [None if wanted is None else find_column(wanted, names) for wanted in self[:2]]
        folded = [fold(name) for name in names] if None in pair else []
        for axis, default in enumerate("xy"):
            if pair[axis] is None and default in folded:
                column = find_column(default, names)
                pair[axis] = None if column in pair + others else column
        free = [i for i, is_usable in enumerate(usable) if is_usable and i not in pair + others]
        if None in pair and len(free) != pair.count(None):
            usable = [ok and i not in others for i, ok in enumerate(usable)]
            raise _cannot_choose(names, usable, too_many=len(free) > pair.count(None))
        return [free.pop(0) if column is None else column for column in pair] + others


def _cannot_choose(names: Sequence[str], usable: Sequence[bool], too_many: bool) -> DataError:
    labels = [name or str(i + 1) for i, name in enumerate(names)]
    candidates = listing([label for label, ok in zip(labels, usable, strict=True) if ok])
    if too_many:
        return DataError(
            f"the columns {candidates} hold numbers or dates; "
            "choose two with -x and -y (x and y in Python)"
        )
    return NoSuchColumn(
        f"a line needs a column of numbers for x and another for y, but of {listing(labels)}, "
        + (f"numbers are only in {candidates}" if candidates else "none holds numbers")
    )
