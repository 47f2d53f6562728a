"""Read a table into plain rows, to compare with what was written."""

import re

import pytest

from bestline.errors import DataError
from bestline.reading import Table, read_content


def select(content, x=None, y=None, numbers=(), keys=(), **options):
    table = content if isinstance(content, Table) else read_content(content, "data", **options)
    return table.select(x, y, numbers, keys)


def rows_of(selection):
    return [
        row
        for block in selection.blocks()
        for row in zip(*(column.to_list() for column in block.columns), strict=True)
    ]


def rows(content, *columns, **options):
    return rows_of(select(content, *columns, **options))


def refused(message):
    """Expect a DataError holding this text, where "..." stands for anything."""
    return pytest.raises(DataError, match=".*".join(map(re.escape, message.split("..."))))
