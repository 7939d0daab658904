"""Reads GCC's assembly, with the remarks of `-dP`, as far as that needs no decoder."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from opgain.targets.dialect import Dialect

_LABEL = re.compile(r'([\w.$]+|"[^"]+"):')
_LOCAL_LABEL = re.compile(r"\.L[\w.$]*")
_SOURCE = re.compile(r'"([^"]+)":(\d+)')
_REGISTER = r"\(reg[/\w]*:(\w+) (\d+)"
_USE = re.compile(rf"\(use {_REGISTER}")
_RESULT = re.compile(rf"\(set {_REGISTER}[^()]*\)\W*\(call ")
_CALLEE = re.compile(r'(?:\(call \(mem\S*|REG_CALL_DECL) \(symbol_ref\S* \("\*?([^"]+)"')
_ALIGNMENT = re.compile(r" S(\d+) A(\d+)\]")
_VOLATILE = re.compile(r"\(mem(?:/\w)*/v")
_FUNCTION = re.compile(r";; Function .* \(\*?(\S+), funcdef_no")
_WORDS = {**dict.fromkeys(("QI", "HI", "SI", "SF", "HF"), 1), "DI": 2, "DF": 2, "SC": 2}
_MOST_WORDS = 8
_NOTES = (".loc", ".file")
_DATA = (".word", ".4byte", ".2byte", ".byte", ".short", ".half", ".long")
_SECTIONS = (".section", ".text", ".data", ".bss")
_HANDLERS = (".cfi_lsda", ".handlerdata")


@dataclass(frozen=True)
class Remark:
    """The compiler's own form of an instruction."""

    text: str = ""

    @property
    def _flags(self) -> list[str]:
        return self.text[1:].partition(" ")[0].partition(":")[0].split("/")

    @property
    def calls(self) -> bool:
        return self.text.startswith("(call_insn")

    @property
    def is_tail_call(self) -> bool:
        return self.calls and "j" in self._flags

    @property
    def callee(self) -> str:
        """Empty for a call through a pointer that the compiler knows nothing of."""
        found = _CALLEE.search(self.text)
        return found[1] if found else ""

    @property
    def returns(self) -> bool:
        return self.text.startswith("(jump_insn") and "return)" in self.text

    @property
    def saves(self) -> bool:
        return "f" in self._flags

    @property
    def is_volatile(self) -> bool:
        return "/v" in self.text and bool(_VOLATILE.search(self.text))

    @property
    def has_side_effects(self) -> bool:
        return "(unspec_volatile" in self.text

    @property
    def is_aligned(self) -> bool:
        found = _ALIGNMENT.search(self.text)
        return found is not None and int(found[2]) >= 8 * int(found[1])

    @property
    def source(self) -> str:
        found = _SOURCE.search(self.text)
        return f"{PurePath(found[1]).name}:{found[2]}" if found else ""

    def arguments(self, dialect: Dialect) -> set[int]:
        return {
            place
            for mode, register in _USE.findall(self.text)
            for place in dialect.places(int(register), _WORDS.get(mode, _MOST_WORDS))
        }

    def results(self, dialect: Dialect) -> Sequence[int]:
        """Registers that the call is sure to write."""
        found = _RESULT.search(self.text)
        return dialect.places(int(found[2]), _WORDS.get(found[1], 1)) if found else ()


@dataclass(slots=True)
class Statement:
    line: int
    end: int
    text: str
    remark: Remark | None
    """None if it was written by hand."""
    labels: list[str]
    after_directive: bool
    unwinds: bool = False


@dataclass
class Body:
    name: str
    exit_reads: Sequence[int] | None
    """By GCC's numbers. None if it did not tell."""
    statements: list[Statement] = field(default_factory=list)
    has_handlers: bool = False


