"""A program as its baseline is built, with the place of each step in it, for profiling."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elftools.elf.elffile import ELFFile

from opgain.base.errors import InputError
from opgain.model.job import Machine, Plugin
from opgain.model.machine import has_bitmanip, isa_of
from opgain.model.workload import Sources
from opgain.plugins import PluginSet
from opgain.rewrite.decoding import decoder_for, dialect_of
from opgain.rewrite.image import Assembler, Span, marked, spans_in
from opgain.rewrite.listing import read_listing, spans_of
from opgain.rewrite.steps import Listing, Step
from opgain.rewrite.text import AssemblyText
from opgain.targets import Target
from opgain.toolchain import compile_program
from opgain.toolchain.cache import BuildCache, Compilation


def is_compiled(compilation: Compilation) -> bool:
    """Or else it is assembly, written by hand."""
    return compilation.source.suffix not in (".s", ".S")


def assemblies(cache: BuildCache, compilations: Sequence[Compilation]) -> list[bytes]:
    """The assembly of each that is compiled, and the object of each other."""
    for one in compilations:
        if [flag for flag in one.flags if "lto" in flag and flag.startswith("-f")][-1:] not in (
            [],
            ["-fno-lto"],
        ):
            raise InputError("Under -flto the compiler writes no assembly to rewrite; take it off.")
    return cache.objects([replace(one, to_assembly=is_compiled(one)) for one in compilations])


@dataclass(frozen=True)
class Survey:
    elf: bytes
    listings: dict[Listing, list[Span]]
    """With the addresses of each one's steps, by their numbers."""
    objects: list[tuple[Path, bytes, Listing | None]]
    """Of each source, with its listing if it has one."""

    def address_of(self, listing: Listing, step: Step) -> int | None:
        """None if the linker has deleted it. For a select, that of its branch."""
        start, end = self.listings[listing][step.number]
        return start if start < end else None


def survey(
    sources: Sources, plugins: PluginSet, machine: Machine, built: Sequence[Plugin]
) -> Survey:
    """`machine` and `built` are as in the program's job."""
    decoder = decoder_for(machine, built)
    listings: dict[str, Listing] = {}
    made: dict[int, tuple[Path, bytes, Listing | None]] = {}

    def objects(cache: BuildCache, compilations: list[Compilation], target: Target) -> list[bytes]:
        dialect, products = dialect_of(target), assemblies(cache, compilations)
        for index, compilation in enumerate(compilations):
            if is_compiled(compilation):
                text = AssemblyText(products[index], dialect)
                assembler, name = Assembler(compilation, cache), f"_{index}"
                if spans := spans_of(text):
                    listings[name] = read_listing(text, assembler, decoder, dialect)
                products[index] = assembler.object(marked(text.lines, spans, name))
            made[index] = compilation.source, products[index], listings.get(f"_{index}")
        return products

    isa, bitmanip = isa_of(machine), has_bitmanip(machine)
    elf = compile_program(sources, plugins, isa=isa, bitmanip=bitmanip, make_objects=objects)
    file = ELFFile(io.BytesIO(elf))
    spans = {listing: spans_in(file, name) for name, listing in listings.items()}
    return Survey(elf, spans, list(made.values()))
