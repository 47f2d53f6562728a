"""Tell a file's format from its first bytes, whatever its name."""

import re

from bestline.errors import DataError
from bestline.reading.names import Request
from bestline.reading.options import Options
from bestline.reading.records import Found
from bestline.reading.source import Chunks, Source
from bestline.reading.text import line_blocks

_COLUMNAR = {b"PAR1": "Parquet", b"ARROW1": "Arrow", b"\xff\xff\xff\xff": "Arrow stream"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def find_table(source: Source, request: Request, options: Options) -> Found:
    """Return the table in a source. Each format's code is loaded only when it is needed."""
    head = source.head()
    if head.startswith(_WORKBOOKS):
        from bestline.reading.workbook import workbook

        _refuse_options(options, "a workbook", "separator", "encoding")
        return workbook(source, request, options)
    _refuse_options(options, "a file that is not a workbook", "sheet")
    for magic, name in _COLUMNAR.items():
        if head.startswith(magic) and not head[:8].replace(b",", b"").isalnum():
            from bestline.reading.typed import columnar

            _refuse_options(options, name, "separator", "encoding", "header_line")
            return columnar(source, name, options)
    return _in_text(source, head, request, options)


def _in_text(source: Source, head: bytes, request: Request, options: Options) -> Found:
    encoding = source.encoding or options.encoding

    def blocks() -> Chunks:
        return line_blocks(source.chunks(), encoding)

    first = b"".join(block for block, _ in line_blocks([(head, 0)], encoding))
    size = None if source.is_packed else source.size
    rows_hint = size and size * first.count(b"\n", 0, 1 << 16) // max(min(len(first), 1 << 16), 1)
    if re.match(rb'\s*\{\s*"', first):
        from bestline.reading.typed import json_lines

        _refuse_options(options, "JSON Lines", "separator", "header_line")
        return json_lines(_whole_lines(first, head), blocks, rows_hint, options)
    from bestline.reading.delimited import delimited
    from bestline.reading.layout import find_layout

    layout = find_layout(_whole_lines(first, head).decode(), request, options)
    return delimited(layout, blocks, request, rows_hint)


def _whole_lines(first: bytes, head: bytes) -> bytes:
    """Leave out the last line if the first chunk may have cut it."""
    from bestline.reading.source import CHUNK_BYTES

    return first if len(head) < CHUNK_BYTES else first[: first.rfind(b"\n", 0, -1) + 1] or first


def _refuse_options(options: Options, what: str, *keywords: str) -> None:
    for keyword in keywords:
        if getattr(options, keyword) is not None:
            raise DataError(f"the option {keyword.replace('_', ' ')} does not apply to {what}")
