"""A design's code for the simulated core, and the functions of the suite that it defines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import cache_dir
from opgain.base.textfile import read_bytes
from opgain.toolchain.cache import BuildCache

_LARGEST_SOURCE = 64 << 20
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
# A C function with its body, whose arguments may have attributes, or an assembler's label.
_DEFINITION = re.compile(
    r"\b(\w+)\s*\((?:[^;{}()]|\(\([^;{}()]*\)\))*\)\s*\{|^[ \t]*(\w+):", re.MULTILINE
)


@dataclass(frozen=True)
class DriverSource:
    path: Path
    functions: frozenset[str]
    words: frozenset[str]
    """Every identifier in it and in the headers beside it."""

    def included(self, macros: Mapping[str, str]) -> str:
        """The text with which another file includes it."""
        if '"' in str(self.path):
            raise InputError(f"{self.path}: C cannot include a path with a quote; rename it.")
        defines = (f"#define {name} {value}\n" for name, value in macros.items())
        return f'{"".join(defines)}#include "{self.path}"\n'

    def compiled_as(self, text: str) -> str:
        """A file of its name with this text. Unlike defines, that leaves other objects reusable."""
        folder = BuildCache(cache_dir() / "programs").generated({self.path.name: text})
        return str(folder / self.path.name)


def read_driver_source(path: Path) -> DriverSource:
    path = path.resolve()
    own = code_of(path)
    functions = frozenset("".join(groups) for groups in _DEFINITION.findall(own))
    beside = "".join(code_of(header) for header in path.parent.glob("*.h"))
    return DriverSource(path, functions, frozenset(re.findall(r"\w+", own + beside)))


def code_of(path: Path) -> str:
    """A C file without its comments."""
    return _COMMENT.sub(" ", read_bytes(path, _LARGEST_SOURCE).decode(errors="replace"))
