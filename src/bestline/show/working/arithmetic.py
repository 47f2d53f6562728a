"""Arithmetic that a reader can redo: exact values, printed to just enough digits.

A formula is built with ordinary operators, so one expression gives its symbols, its numbers and
its result. `settle` then adds digits until every result follows from the numbers as printed.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from bestline.show.numbers import digits_for, figure
from bestline.sums.rational import Exact

_OPERATIONS = {
    "+": operator.add,
    "−": operator.sub,
    "×": operator.mul,
    "/": operator.truediv,
    "²": operator.mul,
}


@dataclass(eq=False)
class DecimalPlace:
    """The last decimal place that is printed. The cells of a column share one."""

    unit: Fraction


def place_for(size: Exact, digits: int = 6) -> DecimalPlace:
    """Return the place that gives a number of this size so many digits, and its whole part."""
    size = abs(Fraction(size)) or Fraction(1)
    exponent = math.floor(math.log10(size.numerator) - math.log10(size.denominator)) + 1 - digits
    keeps_whole_part = size < (10**15 if size.denominator == 1 else 10**9)
    return DecimalPlace(Fraction(10) ** (min(exponent, 0) if keeps_whole_part else exponent))


class Term:
    def __add__(self, other: "Term") -> "Operation":
        return Operation("+", (self, other))

    def __sub__(self, other: "Term") -> "Operation":
        return Operation("−", (self, other))

    def __mul__(self, other: "Term") -> "Operation":
        return Operation("×", (self, other))

    def __truediv__(self, other: "Term") -> "Operation":
        return Operation("/", (self, other))

    def squared(self) -> "Operation":
        return Operation("²", (self, self))


@dataclass(eq=False)
class Value(Term):
    symbol: str
    exact: Fraction
    place: DecimalPlace

    @property
    def printed(self) -> Fraction:
        return round(self.exact / self.place.unit) * self.place.unit

    def __str__(self) -> str:
        return figure(self.printed, digits_for(self.printed, self.place.unit) + 1)


@dataclass(eq=False)
class Operation(Term):
    sign: str
    terms: Sequence[Term]


class Working(NamedTuple):
    """One line: a result, and the formula that gives it."""

    result: Value
    formula: Term


def value(symbol: str, exact: Exact, digits: int = 6) -> Value:
    return Value(symbol, Fraction(exact), place_for(exact, digits))


def values_in(term: Term) -> Iterator[Value]:
    if isinstance(term, Operation):
        for part in term.terms:
            yield from values_in(part)
    elif isinstance(term, Value):
        yield term


def evaluated(term: Term, rounded_at: Sequence[DecimalPlace] = ()) -> Fraction:
    """Work a formula out, taking the values of these places as printed and the rest as exact."""
    if isinstance(term, Operation):
        parts = [evaluated(part, rounded_at) for part in term.terms]
        return reduce(_OPERATIONS[term.sign], parts)
    assert isinstance(term, Value)
    return term.printed if term.place in rounded_at else term.exact


def settle(lines: Sequence[Working]) -> None:
    """Add digits until each line's printed numbers give its printed result."""
    # A finer operand can upset another line that uses it, so go round until nothing changes.
    while sum(_refine(line) for line in reversed(lines)):
        pass


def _refine(line: Working) -> bool:
    changed = False
    while blamed := _too_coarse(line):
        for place in blamed:
            place.unit /= 10
        changed = True
    return changed


def _too_coarse(line: Working) -> list[DecimalPlace]:
    """Return the place whose rounding does most to spoil the line, or none if it is sound."""
    result, formula = line
    places = list(dict.fromkeys(operand.place for operand in values_in(formula)))
    exact, unit = evaluated(formula), result.place.unit
    try:
        redone = evaluated(formula, places)
        noise = abs(exact - result.exact)  # the result may have been set to a clean 0
        if abs(redone - result.printed) <= unit / 2 + noise:
            return []
        harm = {place: abs(evaluated(formula, [place]) - exact) for place in places}
    except ZeroDivisionError:
        return places
    worst = max(places, key=harm.__getitem__)
    # A result that ends in exactly 5 can stay on the wrong side however many digits are added.
    return [worst] if harm[worst] > unit / 1000 else []
