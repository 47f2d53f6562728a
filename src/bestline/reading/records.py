"""What every format gives back."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import polars as pl

    from bestline.ledger import Ledger, Places

PlaceOf = Callable[[int], str]


class ColumnInfo(NamedTuple):
    """A column of a table. It is usable if it holds numbers or dates."""

    name: str
    position: int
    usable: bool


class Block(NamedTuple):
    """Some rows of the selected columns, and the ledger of the lines skipped among them.

    Numbers and dates come as a `Column` or a Polars series, and keys as a list or a series.
    """

    columns: tuple[pl.Series, ...]
    places: Places
    ledger: Ledger

    @property
    def size(self) -> int:
        return len(self.places.numbers)


class Columns(NamedTuple):
    """The 0-based position and name of each chosen column. The numbers start with x and y."""

    numbers: list[tuple[int, str]]
    keys: list[tuple[int, str]]


# Yields each block with the file's bytes read so far, and returns an account of what was read.
Reading = Generator[tuple[Block, int], None, str]


class Found(NamedTuple):
    """The table in one file. `names` is empty if it has no header."""

    names: list[str]
    usable: list[bool]
    is_text: bool
    rows_hint: int | None
    read: Callable[[Columns], Reading]
