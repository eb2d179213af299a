"""Parse SyntaxGym's formulas, and judge them by the regions' surprisals. Nothing is executed.

formula     = conjunction {"|" conjunction}
conjunction = comparison {"&" comparison}
comparison  = sum [("<" | ">" | "=") sum]
sum         = ["-"] term {("+" | "-") term}
term        = (REGION;%CONDITION%) | number | "[" formula "]" | "(" formula ")"
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from groundtree.engine.errors import InputError, quote
from groundtree.engine.surprisal.statistics import TIE

WHOLE = "*"  # as a region, all of them

_MAX_CHARACTERS, _MAX_DEPTH = 10_000, 30
_ABSOLUTE, _RELATIVE = 1e-3, 1e-5  # SyntaxGym's tolerances for =
_TOKEN = re.compile(
    r"\((?P<region>[^;%()\[\]]++);\s*%(?P<condition>[^%]+)%\s*\)"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)|\S"
)
_CLOSING = {"[": "]", "(": ")"}
_SIGNS = {"+": 1, "-": -1, "−": -1}


class Reference(NamedTuple):
    region: str
    condition: str


Values = Mapping[Reference, float]


@dataclass(frozen=True)
class Sum:
    terms: tuple[tuple[int, Reference | float | Sum], ...]  # each after its sign

    def value(self, values: Values) -> float:
        def value_of(term: Reference | float | Sum) -> float:
            if isinstance(term, Sum):
                return term.value(values)
            return values[term] if isinstance(term, Reference) else term

        return sum(sign * value_of(term) for sign, term in self.terms)

    def references(self) -> Iterator[Reference]:
        for _, term in self.terms:
            if isinstance(term, Sum):
                yield from term.references()
            elif isinstance(term, Reference):
                yield term

    def worded(self, name_of: Callable[[Reference], str]) -> str:
        def word(term: Reference | float | Sum) -> str:
            if isinstance(term, Sum):
                return f"({term.worded(name_of)})" if len(term.terms) > 1 else term.worded(name_of)
            return name_of(term) if isinstance(term, Reference) else f"{term:g}"

        parts = (f"{'+' if sign > 0 else '−'} {word(term)}" for sign, term in self.terms)
        return " ".join(parts).removeprefix("+ ")


@dataclass(frozen=True)
class Comparison:
    left: Sum
    relation: str
    right: Sum

    def holds(self, values: Values) -> bool:
        """Sides that differ by rounding alone are tied, and neither is the greater."""
        left, right = self.left.value(values), self.right.value(values)
        if self.relation == "=":
            return abs(left - right) <= _ABSOLUTE + _RELATIVE * abs(right)
        return (left - right if self.relation == ">" else right - left) > TIE

    def comparisons(self) -> Iterator[Comparison]:
        yield self

    def references(self) -> list[Reference]:
        return [*self.left.references(), *self.right.references()]


@dataclass(frozen=True)
class Junction:
    needs_all: bool
    parts: tuple[Formula, ...]

    def holds(self, values: Values) -> bool:
        return (all if self.needs_all else any)(part.holds(values) for part in self.parts)

    def comparisons(self) -> Iterator[Comparison]:
        for part in self.parts:
            yield from part.comparisons()


type Formula = Comparison | Junction


class _Parser:
    """A recursive descent. `resolve` checks each reference, and returns it in its proper form."""

    def __init__(self, text: str, resolve: Callable[[Reference], Reference]) -> None:
        self.text, self.resolve = text, resolve
        self.tokens, self.at, self.depth = list(_TOKEN.finditer(text)), 0, 0

    @property
    def next(self) -> str:
        return self.tokens[self.at][0] if self.at < len(self.tokens) else ""

    def take(self) -> str:
        token, self.at = self.next, self.at + 1
        return token

    def expected(self, what: str) -> NoReturn:
        rest = self.text[self.tokens[self.at].start() :] if self.next else ""
        raise InputError(f"expected {what} at {quote(rest, 20) if rest else 'the end'}")

    def claim(self, part: Formula | Sum) -> Formula:
        return self.expected("<, > or =") if isinstance(part, Sum) else part

    def amount(self, part: Formula | Sum) -> Sum:
        if not isinstance(part, Sum):
            raise InputError("a comparison cannot be added or compared; join it with & or |")
        return part

    def junction(self, mark: str = "|") -> Formula | Sum:
        read = self.comparison if mark == "&" else lambda: self.junction("&")
        first = read()
        if self.next != mark:
            return first
        parts = [self.claim(first)]
        while self.next == mark:
            self.take()
            parts.append(self.claim(read()))
        return Junction(mark == "&", tuple(parts))

    def comparison(self) -> Formula | Sum:
        left = self.sum()
        if self.next not in ("<", ">", "="):
            return left
        return Comparison(self.amount(left), self.take(), self.amount(self.sum()))

    def sum(self) -> Formula | Sum:
        terms = [] if self.next in _SIGNS else [(1, self.term())]
        if terms and self.next not in _SIGNS:
            return terms[0][1]
        while self.next in _SIGNS:
            terms.append((_SIGNS[self.take()], self.term()))
        return Sum(tuple((sign, self.amount(term)) for sign, term in terms))

    def term(self) -> Formula | Sum:
        if self.next in _CLOSING:
            return self.group()
        if not self.next or not (token := self.tokens[self.at]).lastgroup:
            self.expected("a region such as (5;%condition%), a number or a bracket")
        self.take()
        if token["number"]:
            if math.isinf(number := float(token["number"])):
                raise InputError(f"{quote(token['number'])} is too large")
            return Sum(((1, number),))
        named = Reference(token["region"].strip(), token["condition"].strip())
        return Sum(((1, self.resolve(named)),))

    def group(self) -> Formula | Sum:
        if self.depth == _MAX_DEPTH:
            raise InputError(f"brackets nest more than {_MAX_DEPTH} deep")
        closing = _CLOSING[self.take()]
        self.depth += 1
        inside = self.junction()
        self.depth -= 1
        if self.next == ";":
            self.expected("a condition between per cent signs, as in (5;%condition%),")
        if self.next != closing:
            self.expected(closing)
        self.take()
        return inside


def parse_formula(
    text: str, resolve: Callable[[Reference], Reference] = lambda reference: reference
) -> Formula:
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"it is longer than {_MAX_CHARACTERS:,} characters")
    parser = _Parser(text, resolve)
    formula = parser.claim(parser.junction())
    if parser.next:
        parser.expected("& or |")
    return formula


def references_in(*formulas: Formula) -> list[Reference]:
    comparisons = (each for formula in formulas for each in formula.comparisons())
    return list(dict.fromkeys(found for each in comparisons for found in each.references()))
