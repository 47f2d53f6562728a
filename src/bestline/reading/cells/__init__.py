"""What the text in a cell means: a number, a date, or nothing."""

from bestline.reading.cells.reader import CellReader

__all__ = ["CellReader"]
