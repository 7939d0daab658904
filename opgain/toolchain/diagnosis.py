"""Adds to a failed build's message what the compiler cannot know."""

import re
from collections.abc import Sequence
from pathlib import Path

from opgain.base.errors import InputError
from opgain.targets import FAMILIES, TARGETS, Target
from opgain.toolchain import cross
from opgain.toolchain.compilation import Compilation

_CXX_SYMBOL = re.compile(
    r"::|operator|^(vtable|typeinfo) |^_Z|^__(cxa|gxx|dynamic_cast|aeabi_atexit)"
)
_CXX_HEADER = re.compile(r"fatal error: [a-z_]+: No such file")
_FOREIGN_LIBRARY = re.compile(r"cannot find -l|file format not recognized|file in wrong format")
_EXTENSION = (
    "if that is an extension's instruction, include <opgain.h> and load it with --extension"
)


def explained(error: InputError, target: Target, compilations: Sequence[Compilation]) -> InputError:
    text = str(error).rstrip(".")
    advice = _advice(text, target, compilations)
    return InputError(f"{text}; {advice}.") if advice else error


def _advice(text: str, target: Target, compilations: Sequence[Compilation]) -> str | None:
    if needed := re.search(r"extension `(\w+)'.* required", text):
        if needed[1] in TARGETS[target.name].bitmanip:
            return "set core.bitmanip = true"
        return f"if opgain ships that extension, add -p accel={needed[1]}"
    if re.search("bad instruction|unrecognized opcode", text):
        return _EXTENSION
    if "thin archive member" in text:
        return "name a thin archive with -L and -l, since it holds only its members' paths"
    if _FOREIGN_LIBRARY.search(text):
        return (
            "a library must be built for the core, as the host's will not do: give its sources "
            "or its compile_commands.json, or name the folder of such a build with -L"
        )
    undefined = re.search(r"undefined reference to `([^']+)'", text)
    name = undefined[1] if undefined else ""
    if (_CXX_SYMBOL.search(name) or _CXX_HEADER.search(text)) and not cross.has_cxx_library(target):
        if package := target.toolchain.cxx_package:
            return f"C++ needs its library: on Debian, 'apt-get install {package}'"
        return f"there is no C++ library for {FAMILIES[target.family].title}"
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        return None
    if _host_has(name):
        return "the simulated core's C library has no such function"
    return _EXTENSION if any(_lacks_declaration(one, name) for one in compilations) else None


def _host_has(name: str) -> bool:
    import ctypes

    return hasattr(ctypes.CDLL(None), name)


def _lacks_declaration(compilation: Compilation, name: str) -> bool:
    """An intrinsic is declared by its extension alone, so what the program declares is none."""
    if compilation.source.suffix != ".c":
        return False
    arguments: list[str | Path] = [
        *(f"-I{folder}" for folder in compilation.include),
        *(flag for flag in compilation.flags if flag != "-w"),
        *("-fsyntax-only", "-Wimplicit-function-declaration", compilation.source),
    ]
    done = compilation.compiler.attempt(arguments, "compile", compilation.folder)
    return f"implicit declaration of function '{name}'" in done.stderr