class AssemblyText:
    """`product` is that of a compilation to assembly."""

    def __init__(self, product: bytes, dialect: Dialect) -> None:
        text, _, notes = product.decode("latin-1").rpartition("\0")
        self.lines = text.split("\n")
        self.bodies: list[Body] = []
        """The functions that the compiler made."""
        self.mentions: dict[str, list[int]] = {}
        """For each local label, the lines that use it, but for debugging."""
        self.symbols: set[str] = set()
        """All that the file defines."""
        self._dialect = dialect
        self._exit_reads = dict(_exit_reads(notes))
        self._body: Body | None = None
        self._labels: list[str] = []
        self._after_directive = self._debugs = False
        self._read()

    def _read(self) -> None:
        comment = self._dialect.comment
        opens_asm = re.compile(rf'{comment} \d+ ".*" 1$')
        remark: Remark | None = None
        pieces: list[str] = []
        numbered = enumerate(self.lines)
        for index, line in numbered:
            if line.startswith(comment):
                if opens_asm.match(line):
                    closing = f'{comment} 0 "" 2'
                    end = next((at for at, one in numbered if one == closing), index) + 1
                    self._asm(index, end)
                elif line.startswith(f"{comment}("):
                    pieces = [line[1:]]
                elif pieces:
                    pieces.append(line[1:])
                continue
            if pieces:
                remark, pieces = Remark("".join(pieces)), []
            line = line.strip()
            if line == f"{comment}APP":
                remark = None
            if not line or line.startswith(comment):
                continue
            if label := _LABEL.match(line):
                self._label(label[1])
                line = line[label.end() :].strip()
                if line and not line.startswith("."):  # an instruction that shares its line
                    self._add(index, index + 1, line, None)
                    continue
            if line.startswith("."):
                self._directive(index, line)
            elif line:
                self._add(index, index + 1, line.partition(comment)[0].strip(), remark)

    def _asm(self, start: int, end: int) -> None:
        self._add(start, end, "\n".join(self.lines[start + 1 : end - 1]), None)

    def _label(self, name: str) -> None:
        self.symbols.add(name)
        if name in self._exit_reads:
            self._body = Body(name, self._exit_reads[name])
            self.bodies.append(self._body)
            self._labels = []
        self._labels.append(name)

    def _directive(self, index: int, line: str) -> None:
        word, body = line.split()[0], self._body
        if word in _SECTIONS:
            self._debugs = ".debug" in line
        if word in _NOTES or self._debugs:
            return
        self._mention(index, line)
        if word.endswith("set"):
            self.symbols.update(re.findall(r"[\w.$]+", line)[1:2])
        if body is None:
            return
        body.has_handlers |= word in _HANDLERS
        last = body.statements[-1] if body.statements else None
        if word == ".size" and line.split()[1] == f"{body.name},":
            self._body = None
        elif word.startswith(self._dialect.unwinding) and last and self._follows(last):
            last.end, last.unwinds = index + 1, True
        else:
            self._after_directive = True
            if word in _DATA:
                self._labels = []

    def _follows(self, last: Statement) -> bool:
        """Whether nothing but notes for the debugger has come since."""
        is_plain = all(re.fullmatch(r"\.L(VL|VU|BB|BE|BI|CFI)\d+", one) for one in self._labels)
        return is_plain and not self._after_directive

    def _mention(self, index: int, text: str) -> None:
        if ".L" in text:
            for label in _LOCAL_LABEL.findall(text):
                self.mentions.setdefault(label, []).append(index)

    def _add(self, line: int, end: int, text: str, remark: Remark | None) -> None:
        self._mention(line, text)
        if self._body is not None:
            statement = Statement(line, end, text, remark, self._labels, self._after_directive)
            self._body.statements.append(statement)
        self._labels, self._after_directive = [], False


def _exit_reads(notes: str) -> Iterator[tuple[str, Sequence[int] | None]]:
    name = None
    for line in notes.split("\n"):
        if found := _FUNCTION.match(line):
            name = found[1]
            yield name, None
        elif name is not None:
            yield name, [int(number) for number in re.findall(r"\s(\d+) \[", line)]
