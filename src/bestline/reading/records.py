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


class Found(NamedTuple):
    """The table in one file. `names` is empty if it has no header."""

    names: list[str]
    usable: list[bool]
    is_text: bool
    rows_hint: int | None
    # Takes the 0-based columns, their names, and how many of them are not keys. Yields each
    # block with the bytes of the file read so far, and returns an account of what was read.
    read: Callable[[list[int], list[str], int], Generator[tuple[Block, int], None, str]]
