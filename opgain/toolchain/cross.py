"""A target's compiler and binary tools, as programs to run."""

from pathlib import Path

from opgain.base.watch import once_a_sweep
from opgain.targets import FAMILIES, Target
from opgain.targets.target import Runtime
from opgain.toolchain.tools import Tool


def compiler(target: Target) -> Tool:
    return _tool(target, "gcc", "the compiler", target.toolchain.compiler_packages)


def archiver(target: Target) -> Tool:
    return _tool(target, "ar", "the archiver", target.toolchain.binutils_package)


def disassembler(target: Target) -> Tool:
    return _tool(target, "objdump", "the disassembler", target.toolchain.binutils_package)


def line_reader(target: Target) -> Tool:
    return _tool(target, "addr2line", "the reader of lines", target.toolchain.binutils_package)


def nm(target: Target) -> Tool:
    return _tool(target, "nm", "the lister of symbols", target.toolchain.binutils_package)


def runtime(target: Target, freestanding: bool = False) -> Runtime:
    toolchain, ask = target.toolchain, compiler(target).ask
    find = toolchain.freestanding_runtime if freestanding else toolchain.hosted_runtime
    return once_a_sweep((Runtime, target.name, target.flags, freestanding), lambda: find(ask))


def c_library(target: Target) -> Path:
    return target.toolchain.c_library(compiler(target).ask)


def has_cxx_library(target: Target) -> bool:
    return target.toolchain.has_cxx_library(compiler(target).ask)


def _tool(target: Target, name: str, purpose: str, packages: str) -> Tool:
    return Tool(target.tool(name), f"{purpose} for {FAMILIES[target.family].title}", packages)
