"""Compiles a program as its baseline is, and puts in the instructions that `accel` names."""

import gc
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import TypeVar

from opgain.base.compiled import load_simulator
from opgain.model.job import Machine, Plugin
from opgain.model.machine import has_bitmanip, isa_of
from opgain.model.rewriting import Place, Rewriting
from opgain.model.workload import Sources
from opgain.plugins import PluginSet
from opgain.rewrite.calls import Replacer
from opgain.rewrite.decoding import decoder_for, dialect_of
from opgain.rewrite.image import Assembler
from opgain.rewrite.layout import Layout, reads_files
from opgain.rewrite.listing import read_listing
from opgain.rewrite.matching import Finder
from opgain.rewrite.misses import ONE_SHIFT, Miss, behavioural_misses
from opgain.rewrite.naming import named_instructions
from opgain.rewrite.one_file import FileRewriter
from opgain.rewrite.proof import Prover, prover_identity
from opgain.rewrite.repertoire import obstacle, repertoire_of
from opgain.rewrite.survey import assemblies, is_compiled
from opgain.rewrite.text import AssemblyText
from opgain.targets import Target
from opgain.toolchain import compile_program
from opgain.toolchain.cache import BuildCache, Compilation, digest

_Kept = TypeVar("_Kept")
# A sweep builds on several threads. Neither the solver nor a Verilated meaning is made for that.
_ONE_AT_A_TIME = Lock()
# A block is timed with no miss and no branch taken, so these change nothing.
_IDLE_GROUPS = ("bus.", "coprocessor.", "energy.", "synthesis.", "branch.", "l2.", "core.mhz")
_IDLE_ENDINGS = ("cache.ways", "cache.line", "memory.latency")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_NO_MISS = "none, as no piece of the program gives even one bit of an instruction's result"


def what_matters(machine: Machine) -> tuple[tuple[str, object], ...]:
    """Machines that agree in this get the same program."""
    return tuple(
        (name, bool(value) if name.endswith("cache.size") else value)
        for name, value in sorted(machine.items())
        if not (name.startswith(_IDLE_GROUPS) or name.endswith(_IDLE_ENDINGS))
    )


def rewritten_program(
    sources: Sources, plugins: PluginSet, machine: Machine, built: Sequence[Plugin]
) -> tuple[bytes, Rewriting]:
    """The ELF file, and what was done to it. `machine` and `built` are as in its job."""
    with _ONE_AT_A_TIME, _rare_collections():
        rewriter = _Rewriter(sources.rewrite, plugins, machine, built)
        isa, bitmanip = isa_of(machine), has_bitmanip(machine)
        elf = compile_program(
            sources, plugins, isa=isa, bitmanip=bitmanip, make_objects=rewriter.objects
        )
        if objects := rewriter.aligned_objects(elf):
            elf = compile_program(
                sources, plugins, isa=isa, bitmanip=bitmanip, make_objects=lambda *_: objects
            )
        return elf, rewriter.report


@contextmanager
def _rare_collections() -> Iterator[None]:
    """A graph is many small objects, which Python would look through again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@cache
def _own_source() -> str:
    """With each instruction set's part."""
    folder = Path(__file__).parent
    paths = (*folder.glob("*.py"), *folder.parent.glob("targets/**/*dialect.py"))
    return digest(*(path.read_bytes() for path in sorted(paths)))


