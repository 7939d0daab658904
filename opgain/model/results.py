"""One run with its answer checked, and its figures."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from opgain.base.errors import InputError, RunError
from opgain.base.wording import listed
from opgain.model.design import Design, Limit
from opgain.model.energy import Energy
from opgain.model.job import FunctionCost, Machine, Outcome, Region
from opgain.model.kept_files import kept_files
from opgain.model.profile import CallCost, KindCost, LineCost, Places, StackCost
from opgain.model.profile_files import profile_files
from opgain.model.rewriting import Rewriting
from opgain.model.workload import Params, Workload

OK = "ok"


@dataclass(frozen=True)
class Run:
    """Figures without a region's number are those of region 0. A failed run has none."""

    workload: str
    params: Params
    machine_name: str
    machine: Machine = field(repr=False)
    backend: str
    status: str
    """`ok`, or why the run failed."""
    verified: bool | None
    """None where nothing could be checked."""
    output: Mapping[str, str]
    """The benchmark's answer, as hex strings."""
    flags: tuple[str, ...]
    program: str
    """The SHA-256 of the ELF file."""
    from_store: bool
    _outcome: Outcome = field(repr=False)
    _source: Workload = field(repr=False)
    _design: Design | None = field(default=None, repr=False)
    code_bytes: int | None = None
    """Code and constants of the program."""
    limits: tuple[Limit, ...] = field(default=(), repr=False)
    """The best clock and latencies that the critical paths of its design allow."""
    energy: Energy | None = field(default=None, repr=False)
    """With `energy.measure`."""
    rewriting: Rewriting | None = field(default=None, repr=False)
    """With `rewrite`."""
    has_lines: bool | None = field(default=None, repr=False)
    """Whether the program has source lines. None unless a profile has looked for them."""
    _places: Places = field(default_factory=dict, repr=False)

    @property
    def design(self) -> str | None:
        """A name for people, such as `MALU (units 1, digit 4)`."""
        return self._design.name if self._design else None

    @property
    def design_kind(self) -> str | None:
        """`software`, `instruction` or `device`, by what region 0 used."""
        return self._design.kind if self._design else None

    @property
    def gates(self) -> float | None:
        """The NAND2 equivalents of what region 0 used beside the core. None if unknown."""
        return self._design.gates if self._design else None

    @property
    def gates_source(self) -> str | None:
        return self._design.gates_source if self._design else None

    @property
    def estimated_gates(self) -> float | None:
        """Those of `gates` that rest on an estimate."""
        return self._design.estimated_gates if self._design else None

    @property
    def fpga(self) -> dict[str, int] | None:
        """Its design's `luts` and the like, on `synthesis.fpga`. None unless it is all Verilog."""
        return self._design.fpga.figures() if self._design and self._design.fpga else None

    @property
    def too_fast(self) -> list[str]:
        """A sentence for each clock or latency that its design cannot meet."""
        exceeded = (limit for limit in self.limits if limit.is_exceeded(self.machine))
        return [limit.explanation(self.machine) for limit in exceeded]

    @property
    def regions(self) -> Mapping[int, Region]:
        return self._outcome.regions if self.status == OK else {}

    def region(self, number: int = 0) -> Region:
        if self.status != OK:
            raise RunError(self.status)
        if number not in self.regions:
            marked = listed(map(str, sorted(self.regions)), "and")
            raise InputError(f"{self.workload} has no region {number}, only {marked}.")
        return self.regions[number]

    @property
    def cycles(self) -> int:
        return self.region().cycles

    @property
    def instructions(self) -> int:
        return self.region().instructions

    @property
    def ipc(self) -> float | None:
        """None for a region with nothing in it."""
        return self.instructions / self.cycles if self.cycles else None

    @property
    def microseconds(self) -> float:
        return self.cycles / float(self.machine["core.mhz"])

    @property
    def nanojoules(self) -> float | None:
        """None without `energy.measure`, or if a share is unknown."""
        return self.energy.total if self.energy else None

    @property
    def counters(self) -> Mapping[str, int]:
        return self.region().counters

    @property
    def exit_code(self) -> int | None:
        return self._outcome.exit_code

    @property
    def stdout(self) -> str:
        return self._outcome.stdout.decode(errors="backslashreplace")

    @property
    def stderr(self) -> str:
        return self._outcome.stderr.decode(errors="backslashreplace")

    @property
    def total_instructions(self) -> int | None:
        return self._outcome.total_instructions

    @property
    def host_seconds(self) -> float:
        """Processor time of the simulation alone, when it was first run."""
        return self._outcome.host_seconds

    @property
    def files(self) -> Mapping[str, bytes]:
        """What the program wrote and the back end kept, such as gem5's `stats.txt`, as saved."""
        return kept_files(self._outcome.files, self.written)

    @property
    def written(self) -> Mapping[str, bytes]:
        """The files that the program wrote, by its own names for them."""
        return self._outcome.written

    @property
    def read_clock(self) -> bool:
        return self._outcome.read_clock

    def stalls(self, region: int = 0) -> dict[str, int]:
        """The CPI stack: cycles by cause. Empty if the back end cannot tell."""
        counters = self.region(region).counters
        return {
            name.removeprefix("cycles."): cycles
            for name, cycles in counters.items()
            if name.startswith("cycles.")
        }

    def functions(self, region: int = 0) -> list[FunctionCost]:
        """Each function's own cost, the dearest first. Empty unless the run was profiled."""
        return sorted(self.region(region).functions, key=lambda cost: (-cost.cycles, cost.name))

    def with_callees(self, region: int = 0) -> dict[str, int]:
        """The cycles in which each function was on the stack, the dearest first."""
        return self.region(region).profile.with_callees()

    def calls(self, region: int = 0) -> list[CallCost]:
        """Who called whom, by the calling instruction."""
        return list(self.region(region).profile.calls)

    def stacks(self, region: int = 0) -> list[StackCost]:
        """The tree of call stacks. Like the two above, it is empty if the run has no stacks."""
        return list(self.region(region).profile.stacks)

    def mix(self, region: int = 0) -> list[KindCost]:
        """Instructions by kind, the commonest first. Each of an extension's is its own kind."""
        return self.region(region).profile.mix()

    def lines(self, region: int = 0) -> list[LineCost]:
        """The own cost of each source line in each function, the dearest first."""
        return self.region(region).profile.lines(self._places) if self._places else []

    @property
    def profile_files(self) -> Mapping[str, bytes]:
        """For speedscope and KCachegrind, by name. Empty if the run has no call stacks."""
        profiles = {number: region.profile for number, region in self.regions.items()}
        title = f"{self.workload} on {self.machine_name}"
        return profile_files(title, profiles, self._places) if self._places else {}

    def activity(self, function: str) -> str:
        """The heading under which a function's own cycles count."""
        return self._source.activity(_without_file(function))

    def activities(self, region: int = 0) -> dict[str, int]:
        """Cycles by activity, the dearest first. Empty unless the run was profiled."""
        cycles: Counter[str] = Counter()
        for cost in self.functions(region):
            cycles[self.activity(cost.name)] += cost.cycles
        return dict(cycles.most_common())

    def operations(self, region: int = 0) -> dict[str, int]:
        """Counted operations, such as `field_mul` and `effm`. Empty unless the run was profiled."""
        calls: Counter[str] = Counter()
        for cost in self.region(region).functions:
            calls[_without_file(cost.name)] += cost.calls
        return dict(self._source.operation_counts(calls)) if calls else {}

    def as_dict(self) -> dict[str, object]:
        """What `opgain run --json` prints."""
        ok = self.status == OK
        return {
            "workload": self.workload,
            "backend": self.backend,
            "status": self.status,
            "cycles": self.cycles if ok else None,
            "instructions": self.instructions if ok else None,
            "ipc": self.ipc if ok else None,
            "microseconds": self.microseconds if ok else None,
            "design": self.design,
            "design_kind": self.design_kind,
            "gates": self.gates,
            "gates_source": self.gates_source,
            "estimated_gates": self.estimated_gates,
            **(self.fpga or {}),
            **(self.energy.figures(self.microseconds) if self.energy else {}),
            **({"rewrite": self.rewriting.as_dict()} if self.rewriting else {}),
            **({} if self.has_lines is None else {"has_lines": self.has_lines}),
            "limits": {limit.key: limit.best for limit in self.limits},
            "code_bytes": self.code_bytes,
            "verified": self.verified,
            "flags": list(self.flags),
            "exit_code": self.exit_code,
            "stdout": self.stdout,
            "stderr": self.stderr,
            "output": dict(self.output),
            "written": sorted(self.written),
            "host_seconds": self.host_seconds,
            "from_store": self.from_store,
            "total_instructions": self.total_instructions if ok else None,
            "program": self.program,
            "params": dict(self.params),
            "machine": self.machine_name,
            "keys": dict(self.machine),
            "counters": dict(self.counters) if ok else {},
            "regions": {str(number): self._region_dict(number) for number in sorted(self.regions)},
        }

    def _region_dict(self, number: int) -> dict[str, object]:
        region = self.region(number)
        entry: dict[str, object] = {
            "cycles": region.cycles,
            "instructions": region.instructions,
            "entries": region.entries,
            "counters": dict(region.counters),
        }
        if region.functions:
            entry["functions"] = [
                {**vars(cost), "activity": self.activity(cost.name)}
                for cost in self.functions(number)
            ]
            entry["activities"] = self.activities(number)
            entry["operations"] = self.operations(number)
            entry["with_callees"] = self.with_callees(number)
            for name in ("lines", "mix", "calls", "stacks"):
                entry[name] = [row._asdict() for row in getattr(self, name)(number)]
        return entry


def _without_file(function: str) -> str:
    """Static functions of one name are told apart as in `helper (a.c)`."""
    return function.partition(" (")[0]
