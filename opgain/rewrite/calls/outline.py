"""Finds the functions in preprocessed C, and reads the signatures that are plain enough."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_QUOTED = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_STRUCTURE = re.compile(rf"^[ \t]*#.*|{_QUOTED}|/\*[\s\S]*?\*/|//.*|[{{}};=]", re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_LINE_MARK = re.compile(r'# (\d+) "((?:[^"\\\n]|\\.)*)"(.*)\n')
_NESTED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_ATTRIBUTE = re.compile(rf"\b__attribute(?:__)?\s*\(\s*{_NESTED}\s*\)|\b__extension__\b")
_HEAD = re.compile(r"([\w\s*]*?)\b(\w+)\s*\((.*)\)\s*", re.DOTALL)
_PARAMETER = re.compile(r"([\w\s]+?)\s*(\*[\w\s]*|\[[^][]*\])?\s*")
_TYPEDEF = re.compile(r"\s*typedef\s+([\w\s]+)\s(\w+)\s*")
_CALL = re.compile(r"(\w+)\s*\(")
NAME = re.compile(r"\b[A-Za-z_]\w*")

_INTEGERS = {"char", "short", "int", "long", "signed", "unsigned", "__signed__"}
_INLINE = {"inline", "__inline", "__inline__"}
_SPECIFIERS = {"static", "extern", *_INLINE}
_QUALIFIERS = {"const", "register", "restrict", "__restrict", "__restrict__"}


class Parameter(NamedTuple):
    type: str
    """Of the integer, which it may point to."""
    is_pointer: bool
    name: str


@dataclass(frozen=True)
class Function:
    """A definition or a prototype. The numbers are places in the text."""

    name: str
    specifiers: frozenset[str]
    returns: str
    parameters: Sequence[Parameter] | None
    """None unless all are integers or pointers to them, and it returns no pointer."""
    written_parameters: str
    start: int
    body: int | None
    end: int

    @property
    def is_inline(self) -> bool:
        return not self.specifiers.isdisjoint(_INLINE)


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self._integers = set(_INTEGERS)
        self.functions = list(self._functions())
        self.definitions = {one.name: one for one in self.functions if one.body is not None}

    @cached_property
    def mentions(self) -> dict[str, list[str]]:
        """The names and keywords in the body of each definition."""
        bodies = {name: self.text[one.body : one.end] for name, one in self.definitions.items()}
        return {name: NAME.findall(_DIRECTIVE.sub("", body)) for name, body in bodies.items()}

    def calls_out(self, name: str) -> bool:
        """Whether a definition calls what this file only declares."""
        one = self.definitions[name]
        return not self._elsewhere.isdisjoint(_CALL.findall(self.text, one.body or 0, one.end))

    @cached_property
    def _elsewhere(self) -> set[str]:
        return {one.name for one in self.functions} - {*self.definitions, "memset", "memcpy"}

    def is_used(self, name: str) -> bool:
        declared = sum(one.name == name for one in self.functions)
        return self.is_shared(name) or len(re.findall(rf"{name}\b", self.text)) > declared

    def is_shared(self, name: str) -> bool:
        """Whether the name means one function in all files."""
        declared = (one for one in self.functions if one.name == name)
        return not any("static" in one.specifiers or one.is_inline for one in declared)

    def place(self, at: int) -> tuple[str, int, bool]:
        """The file and the line, and whether that is one of the system's headers."""
        end = at
        while (start := self.text.rfind("\n# ", 0, end) + 1) or end:
            if mark := _LINE_MARK.match(self.text, start):
                line = int(mark[1]) + self.text.count("\n", mark.end(), at)
                return mark[2], line, " 3" in mark[3]
            end = max(start - 1, 0)
        return "", 0, False

    def _functions(self) -> Iterator[Function]:
        start, depth, body, is_data = 0, 0, None, False
        for found in _STRUCTURE.finditer(self.text):
            mark, at = found[0], found.start()
            if mark == "{":
                if not depth and not is_data:
                    head = self._plain(start, at)
                    body, is_data = (at, False) if head[-1:] in (")", "") else (None, True)
                depth += 1
            elif mark == "=" and not depth:
                is_data = True
            depth -= mark == "}"
            if not depth and (mark == ";" or (mark == "}" and body is not None)):
                if not is_data and (function := self._declared(start, body, at + 1)):
                    yield function
                start, body, is_data = at + 1, None, False

    def _plain(self, start: int, end: int) -> str:
        return _ATTRIBUTE.sub(" ", _DIRECTIVE.sub("", self.text[start:end])).strip()

    def _declared(self, start: int, body: int | None, end: int) -> Function | None:
        head = self._plain(start, end - 1 if body is None else body)
        if (typedef := _TYPEDEF.fullmatch(head)) and self._integers.issuperset(typedef[1].split()):
            self._integers.add(typedef[2])
        found = _HEAD.fullmatch(head)
        if not found or not found[1].strip() or "typedef" in (words := found[1].split()):
            return None
        returns = " ".join(word for word in words if word not in _SPECIFIERS | _QUALIFIERS)
        parameters = [self._parameter(one) for one in found[3].split(",")]
        plain = [one for one in parameters if one]
        # The text starts after the last declaration, so directives may come first.
        while blank := re.compile(r"\s*#.*|\s+").match(self.text, start):
            start = blank.end()
        return Function(
            found[2],
            frozenset(words) & _SPECIFIERS,
            returns,
            plain if len(plain) == len(parameters) and returns and "*" not in returns else None,
            " ".join(found[3].split()),
            *(start, body, end),
        )

    def _parameter(self, text: str) -> Parameter | None:
        if not (found := _PARAMETER.fullmatch(text.strip())):
            return None
        words, after = found[1].split(), found[2] or ""
        if after.startswith("*"):
            names = [word for word in after[1:].split() if word not in _QUALIFIERS]
        else:
            is_named = len(words) > 1 and words[-1] not in self._integers | _QUALIFIERS
            names = [words.pop()] if is_named else []
        kind = [word for word in words if word not in _QUALIFIERS]
        if not kind or len(names) > 1 or not self._integers.issuperset(kind):
            return None
        return Parameter(
            " ".join(["const"] * ("const" in words) + kind), bool(after), "".join(names)
        )
