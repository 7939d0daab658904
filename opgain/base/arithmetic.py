"""Arithmetic that users write in files, over named values. Nothing in it is ever run as Python."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from opgain.base.errors import InputError
from opgain.base.keys import Value
from opgain.base.wording import listed, shown

LONGEST = 1000

_OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_OF_ONE: Mapping[str, Callable[[float], float]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "log2": math.log2,
    "sqrt": math.sqrt,
}
_OF_SEVERAL: Mapping[str, Callable[..., float]] = {"min": min, "max": max}
# Python's parser gets a stand-in for each name, which may have dots or be one of its keywords.
_QUOTED_OR_NAME = re.compile(
    r"""'[^']*'|"[^"]*"|(?<![\w.])([A-Za-z_]\w*+(?:\.\w++)*+)(?!\s*\()""", re.ASCII
)

_Values = Mapping[str, Value]
_Term = Callable[[_Values], Value]


@dataclass(frozen=True)
class Arithmetic:
    text: str
    names: tuple[str, ...] = field(compare=False, repr=False)
    """As they are spelt in `text`."""
    _term: _Term = field(compare=False, repr=False)

    def value(self, values: Mapping[str, Value | None]) -> float | None:
        """None if a value is missing or the result is no finite number. A flag counts as 0 or 1."""
        known = {name: value for name in self.names if (value := values.get(name)) is not None}
        if len(known) < len(self.names):
            return None
        try:
            result = float(self._term(known))
        except (ArithmeticError, ValueError):
            return None
        return result if math.isfinite(result) else None


def parse_arithmetic(given: object, what: str) -> Arithmetic:
    """A number, or text such as `6000 + 375 * sboxes`. `what` names it in errors."""
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise InputError(f"{what} must be a number or arithmetic in quotes, not {shown(given)}.")
    text = " ".join(str(given).split())
    if len(text) > LONGEST:
        raise InputError(f"{what} is longer than {LONGEST} characters; shorten it.")
    stand_ins: dict[str, str] = {}

    def disguise(match: re.Match[str]) -> str:
        return stand_ins.setdefault(match[1], f"_{len(stand_ins)}") if match[1] else match[0]

    disguised = _QUOTED_OR_NAME.sub(disguise, text)
    names = {stand_in: name for name, stand_in in stand_ins.items()}
    try:
        # Python would take # for a comment, warn of \, and fold letters that are not ASCII.
        if not text.isascii() or "#" in text or "\\" in text:
            raise SyntaxError
        term = _term(ast.parse(disguised, mode="eval").body, names)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        advice = "write a power with **"
        if "^" not in text:
            functions = listed([*_OF_ONE, *_OF_SEVERAL], "and")
            advice = f"use numbers, names, brackets, + - * / // % **, a comparison, {functions}"
        raise InputError(f"{what} is {shown(text)}, which is not arithmetic; {advice}.") from None
    return Arithmetic(text, tuple(stand_ins), term)


def _term(node: ast.expr, names: Mapping[str, str]) -> _Term:
    """Raises SyntaxError for whatever else Python allows."""

    def applied(function: Callable[..., Any], *operands: ast.expr) -> _Term:
        terms = [_term(operand, names) for operand in operands]
        # In floating point no power grows without bound.
        return lambda values: float(function(*(float(term(values)) for term in terms)))

    match node:
        case ast.Constant(int() | float() as number):
            return lambda _: number
        case ast.Name(stand_in) if stand_in in names:
            return operator.itemgetter(names[stand_in])
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return applied(_OPERATORS[type(sign)], operand)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return applied(_OPERATORS[type(sign)], left, right)
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [ast.Constant(str() as word)]):
            choice, wanted = _term(left, names), isinstance(test, ast.Eq)
            return lambda values: (str(choice(values)).casefold() == word.casefold()) == wanted
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [right]):
            return applied(operator.eq if isinstance(test, ast.Eq) else operator.ne, left, right)
        case ast.Compare(left, [test], [right]) if type(test) in _OPERATORS:
            return applied(_OPERATORS[type(test)], left, right)
        case ast.Call(ast.Name(function), [operand], []) if function in _OF_ONE:
            return applied(_OF_ONE[function], operand)
        case ast.Call(ast.Name(function), [_, _, *_] as operands, []) if function in _OF_SEVERAL:
            return applied(_OF_SEVERAL[function], *operands)
    raise SyntaxError
