"""What is kept of each run until the sweep ends, and how rows are compared with their baselines."""

import hashlib
import marshal
import zlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

from opgain.base.keys import Value
from opgain.model.columns import (
    CLOCK_ADVICE,
    EXTENSION_UNUSED,
    MISSING_FILE,
    NO_BASELINE,
    UNCHECKED,
)
from opgain.model.design import Design
from opgain.model.design_keys import SYNTHESIS
from opgain.model.energy import Energy
from opgain.model.results import OK, Run
from opgain.model.rewriting import Rewriting
from opgain.model.workload import Params
from opgain.plugins import PluginSet
from opgain.runner.measure import ResultSlot
from opgain.runner.output.profiles import packed
from opgain.runner.packing import Packed
from opgain.runner.plan import Point


@dataclass(frozen=True, slots=True)
class RegionRow:
    number: int
    entries: int
    cycles: int
    instructions: int
    counter_names: tuple[str, ...]
    packed_counts: bytes
    """A quarter of the size of a tuple with its numbers."""
    functions: tuple[tuple[str, str, int, int, int, int | None], ...]
    operations: tuple[tuple[str, int], ...]
    details: Mapping[str, bytes] | None = None
    """Its packed rows of the further tables of a profile."""

    @property
    def counts(self) -> tuple[int, ...]:
        counts: tuple[int, ...] = marshal.loads(self.packed_counts)
        return counts

    @property
    def counters(self) -> dict[str, int]:
        return dict(zip(self.counter_names, self.counts, strict=True))


@dataclass(slots=True, eq=False)
class Row:
    """A run without its bulk, so that a million fit in memory."""

    slot: ResultSlot
    workload: str
    params: Params
    hardware: Packed
    status: str
    verified: bool | None
    flags: tuple[str, ...]
    exit_code: int | None
    program: str
    output_hash: bytes
    """Empty if the program printed and wrote nothing."""
    read_clock: bool
    regions: tuple[RegionRow, ...]
    """In order, so region 0 is first. Empty for a failed run."""
    microseconds: float
    total_instructions: int | None
    host_seconds: float
    files: tuple[tuple[str, bytes], ...]
    """Compressed."""
    design: Design | None
    code_bytes: int | None
    idle: tuple[str, ...]
    """The added plug-ins that no region used."""
    synthesised_keys: tuple[tuple[str, Value], ...] = field(default=(), kw_only=True)
    """The number of each key that says `synthesis`."""
    names_hardware: bool = field(default=False, kw_only=True)
    """Whether its `accel` does."""
    followed_keys: tuple[str, ...] = field(default=(), kw_only=True)
    """The unset clock and latencies, which follow its design."""
    from_store: bool = field(default=False, kw_only=True)
    energy: Energy | None = field(default=None, kw_only=True)
    rewriting: Rewriting | None = field(default=None, kw_only=True)
    baseline: "Row | None" = None

    @property
    def speedup(self) -> float | None:
        if self.baseline and self.baseline.microseconds and self.microseconds:
            return self.baseline.microseconds / self.microseconds
        return None

    def _drop_flag(self, flag: str) -> None:
        self.flags = tuple(other for other in self.flags if other != flag)

    def compare(self, baseline: "Row") -> None:
        if baseline is self:
            if not self.names_hardware:  # or else a gain over software would pass for one over that
                self._drop_flag(EXTENSION_UNUSED)
        elif self.verified is None and self.output_hash != baseline.output_hash:
            self.status = f"The output differs from the baseline's (run {baseline.slot.number})."
            self.status += CLOCK_ADVICE if self.read_clock or baseline.read_clock else ""
            self.verified, self.flags, self.regions = False, (), ()
            return
        elif self.verified is None and self.output_hash and MISSING_FILE not in self.flags:
            self.verified = True
            self._drop_flag(UNCHECKED)
            baseline._drop_flag(UNCHECKED)
        self.baseline = baseline

    @property
    def is_software(self) -> bool:
        return self.design is None or self.design.kind == "software"

    def judge_variant(self, some_row_has_hardware: bool) -> None:
        """Tells a second software variant from one that was meant to use hardware."""
        baseline = self.baseline
        if baseline in (None, self) or self.names_hardware or not self.is_software:
            return
        assert baseline is not None
        if _work(self) != _work(baseline):
            if some_row_has_hardware:
                self._drop_flag(EXTENSION_UNUSED)
        elif _variant(self) != _variant(baseline) and EXTENSION_UNUSED not in self.flags:
            self.flags = (*self.flags, EXTENSION_UNUSED)  # as when its name is misspelt


