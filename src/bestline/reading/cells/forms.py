"""The one parser of cells.

Cells that differ only in their digits have one shape: 12.5 and 47.1 are both 00.0. A shape is
parsed once, into a form that says what it is and which of its digits mean what.
"""

import re
from functools import lru_cache
from typing import NamedTuple

NUMBER, MEASURE, DATE, WORD, TYPO, MISSING, EMPTY = "nmdwt- "  # a measure has a unit: 5 kg
VALUES, ABSENT = NUMBER + MEASURE + DATE, MISSING + EMPTY
GLUE = "\u2060"  # a space that does not part two cells
ZEROS = str.maketrans("123456789", "0" * 9)

UNIT = (
    r"[(\[].*[)\]]|.*[/°%‰µμΩ^²³℃$€£].*|[hdCFT]|[kMGcdmunp]?(?:m|s|g|V|A|N|L|l|J|W|K|M|Hz|Pa|eV)"
    r"|[kMm]?(?:mol|bar|Wh|[Oo]hms?)|(?i:units?:?|sec|min|hr|deg.*|pp[mbt]|in|ft|lb|oz|dB|rpm|mph"
    r"|psi|atm|second|minute|hour|day|year|volt|amp|gram|meter|metre|count|percent|AU|yr)s?"
)
# Months in other languages are dates too, so that the message can say why they are not read.
MONTH = (
    r"(?i:jan|ene|gen|f[eé][bv]|m[aä]r|mrt|a[pbv]r|ma[yig]|mei|ju[nli]|giu|lug|au[g]|ago|aoû"
    r"|se[pt]|o[ckut]t|nov|d[eéi][cz])[a-zA-Zéûäç]{0,7}"
)
CLOCK = r"0+:00(?::00)?(?:[.,]0+)?(?: ?[AaPp][Mm])?"
# With no year, only English is taken: "12 mag" is a magnitude.
_SHORT_MONTH = r"(?i:jan|feb|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug|sept?|oct|nov|dec)"
_DAY = (
    r"0000[-/M]00?|00?/0000|0000[-/.]00?[-/.]00?|00?([-/.])00?\1(?:00|0000)|0000[- ]?Q0|Q0[- /]0000"
    rf"|0000[- ]{MONTH}(?:[- ]00?)?|0000年00?月(?:00?日)?|(?:[A-Za-z]{{3,9}},? )?"
    rf"(?:00?[a-z]{{0,2}}[-/. ]*)?{MONTH}[-/. ]*(?:00?[a-z]{{0,2}}[-/, ]+|, )?(?:00|0000)"
    rf"|00?[- ]{_SHORT_MONTH}|{_SHORT_MONTH}[- ]0"
)
_DATE = rf"(?:{_DAY})(?:[T ,_]+{CLOCK} ?[A-Z]{{0,4}}(?:[-+][0:]{{2,5}})?)?|-?{CLOCK}"
_MISSING = (
    r"(?i:na|n/a|n\.a\.|<na>|[-+]?nan|nat|null|none|\\n|\.+|…|:(?: [a-z]{1,2})?|[-—]+|\*+|##+"
    r"|err:0+|#(?:n/a|nv|div/0!|name\?|(?:null|num|ref|value|spill|calc|error|wert|zahl|bezug)!))"
)
_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|kr\.?|zł|Kč"
_SAME_CURRENCY = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "kr.": "kr"}
_DIGITS = r"[.,]?0(?:0|[.,]0|[ ']000(?!0))*+\.?"
_EXPONENT = r"(?:[eE][-+]?|[dD][-+])0{1,4}"
_NUMBER = (
    r"(?P<before>(?:(?i:est|prelim|prov|proj|approx)(?:imate[dly]*|inary|isional|ected)?|ca|Ca(?=\.))"
    r"\.? )?"
    rf"(?P<sign>[-+(]?)(?:(?P<money>{_CURRENCY}) ?(?P<inner>[-+(]?))?"
    rf"(?P<value>{_DIGITS})(?P<value_power>{_EXPONENT})?"
    rf"(?: ?(?:±|\+/?-) ?(?P<error>{_DIGITS})(?P<error_power>{_EXPONENT})?)?"
    rf"(?: ?(?P<symbol>{_CURRENCY}|%))?(?P<close>[-)]?)"
    r"(?:(?P<mark> ?(?:[*†‡#]+|\[\w{1,4}\]|\(\w{1,4}\))| [bcefnpruzEPR]| (?:[bde][ep]|bd|bu|dep))"
    r"|(?P<unit> ?(?:[^\W\d]|[°‰℃])[^\s,;]{0,11}| ° [CF]))?"
)
# After a number, these are a multiplier, an ordinal, or a slip for a digit.
_NO_UNIT = r" ?(?:k|bn|mn|mio|mln|[mb]illion|thousand)\.?|[KMBOoIleE]|st|nd|rd|th|\D?0.*"
_PLAIN_CHARACTERS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    f"−–’\u00a0\u202f\u2009\u3000{GLUE}", "--'     "
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")


