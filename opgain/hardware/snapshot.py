"""A design's Verilog as slang read it, once. Every tool works from this, and none opens a file."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from opgain.base.paths import cache_dir
from opgain.base.textfile import plain_text, read_bytes
from opgain.toolchain.cache import BuildCache, digest

ALIAS_PREFIX = "opgain_file"
_LARGEST_FILE = 64 << 20
_Found = TypeVar("_Found")

Line = tuple[int, int]
"""The number of a file in the snapshot, and of a line in that file."""


@dataclass(frozen=True)
class Text:
    """Verilog without macros, includes, directives or comments."""

    code: str = field(repr=False)
    lines: Sequence[Line] = field(repr=False)
    """Where each line of `code` was written."""

    def marked(self) -> str:
        """With directives that make a tool name each line by `alias` and its own number."""
        parts, expected = [], None
        for code, (file, line) in zip(self.code.split("\n"), self.lines, strict=True):
            if (file, line) != expected:
                parts.append(f'`line {line} "{alias(file)}" 0')
            parts.append(code)
            expected = file, line + 1
        return "\n".join([*parts, ""])


def alias(file: int) -> str:
    """What the tools call a file, since they stumble over spaces and quotes in its real name."""
    return f"{ALIAS_PREFIX}{file}_"


@dataclass(frozen=True)
class Parameter:
    is_used: bool
    default: tuple[int, int, int] | None
    """Its file, and the bytes of `= VALUE` in it. None if a macro wrote them."""


@dataclass(frozen=True)
class Declaration:
    """The heading of a module. Places are `FILE:LINE`."""

    place: str
    parameters: Mapping[str, Parameter]
    """Those that can be set from outside."""
    ports: Mapping[str, str]
    """The place of each."""
    assigned: Mapping[str, str]
    """The place of the first assignment to each port that has one."""

    def port(self, name: str) -> str | None:
        """The module's own spelling of a port's name, which may be in another letter case."""
        alike = (port for port in self.ports if port.lower() == name.lower())
        return name if name in self.ports else next(alike, None)

    def driver(self, port: str) -> str:
        return self.assigned.get(port) or self.ports.get(port, self.place)


@dataclass(frozen=True)
class Snapshot:
    files: Mapping[str, str] = field(repr=False)
    """The text of each source, and then of each included file, by its path."""
    includes: Sequence[tuple[int, str, int]]
    """For each `include: the file that has it, the name that it gives, and the file found."""
    simulated: Text
    synthesised: Text
    """Without what `ifdef or translate_off keeps for simulation."""
    identity: str
    """The hash of the tokens of `synthesised`, which no comment, spacing or path changes."""
    modules: Mapping[str, Declaration]
    reads_tables: bool

    def place(self, line: Line) -> str:
        return f"{list(self.files)[line[0]]}:{line[1]}"


class Reading:
    """Remembers what was read of a design, so that an edit cannot reach only a part of a run."""

    def __init__(self) -> None:
        self._found: dict[Hashable, object] = {}

    def once(self, key: Hashable, find: Callable[[], _Found]) -> _Found:
        if key not in self._found:
            self._found.setdefault(key, find())  # of two threads, the first decides
        return cast(_Found, self._found[key])

    def forget(self) -> None:
        self._found.clear()


def source_text(path: Path) -> str:
    return plain_text(read_bytes(path, _LARGEST_FILE))


def verilog_cache() -> BuildCache:
    return BuildCache(cache_dir() / "programs")


def take_snapshot(
    sources: Sequence[Path], folders: Sequence[Path], defines: Sequence[str]
) -> Snapshot:
    """It is kept until a file changes, so a run that only needs its hash does not load slang."""
    sources, folders = ([path.absolute() for path in paths] for paths in (sources, folders))

    def read(scratch: Path) -> list[Path]:
        from opgain.hardware.parsing import parse  # slow to import

        snapshot = parse(sources, folders, defines)
        (scratch / "product").write_text(json.dumps(asdict(snapshot)), encoding="utf-8")
        files = [Path(name) for name in snapshot.files]
        # A new file in a folder that is searched earlier would be included instead.
        rivals = (
            folder / name
            for includer, name, _ in snapshot.includes
            for folder in (files[includer].parent, *folders)
        )
        return [*files, *rivals]

    key = digest(_parser_version(), sources, folders, defines)
    return _restored(json.loads(verilog_cache().product(key, read)))


@cache
def _parser_version() -> str:
    files = ("snapshot.py", "parsing.py", "parameter_uses.py", "syntax.py")
    return digest(*(Path(__file__).with_name(name).read_bytes() for name in files))


def _restored(stored: dict[str, Any]) -> Snapshot:
    for view in ("simulated", "synthesised"):
        stored[view] = Text(stored[view]["code"], list(map(tuple, stored[view]["lines"])))
    for name, heading in stored["modules"].items():
        parameters = {key: Parameter(**one) for key, one in heading["parameters"].items()}
        stored["modules"][name] = Declaration(**{**heading, "parameters": parameters})
    return Snapshot(**stored)