def _work(row: Row) -> Hashable:
    return row.program, row.total_instructions


def _variant(row: Row) -> Hashable:
    return row.workload, row.params.get("accel")


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    return names


@lru_cache(1024)
def _shared_hash(digest: bytes) -> bytes:
    return digest


def _output_hash(stdout: bytes, written: Mapping[str, bytes]) -> bytes:
    files = [(name, hashlib.sha256(written[name]).digest()) for name in sorted(written)]
    both = hashlib.sha256(stdout).digest() + ascii(files).encode()
    return _shared_hash(hashlib.sha256(both).digest())


def _functions(run: Run, region: int) -> tuple[tuple[str, str, int, int, int, int | None], ...]:
    totals = run.with_callees(region)
    return tuple(
        (it.name, run.activity(it.name), it.cycles, it.instructions, it.calls, totals.get(it.name))
        for it in run.functions(region)
    )


def make_row(slot: ResultSlot, point: Point, run: Run, stdout: bytes, plugins: PluginSet) -> Row:
    regions = tuple(
        RegionRow(
            number,
            region.entries,
            region.cycles,
            region.instructions,
            _shared(tuple(region.counters)),
            marshal.dumps(tuple(region.counters.values())),
            _functions(run, number) if region.functions else (),
            tuple(run.operations(number).items()) if region.functions else (),
            None if run.has_lines is None else packed(run, number),
        )
        for number, region in sorted(run.regions.items())
    )
    files = {**run.profile_files, **run.files}
    unused = [plugins.unused(one.counters) for one in run.regions.values()]
    idle = set(unused[0]).intersection(*unused) if unused else ()
    return Row(
        slot,
        run.workload,
        run.params,
        point.paced.identity,
        run.status,
        run.verified,
        run.flags,
        run.exit_code,
        run.program,
        _output_hash(stdout, run.written) if stdout or any(run.written.values()) else b"",
        run.read_clock,
        regions,
        run.microseconds if regions else 0.0,
        run.total_instructions,
        run.host_seconds,
        tuple((name, zlib.compress(data, 1)) for name, data in files.items()),
        run._design,
        run.code_bytes,
        _shared(tuple(sorted(idle))),
        synthesised_keys=_synthesised_keys(point, run),
        names_hardware=bool(point.software.chosen),
        followed_keys=_shared(
            tuple(key for key in point.paced.decided if key not in point.hardware.by_hand)
        ),
        from_store=run.from_store,
        energy=run.energy,
        rewriting=run.rewriting,
    )


def _synthesised_keys(point: Point, run: Run) -> tuple[tuple[str, Value], ...]:
    """Those that its design has a use for."""
    timed = (limit.key for limit in run.limits)
    return tuple((key, run.machine[key]) for key in timed if point.hardware.keys[key] == SYNTHESIS)


def compare_with_baselines(rows: list[Row], slots: Mapping[Hashable, ResultSlot]) -> None:
    """Gives each row, of `rows` in the order of their numbers, its baseline.

    Where points with different baselines coincided, the fastest counts, so no gain is overstated.
    """
    for row in rows:
        if row.status != OK:
            continue
        candidates = [rows[slots[one].number - 1] for one in row.slot.baselines if one in slots]
        finished = [one for one in candidates if one.status == OK]
        if row in finished:
            row.compare(row)
        elif finished:
            row.compare(min(finished, key=lambda one: one.microseconds))
        else:
            row.flags = (*row.flags, NO_BASELINE)
    some_row_has_hardware = not all(row.is_software for row in rows)
    for row in rows:
        row.judge_variant(some_row_has_hardware)
