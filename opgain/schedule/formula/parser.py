"""Reads formula programs. The format is described in docs/device-bus.md."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import data_path
from opgain.base.textfile import read_text
from opgain.schedule.formula.expressions import Line, tokenize
from opgain.schedule.formula.syntax import ONE, ZERO, Formula, Statement, names_in

FORMAT_VERSION = "1"
MAX_OPERATIONS = 10_000
UNNAMED = "main"

_DECLARATIONS = {
    spelling: kind for kind in ("input", "constant", "output") for spelling in (kind, f"{kind}s")
}


def load_formulas(path: Path, functions: Collection[str] = ("inv",)) -> dict[str, Formula]:
    """The programs of a file, by name. One without a `program` line is called `main`."""
    return parse_formulas(read_text(path), str(path), functions)


@cache
def shipped_formulas(name: str, functions: tuple[str, ...] = ("inv",)) -> Mapping[str, Formula]:
    """The programs of `coprocessors/formulas/NAME.formula`."""
    return load_formulas(data_path("coprocessors", "formulas", f"{name}.formula"), functions)


def parse_formulas(
    text: str, source: str = "formula", functions: Collection[str] = ("inv",)
) -> dict[str, Formula]:
    """Raises InputError, naming `source` and the line, for anything but sound programs.

    `functions` are those that the caller can compute, besides `sqr`.
    """
    readers: list[_Reader] = []
    operations = 0
    for line in _lines(text, source, functions):
        first = line.name("a declaration or a statement such as `t = a*b`")
        keyword = "" if line.peek() == "=" else first.lower()
        if keyword == "format":
            if line.tokens[1:] != [FORMAT_VERSION]:
                line.fail(f"this version of opgain reads only `format {FORMAT_VERSION}`")
        elif keyword == "program":
            readers.append(_Reader(_program_name(line, readers), line))
        else:
            readers = readers or [_Reader(UNNAMED, line)]
            readers[-1].read(first, line)
        operations += max(line.operations, 1)
        if operations > MAX_OPERATIONS:
            line.fail(f"a formula file may have at most {MAX_OPERATIONS:,} operations")
    if not readers:
        raise InputError(f"{source}: there is no statement such as `t = a*b`.")
    return {reader.name: reader.finish() for reader in readers}


def _lines(text: str, source: str, functions: Collection[str]) -> Iterator[Line]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        code = re.split(r"#|//", line, maxsplit=1)[0]
        for part in code.split(";"):
            if tokens := tokenize(part):
                yield Line(source, number, tokens, functions)


def _program_name(line: Line, earlier: list["_Reader"]) -> str:
    line.take(":")
    name = line.name("the program's name")
    while line.take("-"):
        name += "-" + line.name()
    line.take(":")
    if line.peek():
        line.expected("the end of the line")
    if any(reader.name == name.lower() for reader in earlier):
        line.fail(f"there is already a program {name}")
    return name.lower()


class _Reader:
    """Collects the lines of one program, then checks that every name is used soundly."""

    def __init__(self, name: str, start: Line) -> None:
        self.name = name
        self.start = start
        self.declared: dict[str, dict[str, Line]] = {"input": {}, "constant": {}, "output": {}}
        self.statements: list[tuple[Statement, Line]] = []

    def read(self, first: str, line: Line) -> None:
        if line.take("="):
            self._statement(first, line)
        elif first.lower() in _DECLARATIONS:
            self._declaration(_DECLARATIONS[first.lower()], line)
        else:
            line.fail(
                f"{first[:40]!r} is not program, input, constant or output, and no = follows it"
            )

    def _statement(self, target: str, line: Line) -> None:
        value = line.sum()
        if line.peek():
            line.expected("+, * or the end of the line")
        self.statements.append((Statement(target, value, line.number), line))

    def _declaration(self, kind: str, line: Line) -> None:
        rivals = ("constant", "input", "output") if kind == "constant" else ("constant", kind)
        line.take(":")
        while line.peek():
            name = line.name()
            for rival in rivals:
                if name in self.declared[rival]:
                    earlier = self.declared[rival][name].number
                    line.fail(f"line {earlier} already declares {name} as {rival}")
            self.declared[kind][name] = line
            line.take(",")

    def finish(self) -> Formula:
        inputs, constants, outputs = self.declared.values()
        if not self.statements:
            self.start.fail("this program has no statement such as `t = a*b`")
        known = {ZERO, ONE, *inputs, *constants}
        for statement, line in self.statements:
            for name in names_in(statement.value):
                if name not in known:
                    line.fail(f"{name} is undefined; {_mend(name, known)}")
            if statement.target in constants:
                line.fail(f"{statement.target} is a constant; give the result another name")
            known.add(statement.target)
        if not outputs:
            self.start.fail("name this program's results in a line such as `output X, Z`")
        for name, line in outputs.items():
            if name not in known:
                line.fail(f"no statement sets the output {name}")
        statements = tuple(statement for statement, _ in self.statements)
        return Formula(
            self.name,
            self.start.source,
            tuple(inputs),
            tuple(constants),
            tuple(outputs),
            statements,
        )


def _mend(name: str, known: set[str]) -> str:
    names = sorted(known - {ZERO, ONE})
    near = [other for other in names if other.lower() == name.lower()]
    near = near or difflib.get_close_matches(name[:40], names, n=1, cutoff=0.7)
    advice = "set it on an earlier line or declare it with `input`"
    return f"write {near[0]}, {advice}" if near else advice
