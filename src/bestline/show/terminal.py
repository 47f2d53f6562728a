"""Text that the output can hold. Redirected on Windows, that is cp1252, which has no Greek."""

import codecs
import sys
import unicodedata

SPELLED_OUT = "bestline.spelled-out"  # the name of an error handler for `encode`
_PLAIN = {"Σ": "sum ", "ŷ": "y_hat", "ȳ": "y_bar", "\u0304": "_bar", "−": "-", "√": "sqrt"}
_PLAIN |= {"×": "*", "·": "*", "²": "^2", "±": "+/-", "–": "-", "⋮": ":", "≈": "~", "⁻": "^-"}


def _spelled(character: str) -> str:
    name = unicodedata.name(character, "")
    if character not in _PLAIN and name.startswith("GREEK") and "WITH" not in name:
        return name.split()[-1].lower() if "SMALL" in name else name.split()[-1].title()
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _PLAIN.get(character) or bare or ascii(character)[1:-1]


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spelled, error.object[error.start : error.end])), error.end


codecs.register_error(SPELLED_OUT, _spell_out)


def encodable(text: str) -> str:
    """Spell out whatever standard output cannot encode, so that `print` never fails."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text if text.isascii() else text.encode(encoding, SPELLED_OUT).decode(encoding)


def printable(text: str) -> str:
    """Spell out control characters, which could otherwise command a terminal."""
    return "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in text)
