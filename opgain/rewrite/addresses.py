"""The ways to write an access's address as a base, a scaled index and an offset."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from opgain.rewrite.expressions import FULL, Expression, signed
from opgain.rewrite.values import Access, Value

_DEEPEST = 3
_SHIFTS = {1: 0, 2: 1, 4: 2, 8: 3}


class Sum(NamedTuple):
    terms: tuple[tuple[Value, int], ...]
    """Each value with its factor."""
    constant: int


class Address(NamedTuple):
    base: Value
    index: Value | None  # type: ignore[assignment]
    shift: int
    offset: int
    """Signed."""


def sums_of(
    expression: Expression, operands: Mapping[int, Value], depth: int = _DEEPEST
) -> Iterator[Sum]:
    """The expression as sums of at most two values, from the nearest values back."""
    op = expression[0]
    if op in ("const", "address"):
        yield Sum((), expression[1])
    elif op == "in":
        value = operands[expression[1]]
        if value.fact.constant is not None:
            yield Sum((), value.fact.constant)
        yield Sum(((value, 1),), 0)
        if depth and value.term is not None and value.fact.constant is None:
            yield from sums_of(value.term, value.operands, depth - 1)
    elif op in ("add", "sub", "shl"):
        sides = [list(sums_of(side, operands, depth)) for side in expression[1:]]
        for a, b in product(*sides):
            if op == "add" and len(a.terms + b.terms) <= 2:
                yield Sum(a.terms + b.terms, a.constant + b.constant & FULL)
            elif op == "sub" and not b.terms:
                yield Sum(a.terms, a.constant - b.constant & FULL)
            elif op == "shl" and not b.terms:
                factor = 1 << b.constant % 32
                scaled = tuple((value, each * factor) for value, each in a.terms)
                yield Sum(scaled, a.constant * factor & FULL)


def forms_of(expression: Expression, operands: Mapping[int, Value]) -> list[Address]:
    found = []
    for terms, constant in sums_of(expression, operands):
        for (base, factor), *rest in (terms, terms[::-1]) if terms else ():
            index, scale = rest[0] if rest else (None, 1)
            if factor == 1 and scale in _SHIFTS:
                found.append(Address(base, index, _SHIFTS[scale], signed(constant)))
    return list(dict.fromkeys(found))


def addresses_of(access: Access) -> list[Address]:
    return forms_of(access.address, access.operation.reads)


def increments_of(base: Value) -> list[tuple[Value, Address]]:
    """The values that are this one moved on, each with how. An access could make one as well."""
    return [
        (value, form)
        for user in dict.fromkeys(base.users)
        for value in user.writes.values()
        if value.term is not None and value.term[0] in ("add", "sub")
        for form in forms_of(value.term, value.operands)
        if form.base is base
    ]
