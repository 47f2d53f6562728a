"""Arithmetic as on a pocket calculator: decimal, to ten digits, with halves away from zero.

A formula is built with ordinary operators, so one expression gives its symbols, its numbers and
its result. Each result is worked out from the numbers before it as they are printed, so it always
checks by hand. `settle` then adds digits until the results are also the exact ones, rounded.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

from bestline.sums.rational import Exact

MOST_DIGITS = 10
# All arithmetic runs in this context. A divisor that was rounded to 0 is a miss, not an error.
CONTEXT = Context(prec=60, rounding=ROUND_HALF_UP, traps=[])

_ZERO = Decimal(0)
_CLEAN = Context(prec=14)  # a sum of doubles may have spoiled the digits after these
_OPERATIONS = {
    "+": operator.add,
    "−": operator.sub,
    "×": operator.mul,
    "/": operator.truediv,
    "²": operator.mul,
}


def decimal(number: Exact) -> Decimal:
    return CONTEXT.divide(number.numerator, number.denominator)


def cleaned(number: Exact) -> Decimal:
    """Return a number that was worked out in doubles, without their last digits."""
    return _CLEAN.plus(decimal(number))


@dataclass(eq=False)
class DecimalPlace:
    """The last place that is printed, as a power of ten. The cells of a column share one."""

    exponent: int
    is_full: bool = False  # one more digit was tried, and could not be got right

    def unit_for(self, number: Decimal) -> Decimal:
        return Decimal(1).scaleb(max(self.exponent, number.adjusted() + 1 - MOST_DIGITS))

    def has_room_for(self, number: Decimal) -> bool:
        return not self.is_full and number.adjusted() + 1 - self.exponent < MOST_DIGITS

    def rounded(self, number: Decimal) -> Decimal:
        return number.quantize(self.unit_for(number))


def place_for(numbers: Sequence[Decimal], digits: int, in_full: int = 1) -> DecimalPlace:
    """Return the place that gives the largest number so many digits, and keeps whole parts.

    Numbers that all end within `in_full` digits are not rounded at all.
    """
    numbers = [number for number in numbers if number] or [Decimal(1)]
    exponents = [max(number.adjusted() for number in numbers) + 1 - digits]
    exponents += [0 for number in numbers if number.adjusted() < MOST_DIGITS]
    lengths = [len(_CLEAN.normalize(number).as_tuple().digits) for number in numbers]
    if max(lengths) <= min(in_full, MOST_DIGITS):
        ends = zip(map(_CLEAN.plus, numbers), lengths, strict=True)
        exponents += [number.adjusted() + 1 - length for number, length in ends]
    return DecimalPlace(min(exponents))


def written(number: Decimal, exponent: int = 0) -> str:
    """Write a number that was rounded at this power of ten, with no zeros that would mislead."""
    if not (number and number.is_finite()):
        return "undefined" if number else "0"
    size = number.adjusted()
    is_plain = size < MOST_DIGITS and exponent <= 0 and (size > -5 or exponent >= -MOST_DIGITS)
    return format(number.normalize(CONTEXT), "f" if is_plain else "e")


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
class Operation(Term):
    sign: str
    terms: Sequence[Term]


@dataclass(eq=False)
class Value(Term):
    """A printed number, which is given or else comes from a formula."""

    symbol: str
    exact: Decimal  # what it would be if nothing had been rounded
    place: DecimalPlace
    formula: Term | None = None
    unrounded: Decimal = _ZERO  # what the formula makes of the printed numbers
    printed: Decimal = _ZERO

    def called(self, symbol: str) -> "Value":
        """Return the same number under another name."""
        return Value(symbol, self.exact, self.place, self)

    def work_out(self) -> None:
        self.unrounded = evaluated(self.formula, lambda _: True) if self.formula else self.exact
        self.printed = self.place.rounded(self.unrounded)

    @property
    def is_right(self) -> bool:
        return self.printed == self.place.rounded(_CLEAN.plus(self.exact))

    @property
    def is_a_half(self) -> bool:
        """Whether it lies just between two roundings, where any error at all can tip it."""
        exact = _CLEAN.plus(self.exact)
        return 2 * abs(exact - self.place.rounded(exact)) == self.place.unit_for(exact)

    def __str__(self) -> str:
        return written(self.printed, self.place.exponent)


def values_of(
    symbol: str,
    sources: Sequence[Term | Decimal],
    digits: int,
    in_full: int,
    scale: Decimal = _ZERO,
    is_zero: bool = False,
) -> list[Value]:
    """Return values that share a place, each from a formula or a given number.

    They are 0 if the caller knows so, or if they are too small for ten digits beside `scale`,
    the size that such a quantity usually has. That size then says how near 0 the working must get.
    """
    exact = [evaluated(source) if isinstance(source, Term) else source for source in sources]
    if is_zero or max(map(abs, exact)) <= scale.scaleb(1 - MOST_DIGITS):
        exact, place = [_ZERO] * len(exact), place_for([scale], 3)
    else:
        place = place_for(exact, digits, in_full)
    return [
        Value(symbol, number, place, source if isinstance(source, Term) else None)
        for number, source in zip(exact, sources, strict=True)
    ]


def evaluated(term: Term, as_printed: Callable[[Value], bool] = lambda _: False) -> Decimal:
    if isinstance(term, Value):
        return term.printed if as_printed(term) else term.exact
    assert isinstance(term, Operation)
    return reduce(_OPERATIONS[term.sign], [evaluated(part, as_printed) for part in term.terms])


def operands(term: Term | None) -> Iterator[Value]:
    if isinstance(term, Operation):
        for part in term.terms:
            yield from operands(part)
    elif isinstance(term, Value):
        yield term


def settle(results: Sequence[Value]) -> int:
    """Work everything out, with the digits that the results need. Return how many still miss.

    A table's cell may be out in its last digit, as it would be by hand, unless it should be 0.
    """
    values = _in_order(results)
    first_with = {value.place: k for k, value in reversed(list(enumerate(values)))}
    checked = {*results, *(value for value in values if not value.exact)}
    usual = {result: result.place.exponent for result in results}
    k = 0
    while k < len(values):
        value = values[k]
        value.work_out()
        k += 1
        if value not in checked or value.is_right:
            continue
        needs_its_five = value.is_a_half and value.place.has_room_for(value.exact)
        if place := (value.place if needs_its_five else _too_coarse(value)):
            place.exponent -= 1
            k = first_with[place]
        elif value.place.exponent < usual.get(value, value.place.exponent):
            value.place.exponent += 1
            value.place.is_full = True
            k = first_with[value.place]
    return sum(not value.is_right for value in results)


def _in_order(results: Sequence[Value]) -> list[Value]:
    """Return the results and all that they rest on, each after its operands."""
    seen: dict[Value, None] = {}

    def visit(value: Value) -> None:
        if value not in seen:
            for operand in operands(value.formula):
                visit(operand)
            seen[value] = None

    for result in results:
        visit(result)
    return list(seen)


def _too_coarse(value: Value) -> DecimalPlace | None:
    """Trace a value's error back to the rounding that does most harm and has a digit to spare."""
    if not (formula := value.formula):
        return None
    exact = evaluated(formula)

    def harm(operand: Value) -> Decimal:
        error = abs(evaluated(formula, lambda other: other is operand) - exact)
        return error if error.is_finite() else Decimal("Infinity")

    harms = {one: harm(one) for one in operands(formula) if one.printed != one.exact}
    worst = sorted(harms, key=harms.__getitem__, reverse=True)
    # Digits spent on a much smaller harm than the worst would mend nothing.
    for operand in (one for one in worst[:3] if harms[one] * 10 >= harms[worst[0]]):
        number, place = operand.unrounded, operand.place
        rounding = abs(operand.printed - number)
        if place.has_room_for(number) and rounding >= abs(number - operand.exact):
            return place
        if found := _too_coarse(operand):
            return found
    return None
