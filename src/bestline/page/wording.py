"""The library's numbers and messages, as the page shows them."""

import re

from bestline import Line
from bestline.errors import DataError, Mend
from bestline.show.numbers import figure
from bestline.show.terminal import printable

_FLAG = re.compile(r"--([a-z-]+) (.+?) \(\w+= in Python\)")


def _as_field(mend: Mend) -> str:
    value = "" if mend.value is None else f" = {mend.value}"
    return f"“{mend.option.replace('_', ' ').capitalize()}”{value}"


def sentence(error: DataError) -> str:
    """Name the page's field where the message names a flag of the command."""

    def field(flag: re.Match[str]) -> str:
        value = "" if flag[2].isupper() else f" = {flag[2]}"
        return f"“{flag[1].replace('-', ' ').capitalize()}”{value} under Reading"

    text = printable(_FLAG.sub(field, error.worded(_as_field)))
    return f"{text}." if ": " in text else f"{text[0].upper()}{text[1:]}."


def readout(value: float, text: str | None = None) -> dict[str, str]:
    """Return a number unrounded, as text that JavaScript can read even if it is not finite."""
    unrounded = repr(value).replace("nan", "NaN").replace("inf", "Infinity")
    return {"value": unrounded, "text": (text or figure(value)).replace("-", "−")}


def readouts(line: Line) -> dict[str, dict[str, str]]:
    return {name: readout(*figures) for name, figures in line.view().readouts.items()}
