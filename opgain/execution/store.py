"""Finished simulations, a file each, named by the hash of the job and its back end.

An entry is gzipped JSON. It appears by a rename and carries a checksum, so no lock is needed, even
on a network file system, and an entry that is damaged is simply simulated again.
"""

import hashlib
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from opgain.base.files import DRAFT_SUFFIX, write_new
from opgain.base.keys import Value
from opgain.base.paths import cache_dir
from opgain.model.job import FunctionCost, Job, Outcome, Region
from opgain.model.profile import CallCost, InstructionCost, Profile, StackCost

FORMAT = 1
DAY = 86_400
_GZIP = 31  # zlib's code for the format
_DAMAGE = (OSError, zlib.error, ValueError, LookupError, TypeError, AttributeError)
Shelf = Literal["results", "verdicts", "figures"]
_Content = TypeVar("_Content")
_to_json = json.JSONEncoder(check_circular=False).encode


@lru_cache(maxsize=256)
def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def make_key(parts: object) -> str:
    return hashlib.sha256(_to_json(parts).encode()).hexdigest()


@lru_cache(maxsize=8)
def _files_key(files: tuple[tuple[str, bytes], ...]) -> str:
    return make_key(sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files))


def execution_key(job: Job) -> str:
    """The hash of all of a job but its machine."""
    parts = [
        sha256(job.elf),
        sha256(job.stdin),
        job.args,
        [(one.name, sha256(one.library), sorted(one.parameters.items())) for one in job.plugins],
        job.instruction_limit,
        job.profile,
        _files_key(tuple(job.files.items())),
        job.stack_bytes,
        job.heap_bytes,
        *([sha256(job.core)] if job.core else []),
        *([job.probe.key] if job.probe else []),
    ]
    return make_key(parts)


@lru_cache(maxsize=4096, typed=True)
def _item_text(name: str, value: Value) -> str:
    return _to_json([name, value])


def job_key(backend_identity: str, execution: str, job: Job) -> str:
    """`make_key` of the two texts and the machine's sorted items, in a third of its time."""
    names = sorted(job.machine)
    items = ", ".join(map(_item_text, names, map(job.machine.__getitem__, names)))
    text = f"[{_to_json(backend_identity)}, {_to_json(execution)}, [{items}]]"
    return hashlib.sha256(text.encode()).hexdigest()


def _encode(outcome: Outcome) -> dict[str, Any]:
    # Latin-1 maps bytes to characters one to one.
    return {
        "exit_code": outcome.exit_code,
        "stdout": outcome.stdout.decode("latin-1"),
        "stderr": outcome.stderr.decode("latin-1"),
        "total_instructions": outcome.total_instructions,
        "host_seconds": outcome.host_seconds,
        "files": {name: data.decode("latin-1") for name, data in outcome.files.items()},
        "written": {name: data.decode("latin-1") for name, data in outcome.written.items()},
        "missing_files": outcome.missing_files,
        "read_clock": outcome.read_clock,
        "heap_ran_out": outcome.heap_ran_out,
        "regions": {
            number: {
                "cycles": region.cycles,
                "instructions": region.instructions,
                "entries": region.entries,
                "counters": dict(region.counters),
                "functions": [
                    [cost.name, cost.cycles, cost.instructions, cost.calls]
                    for cost in region.functions
                ],
                **({"profile": vars(region.profile)} if region.functions else {}),
            }
            for number, region in outcome.regions.items()
        },
    }


def _compressed(data: bytes) -> bytes:
    """With no more room than it needs, since clearing zlib's usual 256 KiB is most of the work."""
    bits = min(max(len(data).bit_length(), 9), zlib.MAX_WBITS)
    packer = zlib.compressobj(1, wbits=_GZIP - zlib.MAX_WBITS + bits, memLevel=bits - 7)
    return packer.compress(data) + packer.flush()


def _unpack(key: str, data: bytes) -> dict[str, Any]:
    entry: dict[str, Any] = json.loads(zlib.decompress(data, _GZIP))
    if (entry["format"], entry["key"]) != (FORMAT, key):
        raise ValueError("the entry is not the one that its name says")
    return entry


def _decode_profile(lists: dict[str, Any] | None) -> Profile:
    if lists is None:
        return Profile()
    return Profile(
        tuple(map(InstructionCost._make, lists["instructions"])),
        tuple(map(CallCost._make, lists["calls"])),
        tuple(map(StackCost._make, lists["stacks"])),
    )


def _decode(entry: dict[str, Any]) -> Outcome:
    return Outcome(
        exit_code=entry["exit_code"],
        stdout=entry["stdout"].encode("latin-1"),
        stderr=entry["stderr"].encode("latin-1"),
        total_instructions=entry["total_instructions"],
        host_seconds=entry["host_seconds"],
        files={name: text.encode("latin-1") for name, text in entry["files"].items()},
        written={name: text.encode("latin-1") for name, text in entry.get("written", {}).items()},
        missing_files=tuple(entry.get("missing_files", ())),
        read_clock=entry.get("read_clock", False),
        heap_ran_out=entry.get("heap_ran_out", False),
        regions={
            int(number): Region(
                region["cycles"],
                region["instructions"],
                region["entries"],
                region["counters"],
                tuple(FunctionCost(*cost) for cost in region["functions"]),
                _decode_profile(region.get("profile")),
            )
            for number, region in entry["regions"].items()
        },
    )


@dataclass(frozen=True)
class Entry:
    path: Path
    size: int
    last_used: float

    def is_sound(self) -> bool:
        if self.path.suffix == DRAFT_SUFFIX:
            return time.time() - self.last_used < DAY  # else nobody is writing it any more
        try:
            _unpack(self.path.parent.name + self.path.stem, self.path.read_bytes())
        except _DAMAGE:
            return False
        return True


@dataclass(frozen=True)
class Store:
    folder: Path

    @staticmethod
    def default(shelf: Shelf = "results") -> "Store":
        return Store(cache_dir() / shelf / f"v{FORMAT}")

    def get(self, key: str) -> Outcome | None:
        return self.read(key, _decode)

    def put(self, key: str, outcome: Outcome) -> None:
        self.write(key, _encode(outcome))

    def read(self, key: str, decode: Callable[[dict[str, Any]], _Content]) -> _Content | None:
        """None if the entry is missing or damaged."""
        path = self._path(key)
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                content = decode(_unpack(key, file.readall()))
                age = time.time() - os.fstat(file.fileno()).st_mtime
        except _DAMAGE:
            return None
        if age > DAY / 2:
            with suppress(OSError):  # a store that can only be read still serves
                os.utime(path)
        return content

    def write(self, key: str, content: dict[str, Any]) -> None:
        """Raises OSError, and leaves nothing behind, if it cannot."""
        path = self._path(key)
        data = _compressed(_to_json({"format": FORMAT, "key": key, **content}).encode())
        try:
            write_new(path, data)
        except FileNotFoundError:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            write_new(path, data)

    def entries(self) -> Iterator[Entry]:
        """Every file, with the drafts that a killed process left."""
        for path in self.folder.glob("??/*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                yield Entry(path, status.st_size, status.st_mtime)

    def _path(self, key: str) -> str:
        # Text, since building a Path costs as much as reading the entry.
        return f"{self.folder}/{key[:2]}/{key[2:]}.gz"
