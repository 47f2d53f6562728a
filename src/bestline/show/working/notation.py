"""A formula as plain text, as MathML or as LaTeX."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from bestline.show.working.arithmetic import Operation, Term, Value

_Spelling: TypeAlias = Callable[[Value], str]

_RANK = {"+": 1, "−": 1, "×": 2, "/": 2, "²": 3}
_TOKEN = re.compile(r"S[xy]{2}|mean|RSS|[xuv]\u0304|-?[\d.]+(?:e[+-]\d+)?|\S")
_BARRED = {"x̄": "x", "ȳ": "y", "ū": "u", "v̄": "v"}


class Notation(NamedTuple):
    atom: Callable[[str], str]  # sets a number, or a symbol such as Sxy or mean(x²)
    square: Callable[[str], str]
    sign: Callable[[str], str]
    brackets: str
    fraction: str = ""  # none where a division is written along the line
    row: str = "{}"


def sides(line: Value, notation: Notation) -> list[str]:
    """Return the name, the formula, the formula with numbers and the result, without repeats."""
    # A column's sum is not written out again under its table.
    is_total = line.symbol.startswith("Σ")
    formula = line if is_total or not line.formula else line.formula
    terms: list[tuple[Term, _Spelling]]
    terms = [(line, _symbol), (formula, _symbol), (formula, str), (line, str)]
    return list(dict.fromkeys(spelled(term, notation, spell) for term, spell in terms))


def _symbol(value: Value) -> str:
    return value.symbol


def spelled(term: Term, notation: Notation, spell: _Spelling = _symbol, leads: bool = True) -> str:
    """Write a term, which `leads` unless a sign comes just before it."""
    if isinstance(term, Value):
        text = notation.atom(spell(term))
        return text if leads or not spell(term).startswith("-") else notation.brackets.format(text)
    assert isinstance(term, Operation)
    if term.sign == "/" and notation.fraction:
        return notation.fraction.format(*(spelled(part, notation, spell) for part in term.terms))
    parts = [
        notation.brackets.format(spelled(part, notation, spell))
        if _needs_brackets(part, term, not k, spell)
        else spelled(part, notation, spell, leads and not k)
        for k, part in enumerate(term.terms)
    ]
    if term.sign == "²":
        return notation.square(parts[0])
    return notation.row.format(notation.sign(term.sign).join(parts))


def _needs_brackets(term: Term, within: Operation, first: bool, spell: _Spelling) -> bool:
    if isinstance(term, Operation):
        return _RANK[term.sign] < _RANK[within.sign] + (not first)
    assert isinstance(term, Value)
    return within.sign == "²" and bool(re.search(r"^[-Σ]|\de", spell(term)))


def _mathml_square(base: str) -> str:
    if subscripted := re.fullmatch("<mrow><msub>(.*)</msub></mrow>", base):
        return f"<msubsup>{subscripted[1]}<mn>2</mn></msubsup>"
    return f"<msup>{base}<mn>2</mn></msup>"


def _mathml_atom(text: str) -> str:
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        tokens.append(_mathml_square(tokens.pop()) if token == "²" else _mathml_token(token))
    return f"<mrow>{''.join(tokens)}</mrow>"


def _mathml_token(token: str) -> str:
    if token in _BARRED:
        # As an accent, the bar lands on the letter where no font for mathematics is set.
        return f"<mover><mi>{_BARRED[token]}</mi><mtext>–</mtext></mover>"
    if token[-1].isdigit():
        number, _, exponent = token.replace("-", "−").replace("+", "").partition("e")
        power = exponent and f"<mo>×</mo><msup><mn>10</mn><mn>{exponent}</mn></msup>"
        return f"<mn>{number}</mn>{power}"
    if token in ("Sxx", "Sxy", "Syy"):
        return f"<msub><mi>S</mi><mi>{token[1:]}</mi></msub>"
    if token == "Σ":
        return '<mi mathvariant="normal">Σ</mi>'
    return f"<mi>{token}</mi>" if token.isalpha() else f'<mo stretchy="false">{token}</mo>'


_LATEX_SYMBOLS = {
    **{barred: rf"\bar{{{letter}}}" for barred, letter in _BARRED.items()},
    "ŷ": r"\hat{y}",
    "Sxx": "S_{xx}",
    "Sxy": "S_{xy}",
    "Syy": "S_{yy}",
    "²": "^2",
    "−": "-",
    "×": r"\times{}",
    "Σ": r"\Sigma{}",
    "χ": r"\chi{}",
    "⋮": r"\vdots",
}
_LATEX_SPECIALS = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "--": "-{}-",
    **{symbol: f"${latex}$" for symbol, latex in _LATEX_SYMBOLS.items()},
}
_LATEX_MATH = _LATEX_SYMBOLS | {"mean": r"\operatorname{mean}", "RSS": r"\mathrm{RSS}"}


def _replaced(text: str, table: dict[str, str]) -> str:
    return re.sub("|".join(map(re.escape, table)), lambda found: table[found[0]], text)


def latex_text(text: str) -> str:
    """Write a sentence so that nothing in it, such as a column's name, is taken as a command."""
    return _replaced(text, _LATEX_SPECIALS)


def _latex_atom(text: str) -> str:
    return re.sub(r"(?<=\d)e\+?(-?\d+)", r"\\times10^{\1}", _replaced(text, _LATEX_MATH))


TEXT = Notation(str, "{}²".format, " {} ".format, "({})")
MATHML = Notation(
    _mathml_atom,
    _mathml_square,
    "<mo>{}</mo>".format,
    f"<mrow>{_mathml_token('(')}{{}}{_mathml_token(')')}</mrow>",
    "<mfrac>{}{}</mfrac>",
    "<mrow>{}</mrow>",
)
LATEX = Notation(
    _latex_atom, "{}^2".format, lambda sign: f" {_latex_atom(sign)} ", "({})", r"\frac{{{}}}{{{}}}"
)
