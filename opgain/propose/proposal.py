"""What `opgain propose` found. Every figure in it was measured or synthesised."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from statistics import geometric_mean

from opgain.propose.folder import Named
from opgain.propose.limits import Clock, Limits
from opgain.propose.sentences import sentence
from opgain.propose.trials import Measurement

_ONLY, _MOSTLY = 0.9, 0.5
"""Shares of a gain."""
_SLOW_OPERATIONS = {"mul": "multiply", "div": "divide", "rem": "divide", "ror": "rotate"}


@dataclass(frozen=True)
class Step:
    """One more instruction."""

    named: Named
    gates: float
    nanoseconds: float
    functions: tuple[str, ...]
    """Those that it was found in, the most rewarding first."""
    before: Measurement
    after: Measurement

    @property
    def speedup(self) -> float:
        """With the instructions before it."""
        return self.after.speedup

    def share(self, column: str) -> float:
        """What it saves of a counter, over the cycles that it saves."""
        cycles = self.after.saved("cycles") - self.before.saved("cycles")
        saved = self.after.saved(column) - self.before.saved(column)
        return saved / cycles if cycles > 0 else 0

    @property
    def caveat(self) -> str:
        """What its gain comes from, if that is not doing several instructions' work at once."""
        fetch, unit = self.share("cycles.fetch"), self.share("cycles.unit")
        if self.after.speedup <= self.before.speedup:
            return "gains nothing on the seeds that it was not found with"
        if fetch >= _MOSTLY:
            extent = "only" if fetch >= _ONLY else "mostly"
            return f"gains {extent} by the code's alignment and size, which spare stalls of fetch"
        operations = (_SLOW_OPERATIONS.get(op[:3]) for op in self.named.shape.operations())
        slow = " and ".join(dict.fromkeys(filter(None, operations)))
        executed = self.after.mean(f"executed.{self.named.mnemonic}")
        if (
            self.before.mean("instructions") - self.after.mean("instructions")
            < (1 - _ONLY) * executed
        ):
            return f"is only a faster copy of the core's {slow or 'own instruction'}"
        if slow and unit >= _MOSTLY:
            return f"gains mostly as a faster copy of the core's {slow}"
        return ""


@dataclass(frozen=True)
class Proposal:
    steps: tuple[Step, ...]
    result: Measurement
    """Of the experiment file, as written."""
    machine: str
    """Its name, with the keys that were set."""
    limits: Limits
    clock: Clock
    budget: float | None
    found_with: int
    seeds: tuple[int, ...]
    unseeded: tuple[str, ...]
    """The programs that did the same on every seed."""
    unseen: float
    """The share of the cycles in code that cannot be rewritten, such as the C library's."""
    warnings: tuple[str, ...]

    @property
    def speedup(self) -> float:
        return self.result.speedup

    @property
    def running_gates(self) -> list[float]:
        return list(accumulate(step.gates for step in self.steps))

    @property
    def gates(self) -> float:
        """As the experiment's results have them."""
        return float(max(pair.after.get("gates", 0) for pair in self.result.pairs))

    @property
    def energy_gain(self) -> float | None:
        """The baseline's energy over that with the instructions, if it was measured."""
        groups = self.result.by_workload.values()
        if not all(
            "nanojoules" in one.before and "nanojoules" in one.after for one in self.result.pairs
        ):
            return None
        return geometric_mean(
            geometric_mean(one.before["nanojoules"] / one.after["nanojoules"] for one in pairs)
            for pairs in groups
        )

    def as_dict(self) -> dict[str, object]:
        """What `opgain propose --json` prints."""
        return {
            "speedup": self.speedup,
            "gates": self.gates,
            "energy_gain": self.energy_gain,
            "programs": self.result.speedups,
            "instructions": [self._step_dict(step) for step in self.steps],
            "saved": self.result.saved_by_cause,
            "found_with_seed": self.found_with,
            "seeds": list(self.seeds),
            "same_on_every_seed": list(self.unseeded),
            "read_ports": self.limits.reads,
            "write_ports": self.limits.writes,
            "memory_operands": self.limits.memory,
            "cycle_nanoseconds": self.clock.period,
            "margin_nanoseconds": self.clock.margin,
        }

    def _step_dict(self, step: Step) -> Mapping[str, object]:
        return {
            "mnemonic": step.named.mnemonic,
            "syntax": step.named.syntax,
            "sentence": sentence(step.named.shape),
            "latency": step.named.latency,
            "nanoseconds": step.nanoseconds,
            "gates": step.gates,
            "speedup": step.speedup,
            "executed": self.result.mean(f"executed.{step.named.mnemonic}"),
            "functions": list(step.functions),
            "caveat": step.caveat or None,
        }
