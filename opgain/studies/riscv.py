"""The Bartolini paper's question on RISC-V: Zbc, both halves at once, and the coprocessors."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from opgain_analysis.answer.pareto import Offer, doubt_of_order, leaders
from opgain_analysis.answer.sentences import left_out
from opgain_analysis.content import Bars, Figure, Finding, Table
from opgain_analysis.wording import counted, exact, listed, rounded, unsure

from opgain.devices.ibex import FULL, core_with, recorded_core
from opgain.studies.answers import answer_items, at_a_glance
from opgain.studies.base import Item, MissingError, Results, Study, Where, mean, select
from opgain.studies.cores import CORE, SPEEDUPS, UNITS, by_core, gain_from_units
from opgain.studies.naming import core_name, named, subject
from opgain.studies.riscv_in_core import inside_the_core
from opgain.studies.verdicts import better_devices, doubt_of_cheapest
from opgain.targets import FAMILIES, TARGETS

_ISA, _PORTS = "core.isa", "core.write_ports"
_RISCV, _ARM = "rv32imc", "armv5te"
_ZBC: Where = {_ISA: _RISCV, "accel": "zbc"}
_BOTH_HALVES: Where = {_ISA: _RISCV, "accel": "mulgf"}
_ON_ARM: Where = {_ISA: _ARM, "accel": "mulgf"}
_INSTRUCTION = "Instruction"


def _labelled(runs: pd.DataFrame) -> pd.DataFrame:
    titles = runs[_ISA].map(lambda isa: FAMILIES[TARGETS[isa].family].title)
    return runs.assign(**{_INSTRUCTION: runs["accel"].map(named) + " on " + titles})


def _codes(runs: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(str(code), rows) for code, rows in runs.groupby("code", sort=False)]


def _machine(runs: pd.DataFrame) -> str:
    return listed(runs["machine"].unique())


def _change(ratio: float) -> str:
    """Of speed: `4.1% faster`."""
    percent = f"{100 * abs(ratio - 1):.1f}%"
    return "no faster" if percent == "0.0%" else f"{percent} {'faster' if ratio > 1 else 'slower'}"


def on_the_small_core(results: Results) -> Iterator[Item]:
    runs = _labelled(results["riscv-ibex"])
    one_port = {_PORTS: 1}

    def speedups(where: Where) -> str:
        return listed(
            f"{mean(rows, 'speedup', where):.2f} times as fast in {code} code"
            for code, rows in _codes(runs)
        )

    gain = f"On {_machine(runs)}, Zbc makes {subject(runs)} {speedups({**_ZBC, **one_port})}."
    yield Finding(
        f"{gain} On an ARM core of the same shape, MULGF makes it {speedups(_ON_ARM)}.",
        brief=gain,
    )

    def over_zbc(ports: int) -> str:
        return listed(
            _change(
                mean(rows, "cycles", {**_ZBC, _PORTS: ports})
                / mean(rows, "cycles", {**_BOTH_HALVES, _PORTS: ports})
            )
            + f" in {code} code"
            for code, rows in _codes(runs)
        )

    yield Finding(
        f"Against Zbc on {_machine(runs)}, an instruction that returns both halves at once is "
        f"{over_zbc(2)} if the register file gets a second write port. With one port it is "
        f"{over_zbc(1)}.",
        brief=f"Against Zbc, both halves at once are {over_zbc(2)}, given a second write port.",
    )
    # Only an instruction with two results can use a second port.
    shown = runs[(runs[_PORTS] == 1) | (runs["accel"] == "mulgf") | (runs[_ISA] == _ARM)]
    ports = shown[_PORTS].map(lambda count: ", " + counted(int(count), "write port"))
    is_both_halves = (shown["accel"] == "mulgf") & (shown[_ISA] == _RISCV)
    shown = shown.assign(**{_INSTRUCTION: shown[_INSTRUCTION] + ports.where(is_both_halves, "")})
    shown = shown.sort_values(_ISA, ascending=False, kind="stable")
    yield Figure(
        "riscv-ibex",
        "Carry-less multiplication on a small core",
        f"Cycles of {subject(runs)}; each panel has its own scale.",
        shown,
        Bars(x="workload", y="cycles", colour=_INSTRUCTION, column="code", share_y=False),
        opens=True,
    )
    yield Table(
        "riscv-ibex-runs",
        "Cycles, instructions and code size on the small core",
        "A speed-up is over software on the same instruction set. No cost includes register ports.",
        shown.sort_values("code", kind="stable")[
            ["code", _INSTRUCTION, "cycles", "instructions", "speedup", "gates", "code_bytes"]
        ].round({"speedup": 2, "gates": 0}),
    )


def _span(values: "pd.Series[float]") -> str:
    return " to ".join(dict.fromkeys(f"{value:.2f}" for value in (values.min(), values.max())))


def _both_halves_over_zbc(runs: pd.DataFrame) -> pd.DataFrame:
    keys = [*CORE, UNITS, "seed"]
    pairs = select(runs, _ZBC).merge(select(runs, _BOTH_HALVES)[[*keys, "cycles"]], on=keys)
    if pairs.empty:
        raise MissingError("no core has finished runs with both Zbc and MULGF")
    return pairs.assign(ratio=pairs["cycles_x"] / pairs["cycles_y"]).sort_values("ratio")


def across_cores(results: Results) -> Iterator[Item]:
    every = _labelled(results["riscv-fig9"])
    runs = select(every[every["speedup"].notna()], {UNITS: 1, "accel": ["zbc", "mulgf"]})
    cores = len(runs.drop_duplicates(CORE))
    for code, rows in _codes(runs):
        ratios = _both_halves_over_zbc(rows)
        least, most = ratios.iloc[0], ratios.iloc[-1]
        units = gain_from_units(select(every, {**_ZBC, "code": code}), 4)
        yield Finding(
            f"Over the {cores} cores of Fig. 9, the speed-up of {code} code is "
            f"{_span(select(rows, _ZBC)['speedup'])} with Zbc, and with MULGF on ARM "
            f"{_span(select(rows, _ON_ARM)['speedup'])}. Against Zbc, both halves at once are from "
            f"{_change(least['ratio'])} to {_change(most['ratio'])}, the latter at "
            f"{core_name(most)}. Four multipliers in place of one gain Zbc at most "
            f"{units.percent:.1f}%.",
            brief=f"Over the {cores} cores of Fig. 9, Zbc's speed-up of {code} code is "
            f"{_span(select(rows, _ZBC)['speedup'])}."
            if code == "tuned"
            else "",
        )
        yield Figure(
            f"riscv-fig9-{code}",
            f"Speed-up on the cores of Fig. 9, in {code} code",
            f"Of {subject(rows)} with one multiplier, over software on the same core and "
            "instruction set.",
            *by_core(rows, _INSTRUCTION, **SPEEDUPS),
        )


def beside_the_core(results: Results) -> Iterator[Item]:
    answer, runs = results.answer("riscv-versus"), results["riscv-versus"]
    if list(runs["machine"].unique()) != ["ibex"]:
        raise MissingError("only the machine ibex has been synthesised")
    ranking = answer.main_ranking
    priced = [offer for offer in ranking.priced if offer.gates] if ranking else []
    instructions = [offer for offer in priced if offer.entry.kind == "instruction"]
    if ranking is None or not instructions:
        raise MissingError("no instruction of known cost has a speed-up")
    bitmanip = "core.bitmanip" not in runs or bool(runs["core.bitmanip"].all())
    core, best = core_with(bitmanip).gates, leaders(instructions)[0]
    equipped = "with Zba and Zbb, which its software uses," if bitmanip else "without Zba and Zbb"
    smallest = "that has Zba and Zbb" if bitmanip else "that has no bit manipulation"

    def share(offer: Offer) -> float:
        return 100 * (offer.gates or 0) / core

    def placed(offer: Offer) -> str:
        hedge = "an estimated " * (offer.entry.gates_source == "estimate")
        return (
            f"{rounded(offer.gain)}× for {hedge}{offer.gates:,.0f} gates, "
            f"{share(offer):.0f}% of that"
        )

    faster = [one for one in better_devices(ranking) if one.gates]
    bus = listed(f"{key} = {exact(value)}" for key, value in ranking.setting.items())
    setting = f" with {bus}" * bool(bus)
    rival = (
        f"The cheapest coprocessor that does better{setting} is {faster[0].name}, at "
        f"{placed(faster[0])}.{doubt_of_cheapest(faster)}"
        if faster
        else f"No coprocessor of known cost does better{setting}."
    )
    doubt = doubt_of_order([best], priced)
    yield Finding(
        f"Ibex {equipped} synthesises to {core:,} gates. For "
        f"{subject(runs)}, {best.name} gives {placed(best)}. {rival}"
        f"{doubt}{left_out(ranking)}",
        brief=f"The cheapest coprocessor that beats {best.name} is {faster[0].name}, at "
        f"{share(faster[0]):.0f}% of the core's gates{unsure(doubt + doubt_of_cheapest(faster))}."
        if faster
        else f"No coprocessor of known cost beats {best.name}{unsure(doubt)}.",
    )
    yield Table(
        "riscv-gates",
        "Each design's gates beside the core's",
        f"Speed-up of {subject(runs)}{setting}. The core's {core:,} NAND2 "
        f"equivalents are from synthesis of the smallest Ibex {smallest}, without memory. "
        f"With all of its bit manipulation, Zbc included, it has {recorded_core(FULL).gates:,}.",
        pd.DataFrame(
            {
                "Design": offer.name,
                "Gates": round(offer.gates or 0),
                "Gates from": offer.entry.gates_source,
                "Percent of the core": round(share(offer), 1),
                "Speed-up": round(offer.gain, 2),
                "Pareto front": offer in ranking.front,
            }
            for offer in priced
        ),
    )


def against_coprocessors(results: Results) -> Iterator[Item]:
    races = results.answer("riscv-versus").races
    passed = [
        f"{one.better_below.name} {one.crossing.place} cycles"
        for race in races
        for one in race.break_evens
        if race.axis == "bus.latency" and one.better_above.first.values.get("accel") == "zbc"
    ]
    if passed:
        yield Finding(f"As the latency of the bus grows, Zbc overtakes {listed(passed)}.")
    for item in answer_items(results, "riscv-versus"):
        yield replace(item, opens=False) if isinstance(item, Figure) else item


STUDY = Study(
    "riscv",
    "The same question on RISC-V",
    "MULGF lives on in RISC-V's Zbc, whose clmul and clmulh each give half of the product. This "
    "study asks what Zbc gains on the small core Ibex and on the cores of Fig. 9 of Bartolini et "
    "al., what returning both halves at once would add, and whether a coprocessor would gain more. "
    "It then builds the instructions into Ibex, and lets each pay for the clock of the whole core. "
    "The instruction that returns both is MULGF itself, in a custom opcode.",
    ("riscv-ibex", "riscv-fig9", "riscv-versus", "riscv-in-core"),
    (
        on_the_small_core,
        across_cores,
        beside_the_core,
        against_coprocessors,
        inside_the_core,
        at_a_glance("riscv-versus"),
    ),
    break_evens=("riscv-versus",),
)
