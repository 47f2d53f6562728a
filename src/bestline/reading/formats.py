"""Tell a file's format from its first bytes, whatever its name."""

import re

from bestline.errors import DataError
from bestline.reading.lines import count_byte, line_blocks
from bestline.reading.names import Request
from bestline.reading.options import ReadOptions
from bestline.reading.records import Found
from bestline.reading.source import Chunks, Stream

_COLUMNAR = {b"PAR1": "Parquet", b"ARROW1": "Arrow", b"\xff\xff\xff\xff": "Arrow stream"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def find_table(source: Stream, request: Request, options: ReadOptions) -> Found:
    """Return the table in a source. Each format's code is loaded only when it is needed."""
    head, _ = next(source.peek(), (b"", 0))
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
    return _in_text(source, request, options)


def _in_text(source: Stream, request: Request, options: ReadOptions) -> Found:
    encoding = source.encoding or options.encoding

    def blocks() -> Chunks:
        return line_blocks(source.chunks(), encoding)

    first, done = next(line_blocks(source.peek(), encoding), (b"", 0))
    rows_hint = source.size and done and source.size * count_byte(first, "\n") // done
    if re.match(rb'[\s\[]*\{\s*"', first):
        from bestline.reading.json_lines import json_lines

        _refuse_options(options, "JSON Lines", "separator", "header_line")
        return json_lines(first, blocks, rows_hint, options)
    from bestline.reading.text.delimited import delimited
    from bestline.reading.text.layout import find_layout

    layout = find_layout(first.decode(), request, options)
    return delimited(layout, blocks, request, rows_hint)


def _refuse_options(options: ReadOptions, what: str, *keywords: str) -> None:
    for keyword in keywords:
        if getattr(options, keyword) is not None:
            raise DataError(f"the option {keyword.replace('_', ' ')} does not apply to {what}")