class _Rewriter:
    def __init__(
        self, accel: Sequence[str], plugins: PluginSet, machine: Machine, built: Sequence[Plugin]
    ) -> None:
        named = named_instructions(accel, plugins, machine)
        self._decoder = decoder = decoder_for(machine, built)
        self._prover = Prover(plugins, machine, decoder)
        reasons = {one.mnemonic: reason for one in named if (reason := obstacle(one, decoder))}
        self._instructions = [one for one in named if one.mnemonic not in reasons]
        self.report = Rewriting(unmatchable=reasons)
        self._objects: list[bytes] = []
        self._unaligned: dict[int, Callable[[bytes], bytes]] = {}
        self._finder: Finder | None = None
        self._order_matters = machine["core.pipeline"] != "two-stage"
        extensions = {one.name for one in plugins.extensions}
        self._key = digest(
            _own_source(),
            prover_identity(),
            load_simulator().SOURCE_HASH,
            what_matters(machine),
            self._instructions,
            *(part for one in built if one.name in extensions for part in _identity(one)),
        )

    def objects(
        self, cache: BuildCache, compilations: list[Compilation], target: Target
    ) -> list[bytes]:
        dialect_of(target)
        if not self._instructions:
            return cache.objects(compilations)
        replacer = Replacer(
            self._prover,
            self._instructions,
            lambda: self._finder_for(Assembler(compilations[0], cache), target).repertoire.cycles,
            self._key,
        )
        compilations = replacer.replace(compilations, target, cache)
        products = assemblies(cache, compilations)
        files = {
            index: (Assembler(one, cache), products[index], target)
            for index, one in enumerate(compilations)
            if is_compiled(one)
        }
        places = replacer.places
        misses: list[Miss | None] = [*replacer.misses]
        for index, file in files.items():
            layout, found, miss = self._kept("layout", *file, self._rewrite)
            products[index] = self._first_object(index, layout, file[0], target)
            places += found
            misses.append(miss)
        self._objects = products
        self.report = replace(self.report, places=tuple(places))
        if not self.report.used:
            if not any(one and one.rank > ONE_SHIFT for one in misses):
                misses += [self._kept("miss", *file, self._nearest) for file in files.values()]
            nearest = max(filter(None, misses), default=Miss(0, 0, _NO_MISS))
            self.report = replace(self.report, nearest_miss=nearest.sentence)
        return products

    def _finder_for(self, assembler: Assembler, target: Target) -> Finder:
        if self._finder is None:
            dialect = dialect_of(target)
            repertoire = repertoire_of(self._instructions, self._decoder, assembler, dialect)
            self._finder = Finder(repertoire)
        return self._finder

    def _kept(
        self,
        kind: str,
        assembler: Assembler,
        assembly: bytes,
        target: Target,
        work: Callable[[FileRewriter], _Kept],
    ) -> _Kept:
        def recipe(scratch: Path) -> list[Path]:
            dialect, finder = dialect_of(target), self._finder_for(assembler, target)
            text = AssemblyText(assembly, dialect)
            listing = read_listing(text, assembler, self._decoder, dialect)
            rewriter = FileRewriter(
                listing, assembler, self._decoder, finder, self._prover, self._order_matters
            )
            (scratch / "product").write_bytes(pickle.dumps(work(rewriter)))
            return []

        it, cache = assembler.compilation, assembler.cache
        key = digest(kind, self._key, it.compiler.identity(), it.flags, it.source.name, assembly)
        kept: _Kept = pickle.loads(
            cache.uncached(recipe) if reads_files(assembly) else cache.product(key, recipe)
        )
        return kept

    def _first_object(
        self, index: int, layout: Layout, assembler: Assembler, target: Target
    ) -> bytes:
        tools = assembler, dialect_of(target), f"_{index}"
        if layout.asked:
            self._unaligned[index] = partial(layout.final_object, *tools)
        return layout.first_object(*tools)

    def aligned_objects(self, elf: bytes) -> list[bytes] | None:
        """From the program that `objects` has made. None if that can stay."""
        again = {index: make(elf) for index, make in self._unaligned.items()}
        return [again.get(at, one) for at, one in enumerate(self._objects)] if again else None

    @staticmethod
    def _rewrite(file: FileRewriter) -> tuple[Layout, list[Place], Miss | None]:
        done = file.rewrite()
        return done.layout, done.places, done.miss

    def _nearest(self, file: FileRewriter) -> Miss | None:
        assert self._finder is not None
        return max(behavioural_misses(file.blocks(), self._finder), default=None)


def _identity(plugin: Plugin) -> tuple[object, ...]:
    return plugin.library, sorted(plugin.parameters.items())
