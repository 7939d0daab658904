"""A design's code for the simulated core, and what the compiler finds in it."""

import io
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import cache_dir
from opgain.base.watch import once_a_sweep
from opgain.model.job import Machine
from opgain.model.machine import isa_of
from opgain.model.workload import Sources
from opgain.plugins import PluginSet
from opgain.plugins.model import Device, Extension
from opgain.targets import TARGETS
from opgain.toolchain.cache import BuildCache, Compilation, digest
from opgain.toolchain.defines import value_macros
from opgain.toolchain.diagnosis import explained
from opgain.toolchain.program import compilations

Macros = tuple[tuple[str, str], ...]

_BURSTS = "OPGAIN_BUS_BURSTS"


@dataclass(frozen=True)
class DriverSource:
    path: Path
    macros: Macros
    """The design's keys that it reads."""
    functions: frozenset[str] = frozenset()
    """Those that it defines for other files."""

    @property
    def included(self) -> str:
        """The text with which another file includes it."""
        if '"' in str(self.path):
            raise InputError(f"{self.path}: C cannot include a path with a quote; rename it.")
        defines = (f"#define {name} {value}\n" for name, value in self.macros)
        return f'{"".join(defines)}#include "{self.path}"\n'

    @property
    def file(self) -> Path:
        """What to compile, so that it sees its macros."""
        is_preprocessed = self.path.suffix != ".s"
        return self.compiled_as(self.included) if self.macros and is_preprocessed else self.path

    def compiled_as(self, text: str) -> Path:
        """A file of its name with this text. Unlike defines, that leaves other objects reusable."""
        name = self.path.name

        def write() -> Path:
            return _cache().generated({name: text}) / name

        file = once_a_sweep(("driver", name, text), write)
        return file if file.is_file() else write()  # the cache may have been pruned


@dataclass(frozen=True)
class Surroundings:
    """The program that a driver becomes a part of."""

    sources: Callable[[Sequence[Path]], Sources]
    inlined: Mapping[str, str]
    """The declarations of functions that the program includes, and which may so be static."""


class DriverReader:
    """Compiles each of a design's files alone, once for all machines that it cannot tell apart."""

    def __init__(
        self, plugin: Extension | Device, plugins: PluginSet, surroundings: Surroundings
    ) -> None:
        self._plugin = plugin
        self._plugins = plugins
        self._surroundings = surroundings
        self._usual = self._keys({})
        self._compiled = cache(self._compile)

    def read(self, path: Path, machine: Machine) -> DriverSource:
        """A key that the file never names is left out, as each value would be a new program."""
        keys, isa = self._keys(machine), isa_of(machine)
        named = set(keys) if isinstance(self._plugin, Extension) else set()
        while True:  # a key's value may bring in a header that names another key
            offered = _macros({**self._usual, **{name: keys[name] for name in named}})
            source, mentioned = self._compiled(path, offered, isa)
            if mentioned <= named:
                return replace(source, macros=_macros({name: keys[name] for name in named}))
            named |= mentioned

    def read_for_any_machine(self, paths: Sequence[Path]) -> list[DriverSource]:
        """With the keys' defaults, for the first instruction set that it is written for."""
        failures = []
        for target in self._plugins.targets_of(self._plugin) or TARGETS.values():
            try:
                return [self.read(path, {"core.isa": target.name}) for path in paths]
            except InputError as error:
                failures.append(error)
        raise failures[0]

    def _keys(self, machine: Machine) -> dict[str, Mapping[str, str]]:
        """Each key's macros, under the name with which all of them begin."""
        plugin = self._plugin
        if isinstance(plugin, Extension):
            return {name: {name: value} for name, value in plugin.constants(machine).items()}
        has_bursts = machine.get("bus.burst") or int(machine.get("bus.bytes", 4)) > 4
        keys: dict[str, Mapping[str, str]] = {_BURSTS: {_BURSTS: "1"} if has_bursts else {}}
        for key in plugin.keys:
            if key.kind != "file" and not key.name.endswith(".base"):
                name = f"OPGAIN_{plugin.name}_{key.name.rpartition('.')[2]}".upper()
                value = machine.get(key.name, key.default)
                keys[name] = {} if value is None else value_macros(name, value)
        return keys

    def _compile(self, path: Path, macros: Macros, isa: str) -> tuple[DriverSource, set[str]]:
        source, inlined = DriverSource(path.resolve(), macros), self._surroundings.inlined
        file = source.file
        if inlined and path.suffix == ".c":
            kept = "".join(f"static __attribute__((used)) {one};\n" for one in inlined.values())
            file = source.compiled_as(f"#include <stdint.h>\n{kept}{source.included}")
        builds = _cache()
        [compilation] = compilations(
            self._surroundings.sources([file]), self._plugins, builds, isa=isa
        )
        recipe = _Reading(replace(compilation, name=str(path)), source.path, inlined, self._usual)
        key = digest("driver", compilation.compiler.identity(), compilation, [*self._usual])
        try:
            functions, mentioned = json.loads(builds.product(key, recipe))
        except InputError as error:
            raise explained(error, TARGETS[isa], [compilation]) from None
        return replace(source, functions=frozenset(functions)), set(mentioned)


@dataclass(frozen=True)
class _Reading:
    """Its product lists the functions of an object file, and the keys that its sources name."""

    compilation: Compilation
    source: Path
    inlined: Collection[str]
    keys: Collection[str]

    def __call__(self, scratch: Path) -> Sequence[Path]:
        from elftools.elf.elffile import ELFFile  # slow to import
        from elftools.elf.sections import SymbolTableSection

        read, product = self.compilation.compile(scratch), scratch / "product"
        table = ELFFile(io.BytesIO(product.read_bytes())).get_section_by_name(".symtab")
        symbols = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
        functions = [
            symbol.name
            for symbol in symbols
            if symbol["st_shndx"] != "SHN_UNDEF"
            and (symbol["st_info"]["bind"] != "STB_LOCAL" or symbol.name in self.inlined)
        ]
        # The file that we made to include the source defines every key, and so does not count.
        files = {self.source, *(path for path in read if path != self.compilation.source)}
        text = b"".join(path.read_bytes() for path in files if path.is_file())
        product.write_text(json.dumps([functions, [k for k in self.keys if k.encode() in text]]))
        return read


def _macros(keys: Mapping[str, Mapping[str, str]]) -> Macros:
    return tuple(macro for _, macros in sorted(keys.items()) for macro in macros.items())


def _cache() -> BuildCache:
    return BuildCache(cache_dir() / "programs")
