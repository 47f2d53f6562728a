"""What one line below the header is. Only lines that are not plainly data come here."""

import re
from collections.abc import Sequence
from enum import IntEnum

from bestline.reading.cells.forms import ABSENT, NUMBER, TYPO, VALUES, WORD
from bestline.reading.decoding import NUL
from bestline.reading.text.dialect import Row
from bestline.reading.text.header import is_mistyped, may_be_labelled
from bestline.reading.text.layout import Layout
from bestline.reading.text.summaries import LABELS

_PROSE = r"(?i)[:=©]|^\W*(?:source|note|quelle|end)|^[*†(\[]|\w \w+ \w"


class Role(IntEnum):
    DATA = 0  # perhaps with a bad cell, which is refused when it is read
    EXCLUDED = 1
    NOTE = 2
    WORDS = 3  # where x and y belong: the heading of another table, or a fault
    HEADER = 4
    OTHER_TABLE = 5
    BLANK = 6  # from here on, each makes a gap
    COMMENT = 7
    TOTALS = 8


def classify(row: Row, layout: Layout, xy: Sequence[int], is_apart: bool) -> Role:
    """Judge a line by its cells in x and y, and by whether there is a gap above it."""
    kinds, header, model = "".join(map(row.kind, xy)), layout.heading.header, layout.sample[0]
    if header and row.cells == header.cells:
        return Role.HEADER
    if is_point(row, xy) or NUL in row.text:
        return Role.DATA
    if row.is_comment:
        is_data = may_be_labelled(row, layout.kinds, layout.dialect) if header else is_mistyped(row)
        return Role.DATA if is_data else Role.COMMENT
    lead = row.kinds[row.start :]
    label = " ".join(row.cells[row.start :][: len(lead) - len(lead.lstrip(WORD))])
    if not kinds.strip(VALUES + ABSENT):
        is_alone = row.filled == 1 and (is_apart or len(row.cells) < len(model.cells))
        is_prose = row.filled < model.filled and re.match(r"(?i)\W*(source|note)|.*:(\s|$)", label)
        return Role.NOTE if label and (is_alone or is_prose) else Role.DATA
    if row.values and any(each.is_in(label) for each in LABELS if is_apart or not each.is_vague):
        return Role.TOTALS
    if not row.is_bare and _is_note(row, layout, kinds, is_apart):
        return Role.NOTE
    has_gap = kinds != WORD * 2 and len(row.cells) == len(model.cells) and row.filled > 2
    is_words = not (kinds.strip(WORD + ABSENT) or row.is_bare or (has_gap and not is_apart))
    return Role.WORDS if is_words else Role.DATA


def is_point(row: Row, xy: Sequence[int]) -> bool:
    """Tell whether a row has values in x and y. After a lone comment sign, they do not count."""
    return not row.is_remark and all(row.kind(i) in VALUES for i in xy)


def _is_note(row: Row, layout: Layout, xy_kinds: str, is_apart: bool) -> bool:
    """Tell a note from a row of data with a mistake in it."""
    label, words = row.cell(row.start), row.kinds.count(WORD)
    if row.kind(row.start) != WORD:  # a footnote, as in "1) estimated from three readings"
        is_sentence = row.values < 2 and re.search(r"[^\W\d]{2} [^\W\d]+ [^\W\d]", row.text)
        return is_apart and (words > len(layout.kinds) or bool(is_sentence))
    sentence = row.text if layout.dialect.separator == " " and words > 1 else label
    if row.filled == 1 or not (is_apart or re.search(_PROSE, sentence)):
        return row.filled == 1
    if layout.kinds[row.start : row.start + 1] in VALUES:
        return True
    return not xy_kinds.strip(WORD + ABSENT) or row.filled < layout.sample[0].filled


def doubt_about(row: Row, layout: Layout, chosen: Sequence[int]) -> str:
    """Say why a row of data may not be what its cells say, if there is a reason."""
    width, count = len(layout.kinds), len(row.cells)
    if any(row.kind(i) in WORD + TYPO for i in chosen):
        return ""  # the cell will be named
    if row.is_comment and not all(each.is_comment for each in layout.sample[:2]):
        return "could be a comment or data"
    # A remark after the last cell is harmless, unless a number took the last text's place.
    is_pushed = layout.kinds[-1] + row.kind(width - 1) == WORD + NUMBER and row.filled > width
    is_long = is_pushed or row.kind(width) in VALUES + TYPO
    if (is_long or count < layout.fewest_cells) and not _lines_up(row, layout, max(chosen)):
        return f"has {count} cell{'s' * (count > 1)} where the table has {width}; correct it"
    gaps = {row.cell(i) for i in chosen if row.kind(i) in ABSENT and len(row.cell(i)) < 2}
    is_slip = layout.is_typed and gaps - set(layout.dialect.options.missing_values)
    return "lacks a number; fill it in" if is_slip else ""


def _lines_up(row: Row, layout: Layout, last: int) -> bool:
    """Tell whether, in padded columns, a row's cells up to `last` end where the table's do."""
    model = next((r.text for r in layout.sample if len(r.cells) == len(layout.kinds)), "")
    ours, theirs = ([m.end() for m in re.finditer(r"\S+", text)] for text in (row.text, model))
    is_padded = layout.dialect.separator == " " and "  " in model and not layout.is_typed
    return is_padded and ours[: last + 1] == theirs[: min(last + 1, len(ours))]
