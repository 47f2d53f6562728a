"""The least-squares straight line: exact, fast, and explained."""

from bestline.errors import DataError

__version__ = "0.1.0"
__all__ = ["DataError"]
