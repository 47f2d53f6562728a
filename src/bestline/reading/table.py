"""A lazy table over one or more files, and a selection of its columns."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bestline.errors import DataError
from bestline.options import Span
from bestline.reading.names import Request, Wanted
from bestline.reading.options import MissingValues, ReadOptions
from bestline.reading.records import Block, ColumnInfo, Columns, Found

if TYPE_CHECKING:
    import polars as pl

    from bestline.reading.source import Stream

PathLike = str | os.PathLike[str]
_FILES_DESCRIBED = 3


def read(
    path_or_paths: PathLike | Iterable[PathLike],
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    header_line: int | None = None,
    missing_values: MissingValues = None,
) -> "Table":
    """Return a table to pass as `data=`. Nothing is read until it is used.

    Several paths are one data set, and "-" is standard input. The options are for what a file
    leaves open: `sheet` (a name or 1-based position), `separator`, `decimal` ("." or ","),
    `encoding`, `date_format` (as for strptime), `header_line` (from 1, or 0 for no header) and
    `missing_values` (more marks for a missing cell).
    """
    from bestline.reading.source import Stream

    paths = [path_or_paths] if isinstance(path_or_paths, str | os.PathLike) else path_or_paths
    sources = [
        Stream("standard input")
        if path == "-"
        else Stream(os.fspath(path), Path(path).expanduser().absolute())
        for path in paths
    ]
    if not sources:
        raise DataError("there is no file to read; give at least one path")
    options = ReadOptions(sheet, separator, decimal, encoding, date_format, header_line)
    return Table(sources, options.checked(missing_values))


def read_content(
    content: bytes | str, name: str, *, missing_values: MissingValues = None, **options: Any
) -> "Table":
    """Return the table in pasted text or an uploaded file, with the options of `read`."""
    from bestline.reading.source import Stream

    return Table([Stream(name, content=content)], ReadOptions(**options).checked(missing_values))


def parse_text(
    cells: "Sequence[str | None] | pl.Series", name: str, options: ReadOptions | None = None
) -> "pl.Series":
    """Read a column of strings as a file's cells are read."""
    import polars as pl

    from bestline.reading.cells import CellReader
    from bestline.reading.cells.numbers import NumberReader

    options = options or ReadOptions()
    reader = CellReader(options, NumberReader(options.decimal))
    return reader.read([pl.Series(name, cells, pl.String)], lambda row: f"position {row}")[0]


class Table:
    """Files to be read as one data set. `progress` is called with bytes done and their total."""

    def __init__(self, sources: Sequence["Stream"], options: ReadOptions) -> None:
        self._sources, self._options = sources, options
        self.rereadable = not any(source.is_pipe for source in sources)
        self.paths = tuple(source.path for source in sources if source.path)
        self.progress: Callable[[int, int | None], None] | None = None

    def __repr__(self) -> str:
        return f"<bestline table: {', '.join(source.name for source in self._sources)}>"

    def columns(self) -> list[ColumnInfo]:
        """List the columns. One with no name is called "column 3"."""
        found = self._find(self._sources[0], Request())
        return [ColumnInfo(_name(found, i), i + 1, usable) for i, usable in enumerate(found.usable)]

    def select(
        self,
        x: Wanted | None,
        y: Wanted | None,
        numbers: Sequence[Wanted] = (),
        keys: Sequence[Wanted] = (),
        exclude: Sequence[Span] = (),
    ) -> "Selection":
        """Choose x, y, more columns of numbers, and group keys. None leaves x or y to be found."""
        return Selection(self, Request(x, y, (*numbers, *keys)), 2 + len(numbers))

    def _find(self, source: "Stream", request: Request) -> Found:
        from bestline.reading.formats import find_table

        with _naming(source):
            return find_table(source, request, self._options)


class Selection:
    """Columns of a table, read in blocks. `names` is in the order x, y, numbers, keys."""

    def __init__(self, table: Table, request: Request, count: int) -> None:
        self._table, self._request, self._count = table, request, count
        self._accounts: list[str] = []
        self.options = table._options
        self._first = first = table._find(table._sources[0], request)
        with _naming(table._sources[0]):
            self._columns = request.resolve(first.names, first.usable)
        names = [_name(first, i) for i in self._columns]
        self.names = tuple(names if first.names else ["x", "y", *names[2:]])
        self.is_text = first.is_text
        sizes = [source.size for source in table._sources]
        self._size = None if None in sizes else sum(filter(None, sizes))
        self.rows_hint = first.rows_hint
        if first.rows_hint and self._size and sizes[0]:
            self.rows_hint = first.rows_hint * self._size // sizes[0]

    def blocks(self) -> Iterator[Block]:
        """Yield the rows, a block at a time. Missing cells are null."""
        from bestline.reading.cells.dates import clock_of, mixed_clocks

        self._accounts, before, clock = [], 0, None
        for source in self._table._sources:
            done, name = 0, source.name if len(self._table._sources) > 1 else ""
            for unplaced, done in self._blocks_of(source):
                block, x = _placed(unplaced, name), unplaced.columns[0]
                if x.null_count() < len(x) and clock_of(x) != (clock := clock or clock_of(x)):
                    raise mixed_clocks(str(block.places.at(x.is_not_null().arg_true()[0])), x.name)
                if self._table.progress:
                    self._table.progress(before + done, self._size)
                if len(x) or block.ledger.entries:
                    yield block
            before += done

    def describe(self) -> str:
        """Say in one line how the files were read. Call it after the last block."""
        more = len(self._accounts) - _FILES_DESCRIBED
        return " | ".join(self._accounts[:_FILES_DESCRIBED] + [f"and {more} more"] * (more > 0))

    def _blocks_of(self, source: "Stream") -> Iterator[tuple[Block, int]]:
        is_first = source is self._table._sources[0]
        found, columns = (self._first, self._columns) if is_first else self._alike(source)
        named = list(zip(columns, self.names, strict=True))
        with _naming(source):
            account = yield from found.read(Columns(named[: self._count], named[self._count :]))
        self._accounts.append(f"{source.name}: {account}")

    def _alike(self, source: "Stream") -> tuple[Found, list[int]]:
        """Find the first file's columns in a later one: by name, if both have a header."""
        asked = [self._request.x, self._request.y, *self._request.others]
        names = self._first.names or [""] * len(self._first.usable)
        wanted = [
            (names[i] or i + 1) if given is None else given
            for given, i in zip(asked, self._columns, strict=True)
        ]
        request = Request(wanted[0], wanted[1], tuple(wanted[2:]))
        found = self._table._find(source, request)
        if not found.names and len(found.usable) == len(names):
            return found, self._columns
        with _naming(source):
            return found, request.resolve(found.names, found.usable)


def _name(found: Found, column: int) -> str:
    return (found.names and found.names[column]) or f"column {column + 1}"


def _placed(block: Block, name: str) -> Block:
    return Block(block.columns, block.places.within(name), block.ledger.within(name))


@contextmanager
def _naming(source: "Stream") -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise error.about(source.name) from None
