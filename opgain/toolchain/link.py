"""Links a program's objects with the runtime and the libraries."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import is_file, user_cache
from opgain.base.watch import once_a_sweep
from opgain.targets import Target
from opgain.targets.target import Runtime
from opgain.toolchain import cross
from opgain.toolchain.cache import BuildCache, digest
from opgain.toolchain.compilation import Compilation
from opgain.toolchain.flags import named_files


@dataclass(frozen=True)
class Linker:
    target: Target
    runtime: Runtime
    cache: BuildCache

    def link(
        self, inputs: Mapping[str, bytes], flags: Sequence[str], name: str, folder: Path | None
    ) -> bytes:
        """Afresh, since flags can make the linker read anything."""
        return self.cache.uncached(_Link(self, self._archive(), inputs, flags, name, folder))

    def link_once(self, inputs: Mapping[str, bytes], flags: Sequence[str], name: str) -> bytes:
        """For objects that we compiled, and flags that make the linker read nothing else."""
        # The linker sees no macro, so programs that ignore one are linked once.
        kept = tuple(flag for flag in flags if not (flag.startswith("-D") and "=" in flag))
        key = (_Link, self.target.name, self.target.flags, self.runtime, kept, *inputs.items())
        return once_a_sweep(key, lambda: self._stored_link(inputs, kept, name))

    def _stored_link(self, inputs: Mapping[str, bytes], flags: Sequence[str], name: str) -> bytes:
        archive, libraries = self._archive(), self.runtime.archive.parent
        read = (
            *(libraries / f"lib{name}.a" for name in ("c", "m", "stdc++")),
            *map(Path, self.runtime.linker_flags),
        )
        stamps = [(one.st_size, one.st_mtime_ns) for one in map(os.stat, filter(is_file, read))]
        tools = (self.cache.identity(cross.compiler(self.target)), stamps)
        key = digest(tools, self.runtime, flags, [*inputs], archive, *inputs.values())
        return self.cache.product(key, _Link(self, archive, inputs, flags, name, None, False))

    def own_build_arguments(self) -> list[str]:
        """They work whether the user's sources stand before them or after."""
        runtime = self.runtime
        start = ["-static", "-nostartfiles", *runtime.linker_flags]
        options = [one for one in runtime.libraries if not one.startswith(("-l", "-nostdlib"))]
        return [*start, self._search_option(), *options]

    def _search_option(self) -> str:
        scripts = dict.fromkeys(self.runtime.absent_libraries, "/* empty */\n")
        if not self.target.conventions:
            return f"-L{self.cache.generated({'libc.a': self._library_script(), **scripts})}"
        # Under -B the compiler looks in the subfolder that the user's flags choose.
        for target in (self.target, *self.target.conventions.values()):
            subfolder = cross.compiler(target).ask(*target.flags, "-print-multi-directory")
            linker = Linker(target, cross.runtime(target), self.cache)
            scripts[f"{subfolder}/libc.a"] = linker._library_script()
        return f"-B{self.cache.generated(scripts)}/"

    def _library_script(self) -> str:
        """The compiler ends every link with -lc, and the linker finds this under that name."""
        archive = self.cache.generated({"runtime.a": self._archive()}) / "runtime.a"
        names = (one for one in self.runtime.libraries if one.startswith("-l"))
        group = (f'"{self.runtime.archive}"' if one == "-lc" else one for one in names)
        return f'GROUP("{archive}" {" ".join(group)})\n'

    def _archive(self) -> bytes:
        """From an archive the linker takes only what is missing, so _start can be replaced."""
        key = (Linker, self.target.name, self.target.flags, self.runtime)
        return once_a_sweep(key, self._stored_archive)

    def _stored_archive(self) -> bytes:
        cache = BuildCache(user_cache() / "runtime")
        compiler, sources = cross.compiler(self.target), self.runtime.sources
        flags = ("-O2", *self.target.flags, *self.runtime.compiler_flags)
        objects = cache.objects(
            [Compilation(compiler, one, flags, shipped=True) for one in sources]
        )
        members = {f"{path.stem}.o": data for path, data in zip(sources, objects, strict=True)}

        def pack(scratch: Path) -> list[Path]:
            for name, data in members.items():
                (scratch / name).write_bytes(data)
            archiver = cross.archiver(self.target)
            archiver.run(["rcsD", "product", *members], "pack the runtime", scratch)
            return []

        return cache.product(digest([*members], *objects), pack)


@dataclass(frozen=True)
class _Link:
    linker: Linker
    archive: bytes
    inputs: Mapping[str, bytes]
    flags: Sequence[str]
    name: str
    folder: Path | None
    lists_files: bool = True

    def __call__(self, scratch: Path) -> list[Path]:
        for name, data in {**self.inputs, "runtime.a": self.archive}.items():
            (scratch / name).write_bytes(data)
        runtime, start, listing = self.linker.runtime, self.folder or scratch, scratch / "linked.d"
        arguments: list[str | Path] = [
            *(scratch / name for name in self.inputs),
            *self.flags,
            *("-static", "-nostartfiles", *runtime.linker_flags),
            *("-Wl,--start-group", f"{scratch}/runtime.a", *runtime.libraries, "-Wl,--end-group"),
            *("-Xlinker", f"--dependency-file={listing}", "-o", f"{scratch}/product"),
        ]
        try:
            cross.compiler(self.linker.target).run(arguments, f"link {self.name}", start)
        except InputError as error:
            raise InputError(str(error).replace(f"{scratch}/", "")) from None
        if not (self.lists_files and listing.is_file()):
            return []
        # The linker puts each name on a line of its own, and escapes nothing.
        names = re.findall(r"^  (.+?)(?: \\)?$", listing.read_text(errors="surrogateescape"), re.M)
        return [*(start / name for name in names), *named_files(self.flags, start)]
