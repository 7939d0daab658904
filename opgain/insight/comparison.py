"""Where two runs differ: by stall cause, by activity, by function and in energy."""

from collections.abc import Mapping
from dataclasses import dataclass

from opgain.base.errors import InputError, RunError
from opgain.insight.energy import EnergyComparison, compare_energy
from opgain.model.columns import CLOCK_ADVICE, EXTENSION_UNUSED
from opgain.model.results import Run


@dataclass(frozen=True)
class Change:
    """The cycles of one function, activity or cause in each run, or the instructions of a kind."""

    name: str
    before: int
    after: int

    @property
    def difference(self) -> int:
        return self.after - self.before


@dataclass(frozen=True)
class Comparison:
    """Each list has the largest difference first, and adds up to `total`."""

    total: Change
    speedup: float | None
    stalls: tuple[Change, ...]
    """Empty unless the back end of each run can tell the causes."""
    activities: tuple[Change, ...]
    functions: tuple[Change, ...]
    flags_before: tuple[str, ...] = ()
    flags_after: tuple[str, ...] = ()
    """Reasons to doubt each run, such as `too-fast`."""
    energy: EnergyComparison | None = None
    """Of region 0, if both runs measured it."""
    with_callees: tuple[Change, ...] = ()
    """Of functions that ran in the region. They overlap, and so do not add up."""
    mix: tuple[Change, ...] = ()
    """In instructions, by kind. These two are empty unless both runs have them."""


def compare(before: Run, after: Run, region: int = 0) -> Comparison:
    """Compares two runs that were made with `profile=True`."""
    runs = (before, after)
    if any(run.region(region).cycles and not run.functions(region) for run in runs):
        raise InputError("Only profiled runs can be compared; run both with profile=True.")
    unchecked = before.verified is None and after.verified is None
    same_seed = before.params.get("seed") == after.params.get("seed")
    if unchecked and same_seed and (before.stdout, before.written) != (after.stdout, after.written):
        if before.read_clock or after.read_clock:
            raise RunError(f"The two runs print different output.{CLOCK_ADVICE}")
        raise RunError("The two runs print different output, so one of them is wrong.")
    total = Change("total", before.region(region).cycles, after.region(region).cycles)
    clocks = float(after.machine["core.mhz"]) / float(before.machine["core.mhz"])
    stalls = [run.stalls(region) for run in runs]
    ran = {one.name for run in runs for one in run.functions(region)}
    totals = [
        {name: cycles for name, cycles in run.with_callees(region).items() if name in ran}
        for run in runs
    ]
    mixes = [{one.kind: one.instructions for one in run.mix(region)} for run in runs]
    return Comparison(
        total,
        total.before / total.after * clocks if total.after else None,
        _changes(*stalls) if all(stalls) else (),
        _changes(*(run.activities(region) for run in runs)),
        _changes(*({one.name: one.cycles for one in run.functions(region)} for run in runs)),
        before.flags,
        (*after.flags, *[EXTENSION_UNUSED] * _is_variant_in_name_only(before, after)),
        compare_energy(before, after) if region == 0 else None,
        _changes(*totals) if all(totals) else (),
        _changes(*mixes) if all(mixes) else (),
    )


def _is_variant_in_name_only(before: Run, after: Run) -> bool:
    """As when a value of `accel` is misspelt."""
    return (
        after.design_kind == "software"
        and EXTENSION_UNUSED not in after.flags
        and before.params.get("accel") != after.params.get("accel")
        and (before.program, before.total_instructions) == (after.program, after.total_instructions)
    )


def _changes(before: Mapping[str, int], after: Mapping[str, int]) -> tuple[Change, ...]:
    changes = [Change(name, before.get(name, 0), after.get(name, 0)) for name in {*before, *after}]
    changes.sort(key=lambda change: (-abs(change.difference), -change.before, change.name))
    return tuple(change for change in changes if change.before or change.after)
