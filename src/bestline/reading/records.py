"""What every format gives back."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import polars as pl

Place = Callable[[int], str]


class ColumnInfo(NamedTuple):
    """A column of a table. It is usable if it holds numbers or dates."""

    name: str
    position: int
    usable: bool


class Block(NamedTuple):
    """Some rows of the selected columns. `place(i)` names row i, as in "line 12"."""

    columns: tuple[pl.Series, ...]
    place: Place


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
