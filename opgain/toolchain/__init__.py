"""Compilers for the simulated core and for the host, behind a cache."""

from opgain.toolchain.program import compile_program, compiler_version

__all__ = ["compile_program", "compiler_version"]
