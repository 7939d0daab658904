"""Whether the study `riscv` keeps its answer when an instruction pays for the core's clock."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from opgain_analysis.content import Finding, Table
from opgain_analysis.wording import counted, listed, unsure

from opgain.devices.in_core.cost import CoreCost, recorded_cost
from opgain.studies.base import Item, MissingError, Results, Where, mean
from opgain.studies.naming import named, subject
from opgain.studies.recorded_cores import DESIGNS
from opgain.studies.verdicts import of_kind

_LATENCY = "units.poly_mul.latency"


@dataclass(frozen=True)
class _Design:
    accel: str
    latency: int
    cost: CoreCost
    gates_alone: float
    in_cycles: float
    """Its speed-up at the plain core's clock."""

    @property
    def name(self) -> str:
        return f"{named(self.accel)} in {counted(self.latency, 'cycle')}"

    @property
    def in_time(self) -> float:
        return self.in_cycles * self.cost.plain.nanoseconds / self.cost.charged_nanoseconds

    def beats(self, other: "_Design") -> bool:
        """Even if noise has flattered its clock."""
        path, rival = self.cost.charged_nanoseconds, other.cost.charged_nanoseconds
        return self.in_cycles / (path + self.cost.noise.nanoseconds) > other.in_cycles / rival


def _designs(runs: pd.DataFrame) -> list[_Design]:
    found = []
    for accel, latency in DESIGNS:
        where: Where = {"accel": accel, _LATENCY: latency}
        gates, speedup = (mean(runs, column, where) for column in ("gates", "speedup"))
        found.append(_Design(accel, latency, recorded_cost(accel, latency), gates, speedup))
    return found


def _verdict(designs: list[_Design]) -> str:
    if not any(one.cost.slows_the_core for one in designs):
        return "None slows the core beyond the noise, so the answer stands"
    before = max(designs, key=lambda one: one.in_cycles)
    after = max(designs, key=lambda one: one.in_time)
    close = [one for one in designs if one is not after and not after.beats(one)]
    if before is not after and before not in close:
        answer = f"That changes the answer: {before.name} was the fastest, and now {after.name} is"
    elif before is not after:
        answer = f"{before.name} was the fastest, and now {after.name} seems to be"
    else:
        answer = f"{after.name} stays the fastest"
    return answer + f", but noise could put {listed(one.name for one in close)} ahead" * bool(close)


def _fastest_inside(designs: list[_Design]) -> str:
    best = max(designs, key=lambda one: one.in_time)
    is_clocked = any(one.cost.slows_the_core for one in designs)
    close = is_clocked and any(one is not best and not best.beats(one) for one in designs)
    return (
        f"Built into Ibex and paying for its clock, {best.name} is the fastest instruction, at "
        f"{best.in_time:.2f}×{unsure(close)}."
    )


def _gates(designs: list[_Design]) -> str:
    quick = sorted((one for one in designs if one.latency == 1), key=lambda d: d.cost.added_gates)
    added = listed(
        f"{named(one.accel)} adds {one.cost.added_gates:,} gates where alone it has "
        f"{one.gates_alone:,.0f}"
        for one in quick
    )
    cheapest, second, *_ = quick
    if second.cost.added_gates - cheapest.cost.added_gates <= cheapest.cost.noise.gates:
        return f"{added}; noise hides which is the cheaper."
    return f"{added}; {named(cheapest.accel)} is the cheaper."


def _against_devices(results: Results, zbc: _Design) -> str:
    ranking = results.answer("riscv-versus").main_ranking
    devices = [one for one in of_kind(ranking, "device") if one.gates] if ranking else []
    best, worst = (
        zbc.in_time * zbc.cost.charged_nanoseconds / (zbc.cost.charged_nanoseconds + change)
        for change in (-zbc.cost.noise.nanoseconds, zbc.cost.noise.nanoseconds)
    )
    passed = [one.name for one in devices if best < one.gain <= zbc.in_cycles]
    unclear = [one.name for one in devices if worst <= one.gain <= best]
    if not (passed or unclear):
        return " No coprocessor changes its place against Zbc." * bool(devices)
    now = f" Zbc now falls behind {listed(passed)}." * bool(passed)
    return now + f" Noise decides between Zbc and {listed(unclear)}." * bool(unclear)


def inside_the_core(results: Results) -> Iterator[Item]:
    runs = results["riscv-in-core"]
    bitmanip = "core.bitmanip" not in runs or bool(runs["core.bitmanip"].all())
    if list(runs["machine"].unique()) != ["ibex"] or not bitmanip:
        raise MissingError("instructions have been built only into the machine ibex")
    by_code = {str(code): _designs(rows) for code, rows in runs.groupby("code", sort=False)}
    first = next(iter(by_code.values()))
    plain, noise = first[0].cost.plain, first[0].cost.noise
    clocks = listed(f"{1000 / one.cost.nanoseconds:.0f} MHz with {one.name}" for one in first)
    yield Finding(
        f"With an instruction built in, Ibex's {plain.mhz:.0f} MHz become {clocks}. The noise of "
        f"synthesis is {noise.nanoseconds / plain.nanoseconds:.0%} of the clock and "
        f"{noise.gates:,} gates. {_gates(first)}"
    )
    versus_codes = set(results["riscv-versus"]["code"])
    for code, designs in by_code.items():
        gains = listed(
            f"{one.name} gives {one.in_time:.2f}"
            + f" where cycles give {one.in_cycles:.2f}" * one.cost.slows_the_core
            for one in designs
        )
        devices = _against_devices(results, designs[0]) if versus_codes == {code} else ""
        yield Finding(
            f"For {subject(runs)} in {code} code, with each at its own core's clock, {gains}. "
            f"{_verdict(designs)}.{devices}",
            brief=_fastest_inside(designs) if code == "tuned" else "",
        )
    yield Table(
        "riscv-in-core",
        "Each instruction inside Ibex",
        f"Speed-up of {subject(runs)} over software on the plain core, which has {plain.gates:,} "
        f"gates and a cycle of {plain.nanoseconds:.2f} ns. A cycle that is longer by no more than "
        "the noise counts as the plain core's.",
        pd.DataFrame(
            {
                "Code": code,
                "Design": one.name,
                "Gates alone": round(one.gates_alone),
                "Gates added to the core": one.cost.added_gates,
                "Cycle (ns)": one.cost.nanoseconds,
                "Speed-up in cycles": round(one.in_cycles, 2),
                "Speed-up in time": round(one.in_time, 2),
            }
            for code, designs in by_code.items()
            for one in designs
        ),
    )
