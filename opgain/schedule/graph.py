"""Formula programs as one graph of the operations that a datapath has units for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from opgain.base.errors import ImpossibleError, InputError
from opgain.schedule.datapath import OPERATIONS, Datapath
from opgain.schedule.formula import ONE, ZERO, Formula
from opgain.schedule.formula.syntax import Expression, Node

MAX_OPERATIONS = 20_000
LITERALS = (ZERO, ONE)

Operand = int | str
"""The index of the operation that computes it, or the name it has before the first one."""


@dataclass(frozen=True)
class Operation:
    kind: str
    operands: tuple[Operand, ...]
    target: str
    """What its statement sets."""
    line: int
    part: int
    """The position of its program in the sequence."""
    squarings: int = 0
    after: tuple[int, ...] = ()
    """Operations that must have started first, because they read what this one overwrites."""

    @cached_property
    def producers(self) -> tuple[int, ...]:
        return tuple(operand for operand in self.operands if isinstance(operand, int))


@dataclass(frozen=True, eq=False)
class Graph:
    """Each operation comes after those it depends on."""

    operations: tuple[Operation, ...]
    results: Mapping[str, int]
    """The operation that last sets each output."""

    @cached_property
    def variables(self) -> Mapping[int, str]:
        """By operation, the first output that it sets."""
        return {index: name for name, index in reversed(list(self.results.items()))}

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        names = (name for operation in self.operations for name in operation.operands)
        return tuple(dict.fromkeys(n for n in names if isinstance(n, str) and n not in LITERALS))


def build_graph(formulas: Iterable[Formula], datapath: Datapath) -> Graph:
    """The programs in sequence. Each one's outputs are the later ones' inputs of the same name."""
    builder = _Builder(datapath)
    results: dict[str, int] = {}
    for part, formula in enumerate(formulas):
        values = builder.run(formula, part, results)
        results.update({name: values[name] for name in formula.outputs if name in values})
    return Graph(tuple(builder.operations), results)


class _Builder:
    def __init__(self, datapath: Datapath) -> None:
        self.datapath = datapath
        self.operations: list[Operation] = []
        self.values: dict[str, int] = {}
        self.source, self.target, self.line, self.part = "", "", 0, 0

    def run(self, formula: Formula, part: int, known: Mapping[str, int]) -> Mapping[str, int]:
        self.source, self.part, self.values = formula.source, part, dict(known)
        for statement in formula.statements:
            self.target, self.line = statement.target, statement.line
            first_new = len(self.operations)
            value = self._lower(statement.value)
            if isinstance(value, str) or value < first_new:
                value = self._emit("add", value, ZERO)  # a copy passes through the adder
            self.values[statement.target] = value
        return self.values

    def _lower(self, expression: Expression) -> Operand:
        if isinstance(expression, str):
            return self.values.get(expression, expression)
        operator: str = expression.operator
        if operator == "mul":
            return self._product(*expression.operands)
        if operator == "sqr":
            count, base = _strip_squarings(expression)
            return self._square(self._lower(base), count)
        operands = [self._lower(operand) for operand in expression.operands]
        degree = self.datapath.degree
        if operator == "inv" and "inv" not in self.datapath.choices:
            # Itoh and Tsujii: 1/a = a^(2 + 4 + ... + 2^(m-1)).
            return self._square(self._conjugate_product(operands[0], degree - 1, 1), 1)
        if operator == "cbrt":
            if degree % 2 == 0:
                raise ImpossibleError(f"{self._where()}: cbrt needs a field of odd degree.")
            # 3 (1 + 4 + ... + 2^(m-1)) = 2^(m+1) - 1, which is 1 modulo 2^m - 1.
            return self._conjugate_product(operands[0], (degree + 1) // 2, 2)
        return self._emit(operator, *operands)

    def _product(self, left: Expression, right: Expression) -> Operand:
        if left == right:
            return self._square(self._lower(left), 1)
        if isinstance(left, Node) and left.operator == "mul" and "mul3" in self.datapath.choices:
            first, second = left.operands
            if first != second:
                return self._emit("mul3", *map(self._lower, (first, second, right)))
        return self._emit("mul", self._lower(left), self._lower(right))

    def _square(self, value: Operand, count: int) -> Operand:
        if self.datapath.count("rotator"):
            return self._emit("sqr", value, squarings=count)
        for _ in range(count):
            if "sqr" in self.datapath.choices:
                value = self._emit("sqr", value, squarings=1)
            else:
                value = self._emit("mul", value, value)
        return value

    def _conjugate_product(self, base: Operand, terms: int, stride: int) -> Operand:
        """The product of base^(2^(stride i)) for i below `terms`, by doubling their number."""
        value, have = base, 1
        for bit in f"{terms:b}"[1:]:
            value = self._emit("mul", self._square(value, stride * have), value)
            have *= 2
            if bit == "1":
                value = self._emit("mul", self._square(value, stride), base)
                have += 1
        return value

    def _emit(self, kind: str, *operands: Operand, squarings: int = 0) -> int:
        if kind not in self.datapath.choices:
            unit = next(unit for unit, kinds in OPERATIONS.items() if kind in kinds)
            raise ImpossibleError(f"{self._where()}: the datapath has no {unit} for this {kind}.")
        if len(self.operations) == MAX_OPERATIONS:
            raise InputError(
                f"{self._where()}: a schedule may have at most {MAX_OPERATIONS:,} operations."
            )
        self.operations.append(
            Operation(kind, operands, self.target, self.line, self.part, squarings)
        )
        return len(self.operations) - 1

    def _where(self) -> str:
        return f"{self.source}, line {self.line}"


def _strip_squarings(expression: Expression) -> tuple[int, Expression]:
    count = 0
    while isinstance(expression, Node) and expression.operator == "sqr":
        count, expression = count + 1, expression.operands[0]
    return count, expression
