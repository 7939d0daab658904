"""Turns one source file into an object, and finds out what went into it."""

import os
import re
import threading
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from opgain.toolchain.flags import named_files
from opgain.toolchain.tools import Tool

# Several programs are built at once, each from several sources.
_CORES = threading.Semaphore(os.cpu_count() or 1)
_LINE_MARK = re.compile(
    rb'^(?:# \d+|#pragma GCC pch_preprocess) "((?:[^"\\\n]|\\.)+)"', re.MULTILINE
)
_READ_LATER = re.compile(
    rb'(?:incbin|\.include|pch_preprocess)\b\s*(?:\\?"([^"\\\n]+))?', re.IGNORECASE
)
_JOINED_STRINGS = re.compile(rb'"(?<!\\")\s*"')
_DEFINITION = re.compile(r"-D([A-Za-z_]\w*)=", re.ASCII)
_USED_MACRO = re.compile(rb"#(?:define|undef) (\w+)")
# The compiler proper may expand a macro in any other pragma, which the preprocessor leaves alone.
_OPEN_PRAGMA = re.compile(
    rb"#pragma (?!once|GCC (unroll \d+\n|diagnostic|visibility|system_header|p\w+_options))"
)
_RECORDS_FLAGS = ("-g", "-frecord", "-fverbose")
_FUNCTION_NOTE = re.compile(rb"^;; +(?:Function|exit block uses) .*", re.MULTILINE)
_HOST_ADDRESS = re.compile(rb"(<[a-z_]+_(?:decl|cst)) 0x[0-9a-f]{8,}")  # differs from run to run


@dataclass(frozen=True)
class Preprocessed:
    text: bytes
    files: list[Path]
    is_whole: bool
    """False if the compiler or the assembler may go on to read more."""

    @property
    def used_macros(self) -> frozenset[str] | None:
        """Those that were expanded or tested, in a text made `with_used_macros`. None for any."""
        if _OPEN_PRAGMA.search(self.text):
            return None
        return frozenset(map(os.fsdecode, _USED_MACRO.findall(self.text)))


@dataclass(frozen=True)
class Compilation:
    """One source file to turn into one object file."""

    compiler: Tool
    source: Path
    flags: tuple[str, ...]
    include: tuple[Path, ...] = ()
    name: str | None = None
    """What to call the source in an error, if not by its path."""
    gnu_assembler: bool = False
    """Whether the assembler can list the files that `.include` and `.incbin` read."""
    shipped: bool = False
    """For our own sources and flags, the compiler's list of headers tells what has changed.
    Anything else is preprocessed again by every sweep."""
    reusable: bool = True
    """False if the flags may have the compiler read what the preprocessed text does not show."""
    folder: Path | None = None
    """Where relative paths start."""
    to_assembly: bool = False
    """Whether the product is the compiler's assembly, with its remarks on each instruction.
    After a zero byte follow its notes on each function."""

    def without_values(self, but: Collection[str] = ()) -> "Compilation":
        """With each -DNAME=VALUE cut to -DNAME=, where a value can count only by being used.

        That takes GCC, which can list the used macros, and a product that records no flags.
        """
        if not self.gnu_assembler or any(one.startswith(_RECORDS_FLAGS) for one in self.flags):
            return self
        flags = (
            found[0] if (found := _DEFINITION.match(flag)) and found[1] not in but else flag
            for flag in self.flags
        )
        return replace(self, flags=tuple(flags))

    def preprocess(self, scratch: Path, with_used_macros: bool = False) -> Preprocessed:
        """Writes nothing, so that what was built before serves on a full disk too."""
        action = ("-E", "-fpch-preprocess", *["-dU"] * with_used_macros)
        text = b"" if self.source.suffix == ".s" else self._run(scratch, *action)
        start = self.folder or scratch
        names = {_unquoted(name) for name in set(_LINE_MARK.findall(text))}
        files = [self.source, *(start / name for name in names), *named_files(self.flags, start)]
        text += self.source.read_bytes()
        # Strings side by side are one to the assembler.
        joined = _JOINED_STRINGS.sub(b"", text)
        lower = joined.lower()  # a search in either letter case is slow
        is_suspect = b"incbin" in lower or b".include" in lower or b"pch_preprocess" in lower
        later = _READ_LATER.findall(joined) if is_suspect else []
        files += [top / os.fsdecode(name) for name in later for top in (start, *self.include)]
        return Preprocessed(text, files, not later)

    def compile(self, scratch: Path) -> list[Path]:
        """Writes `product`. Returns the files that were read, and those that could hide them."""
        listing = ["-Xassembler", f"--MD={scratch}/assembled.d"] if self.gnu_assembler else []
        listing += ["-MMD", "-MF", str(scratch / "compiled.d")]
        if self.to_assembly:
            self._write_assembly(scratch, listing)
        else:
            self._run(scratch, *listing, "-c", "-o", str(scratch / "product"))
        start = self.folder or scratch
        listed = {start / name for rule in scratch.glob("*.d") for name in _prerequisites(rule)}
        read = {path for path in listed if path.is_file() and path.parent != scratch}
        read.discard(self.source)
        # A header of the same name, put elsewhere on the search path, could hide one of these.
        searched = {*self.include, self.source.parent, *(path.parent for path in read)}
        names = {p.relative_to(top) for p in read for top in searched if p.is_relative_to(top)}
        return sorted({self.source, *read, *(top / name for top in searched for name in names)})

    def _write_assembly(self, scratch: Path, listing: list[str]) -> None:
        product, dump = scratch / "product", scratch / "dump"
        remarks = ("-dP", f"-fdump-rtl-pro_and_epilogue={dump}")
        self._run(scratch, *listing, "-S", *remarks, "-o", str(product))
        notes = _FUNCTION_NOTE.findall(dump.read_bytes()) if dump.is_file() else []
        text = _HOST_ADDRESS.sub(rb"\1", product.read_bytes())
        product.write_bytes(text + b"\0" + b"\n".join(notes))

    def _run(self, scratch: Path, *action: str) -> bytes:
        start = self.folder or scratch
        debugs = any(flag.startswith("-g") for flag in self.flags)
        arguments = [
            *(f"-I{folder}" for folder in self.include),
            # __FILE__ must not carry the folder's name, whose length would move the program's data.
            *(f"-fmacro-prefix-map={folder}/=" for folder in (*self.include, self.source.parent)),
            *(
                ("-fno-working-directory", f"-fdebug-prefix-map={start.resolve()}=.")
                if debugs
                else ()
            ),
            *self.flags,
            *action,
            str(self.source),
        ]
        with _CORES:
            return self.compiler.output(arguments, f"compile {self.name or self.source}", start)


def _prerequisites(rule: Path) -> list[str]:
    """The names after the colon of a rule written for make."""
    text = os.fsdecode(rule.read_bytes()).partition(": ")[2].replace("\\\n", " ")
    words = re.findall(r"(?:\\ |[^ \n])+", text)
    return [re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$") for word in words]


def _unquoted(name: bytes) -> str:
    return os.fsdecode(name.decode("unicode_escape").encode("latin-1"))
