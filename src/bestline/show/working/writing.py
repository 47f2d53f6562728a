"""One list of steps, written as text, as HTML with MathML, or as LaTeX."""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple, TypeAlias

from bestline.show.document import TextTable, table_html, table_lines
from bestline.show.terminal import encodable
from bestline.show.working.arithmetic import Value
from bestline.show.working.notation import LATEX, MATHML, TEXT, latex_text, sides

Part: TypeAlias = str | Value | TextTable

_BARRED = re.compile(".\u0304")
_LATEX_LINE = 120  # characters of source, past which a line of working is too wide for a page


class Step(NamedTuple):
    """A title, then sentences, lines of working and tables."""

    title: str
    parts: Sequence[Part]

    def __str__(self) -> str:
        lines = [self.title, *(line for part in self.parts for line in _lines(part))]
        return encodable("\n".join(lines))

    def html(self) -> str:
        return f"<h3>{escape(self.title)}</h3>" + "".join(map(_html, self.parts))

    def latex(self) -> str:
        return "\n".join([rf"\textbf{{{latex_text(self.title)}}}", "", *map(_latex, self.parts)])


class Steps(list[Step]):
    """The working of a fit. `print` shows it as text, and a notebook as mathematics."""

    def __str__(self) -> str:
        return "\n\n".join(f"{number}. {step}" for number, step in enumerate(self, 1))

    def __repr__(self) -> str:
        return str(self)

    def html(self) -> str:
        return f'<ol class="steps">{"".join(f"<li>{step.html()}</li>" for step in self)}</ol>'

    def latex(self) -> str:
        """Return a numbered list for the body of a document that loads amsmath."""
        items = "\n\n".join(rf"\item {step.latex()}" for step in self)
        return f"% Needs \\usepackage{{amsmath}}\n\\begin{{enumerate}}\n{items}\n\\end{{enumerate}}"

    def _repr_html_(self) -> str:
        # The two classes keep a notebook from typesetting a name that holds $.
        return f'<div class="bestline tex2jax_ignore mathjax_ignore">{self.html()}</div>'


def _lines(part: Part) -> list[str]:
    if isinstance(part, TextTable):
        # A bar is a character of no width, which would throw the padding out.
        names = list(map(encodable, part.header))
        barred = iter(_BARRED.findall("".join(names)))
        header = [_BARRED.sub("\0", name) for name in names]
        lines = table_lines(part._replace(header=header))
        return ["", *(" " + re.sub("\0", lambda _: next(barred), line) for line in lines), ""]
    return [f"   {part}" if isinstance(part, str) else f"     {' = '.join(sides(part, TEXT))}"]


def _html(part: Part) -> str:
    if isinstance(part, TextTable):
        table = table_html(part).replace("<td>-", "<td>−")
        return f'<div class="scrolls" tabindex="0">{table}</div>'
    if isinstance(part, str):
        return f"<p>{escape(part)}</p>"
    # Browsers do not break a line inside one formula, so each side is a formula of its own.
    name, *others = sides(part, MATHML)
    pieces = [name, *(f'<mo form="infix" lspace="0">=</mo>{side}' for side in others)]
    formulas = " ".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces)
    return f'<p class="working scrolls" tabindex="0">{formulas}</p>'


def _latex(part: Part) -> str:
    if isinstance(part, TextTable):
        header, *body, totals = (
            " & ".join([name, *(cell and f"${LATEX.atom(cell)}$" for cell in cells)]) + r" \\"
            for name, *cells in [part.header, *part.rows]
        )
        columns = "l" + "r" * (len(part.header) - 1)
        begin = rf"\begin{{center}}\footnotesize\tabcolsep=4pt\begin{{tabular}}{{{columns}}}"
        end = r"\end{tabular}\end{center}"
        return "\n".join([begin, header, r"\hline", *body, r"\hline", totals, end])
    if isinstance(part, str):
        return latex_text(part)
    name, *others = sides(part, LATEX)
    if len(line := " = ".join([name, *others])) <= _LATEX_LINE:
        return rf"\[ {line} \]"
    rows = " \\\\\n".join(f"&= {side}" for side in others)
    return f"\\begin{{align*}}\n{name} {rows}\n\\end{{align*}}"
