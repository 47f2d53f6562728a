"""The library's numbers and messages, as the page shows them."""

import re
from fractions import Fraction
from typing import Any

from bestline import Fit
from bestline.errors import DataError
from bestline.show.least_squares import shown_r_squared
from bestline.show.numbers import figure, printable, share

_FLAG = re.compile(r"--([a-z-]+) (.+?) \(\w+= in Python\)")


def sentence(error: DataError) -> str:
    """Name the page's field where the message names a flag of the command."""

    def field(flag: re.Match[str]) -> str:
        value = "" if flag[2].isupper() else f" = {flag[2]}"
        return f"“{flag[1].replace('-', ' ').capitalize()}”{value} under Reading"

    text = printable(_FLAG.sub(field, str(error)))
    return f"{text}." if ": " in text else f"{text[0].upper()}{text[1:]}."


def readout(value: float, text: str | None = None) -> dict[str, Any]:
    """Return a number unrounded, as text that JavaScript can read even if it is not finite."""
    unrounded = repr(value).replace("nan", "NaN").replace("inf", "Infinity")
    return {"value": unrounded, "text": (text or figure(value)).replace("-", "−")}


def readouts(fit: Fit) -> dict[str, Any]:
    """Return the four figures of every view. As in a report, their text leaves out noise."""
    equation = fit._caption()
    r_squared = shown_r_squared(equation, fit.r_squared, fit.through_origin)
    return {
        "slope": readout(fit.slope, figure(equation.slope)),
        "intercept": readout(fit.intercept, figure(equation.height(Fraction(0)))),
        "r_squared": readout(fit.r_squared, share(r_squared)),
        "rss": readout(fit.rss, "0" if equation.is_exact else None),
    }
