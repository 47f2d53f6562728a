"""One list of steps, written as text or as HTML with MathML."""

import re
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple, TypeAlias

from bestline.show.document import TextTable, table_html, table_lines
from bestline.show.working.arithmetic import Operation, Term, Value, Working

Part: TypeAlias = str | Working | TextTable
_Spelling: TypeAlias = Callable[[Value], str]

_RANK = {"+": 1, "−": 1, "×": 2, "/": 2, "²": 3}
_X_BAR = "x̄"
_TOKEN = re.compile(r"S[xy]{2}|mean|RSS|[xuv]\u0304|-?[\d.]+(?:e[+-]\d+)?|\S")
_BARRED = {_X_BAR: "x", "ȳ": "y", "u\u0304": "u", "v\u0304": "v"}


class Step(NamedTuple):
    """A title, then sentences, lines of working and tables."""

    title: str
    parts: Sequence[Part]

    def __str__(self) -> str:
        return "\n".join([self.title, *(line for part in self.parts for line in _lines(part))])

    def html(self) -> str:
        return f"<h3>{escape(self.title)}</h3>" + "".join(map(_part_html, self.parts))


class Steps(list[Step]):
    """The working of a fit. `print` shows it as text, and a notebook as mathematics."""

    def __str__(self) -> str:
        return "\n\n".join(f"{number}. {step}" for number, step in enumerate(self, 1))

    def __repr__(self) -> str:
        return str(self)

    def html(self) -> str:
        return f'<ol class="steps">{"".join(f"<li>{step.html()}</li>" for step in self)}</ol>'

    def _repr_html_(self) -> str:
        # The two classes keep a notebook from typesetting a name that holds $.
        return f'<div class="bestline tex2jax_ignore mathjax_ignore">{self.html()}</div>'


def _sides(line: Working, write: Callable[[Term, _Spelling], str]) -> list[str]:
    """Return the name, the formula, the formula with numbers and the result, without repeats."""
    terms: list[tuple[Term, _Spelling]]
    terms = [(line.result, _symbol), (line.formula, _symbol), (line.formula, str)]
    return list(dict.fromkeys(write(*pair) for pair in [*terms, (line.result, str)]))


def _symbol(value: Value) -> str:
    return value.symbol


def _needs_brackets(term: Term, within: Operation, first: bool, spell: _Spelling) -> bool:
    if isinstance(term, Operation):
        return _RANK[term.sign] < _RANK[within.sign] + (not first)
    assert isinstance(term, Value)
    text = spell(term)
    if within.sign == "²":
        return text.startswith(("-", "Σ")) or "e+" in text or "e-" in text
    return text.startswith("-") and not first


def _lines(part: Part) -> list[str]:
    if isinstance(part, TextTable):
        # The bar is a character of no width, which would throw the padding out.
        header = [name.replace(_X_BAR, "\0") for name in part.header]
        lines = table_lines(part._replace(header=header))
        return ["", *(f" {line}".replace("\0", _X_BAR) for line in lines), ""]
    return [f"   {part}" if isinstance(part, str) else f"     {' = '.join(_sides(part, _text))}"]


def _text(term: Term, spell: _Spelling) -> str:
    if isinstance(term, Value):
        return spell(term)
    assert isinstance(term, Operation)
    parts = [
        f"({_text(part, spell)})"
        if _needs_brackets(part, term, not k, spell)
        else _text(part, spell)
        for k, part in enumerate(term.terms)
    ]
    return f"{parts[0]}²" if term.sign == "²" else f" {term.sign} ".join(parts)


def _part_html(part: Part) -> str:
    if isinstance(part, TextTable):
        table = table_html(part).replace("<td>-", "<td>−")
        return f'<div class="scrolls" tabindex="0">{table}</div>'
    if isinstance(part, str):
        return f"<p>{escape(part)}</p>"
    # Browsers do not break a line inside one formula, so each side is a formula of its own.
    name, *sides = _sides(part, _mathml)
    sides = [name, *(f'<mo form="infix" lspace="0">=</mo>{side}' for side in sides)]
    formulas = " ".join(f'<math displaystyle="true">{side}</math>' for side in sides)
    return f'<p class="working scrolls" tabindex="0">{formulas}</p>'


def _mathml(term: Term, spell: _Spelling) -> str:
    if isinstance(term, Value):
        return _set(spell(term))
    assert isinstance(term, Operation)
    parts = [_mathml(part, spell) for part in term.terms]
    if term.sign == "/":
        return f"<mfrac>{''.join(parts)}</mfrac>"
    for k, part in enumerate(term.terms):
        if _needs_brackets(part, term, not k, spell):
            parts[k] = f"<mrow>{_token('(')}{parts[k]}{_token(')')}</mrow>"
    if term.sign == "²":
        return _squared(parts[0])
    return f"<mrow>{f'<mo>{term.sign}</mo>'.join(parts)}</mrow>"


def _squared(base: str) -> str:
    if subscripted := re.fullmatch("<mrow><msub>(.*)</msub></mrow>", base):
        return f"<msubsup>{subscripted[1]}<mn>2</mn></msubsup>"
    return f"<msup>{base}<mn>2</mn></msup>"


def _set(text: str) -> str:
    """Set a number, or a symbol such as Sxy or mean(x²)."""
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        tokens.append(_squared(tokens.pop()) if token == "²" else _token(token))
    return f"<mrow>{''.join(tokens)}</mrow>"


def _token(token: str) -> str:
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
