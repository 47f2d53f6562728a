"""Find the table in a file or in pasted text, and read its columns in blocks."""

from bestline.reading.records import Block, ColumnInfo
from bestline.reading.table import Selection, Table, read, read_content

__all__ = ["Block", "ColumnInfo", "Selection", "Table", "read", "read_content"]