class Numeral(NamedTuple):
    """A number within a shape. The slices count digits, not characters."""

    shape: str  # of its digits and marks, such as 0,000.00
    digits: slice
    sign: int
    power: slice
    power_sign: int


class Form(NamedTuple):
    kind: str
    value: Numeral | None = None
    error: Numeral | None = None  # after a ±
    unit: str = ""
    symbol: str = ""  # a currency or a % sign, which need not be in every cell
    is_marked: bool = False  # as by a footnote


def tidy(text: str) -> str:
    """Write wide characters, typographic signs and powers of ten as a keyboard does."""
    if not text.isascii():
        text = text.translate(_PLAIN_CHARACTERS)
    if not any(sign in text for sign in "×xX*·"):
        return text
    power = r" ?[×xX*·] ?10(?:\^([-+]?\d+)|([⁺⁻]?[⁰¹²³⁴-⁹]+))"
    return re.sub(power, lambda m: "e" + (m[1] or m[2].translate(_SUPERSCRIPTS)), text)


def shape_of(cell: str) -> str:
    return tidy(cell).translate(ZEROS).strip()


def digits_in(match: re.Match[str], group: str) -> slice:
    """Say which of a shape's digits are in a group."""
    start, end = match.span(group)
    return slice(match.string.count("0", 0, max(start, 0)), match.string.count("0", 0, max(end, 0)))


@lru_cache(maxsize=8192)
def form_of(shape: str) -> Form:
    # Patterns are compiled when first needed, so a clean file never pays for most of them.
    if plain := re.fullmatch(r"(-?)(?P<value>0+(?:\.0+)?)", shape):
        sign = -1 if plain[1] else 1
        return Form(NUMBER, Numeral(plain[2], digits_in(plain, "value"), sign, slice(0), 1))
    if not shape:
        return Form(EMPTY)
    if shape.lower().lstrip("+-") in ("inf", "infinity"):
        return Form(NUMBER)
    if len(shape) > 400 or (shape.isalpha() and not re.fullmatch(r"(?i)n[aou].{0,2}|.", shape)):
        return Form(WORD)
    if re.fullmatch(_MISSING, shape):
        return Form(MISSING)
    if "0" not in shape:
        return Form(WORD)
    if re.fullmatch(_DATE, shape):
        return Form(DATE)
    if form := _number_form(shape):
        return form
    # A slip of the finger has few letters, and starts as a number does.
    starts_so = re.match(r"(?!0/\D)[-+<>~=.,'\"(]* ?(?:0|[lIoO][.,]0)", shape)
    return Form(TYPO if starts_so and sum(map(str.isalpha, shape)) <= 2 else WORD)


def _number_form(shape: str) -> Form | None:
    # Brackets round a value and its error only group them, as in (52 ± 1)e-3.
    grouped = re.fullmatch(rf"\((.*(?:±|\+/?-).*?)\)({_EXPONENT})?(.*)", shape)
    if not (match := re.fullmatch(_NUMBER, "".join(grouped.groups("")) if grouped else shape)):
        return None
    signs, unit = match["sign"] + (match["inner"] or "") + match["close"], match["unit"] or ""
    if signs not in ("", "+", "-", "()") or re.fullmatch(_NO_UNIT, unit):
        return None

    def numeral(name: str, sign: int) -> Numeral:
        power = "error_power" if grouped and grouped[2] else f"{name}_power"
        power_sign = -1 if "-" in (match[power] or "") else 1
        return Numeral(
            match[name], digits_in(match, name), sign, digits_in(match, power), power_sign
        )

    symbol = match["money"] or match["symbol"] or ""
    return Form(
        MEASURE if unit else NUMBER,
        numeral("value", 1 if signs in "+" else -1),
        numeral("error", 1) if match["error"] else None,
        unit.strip(),
        _SAME_CURRENCY.get(symbol, symbol),
        bool(match["before"] or match["mark"]),
    )


@lru_cache(maxsize=1024)
def decimals_in(shape: str, mark: str) -> int | None:
    """Count a numeral's digits after this decimal mark, or return None if it cannot be that."""
    # Groups of two before the last group are the Indian way: 12,34,567.
    grouped = r"0{1,3}(?:[, ']000)+|00?(?:,00)+,000" if mark == "." else r"0{1,3}(?:[. ']000)+"
    match = re.fullmatch(rf"(?:{grouped}|0*)(?:[{mark}](0*))?", shape)
    return len(match[1] or "") if match else None
