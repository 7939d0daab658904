"""The answer in microseconds and square micrometres, with each design at its own clock."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

import pandas as pd
from opgain_analysis.answer.pareto import Offer, Ranking, doubt_of_fronts, is_ahead, leaders
from opgain_analysis.answer.sentences import left_out
from opgain_analysis.content import Figure, Finding, Scatter, Table
from opgain_analysis.wording import counted, exact, listed, rounded

from opgain.devices.ibex import core_with
from opgain.model.design_keys import OSU_CELLS, SCRIPTS
from opgain.studies.base import Item, Results, mean, select
from opgain.studies.verdicts import better_devices, doubt_of_cheapest, of_kind
from opgain.studies.versus.cost import all_designs, runs_of_all_designs
from opgain.studies.versus.designs import SOFTWARE, designs, workload_name

AREA = "Cell area (µm²)"
TIME = "Time (µs)"
_MOST_NAMED = 3
_SCRIPT = "synthesis.script"
_MHZ = "synthesised.coprocessor.mhz"
_BOUNDS = "Clocks are upper bounds from synthesis: they leave out wires, and every estimated part."


def _key(offer: Offer) -> str:
    """An instruction's name has the latency that synthesis gave it."""
    return offer.name if offer.entry.kind == "device" else offer.name.partition(" (")[0]


class Timed:
    """The designs of one family, as one script synthesised them."""

    def __init__(self, results: Results, family: str, script: str) -> None:
        experiment = f"versus-{family}-clocks"
        self.runs = select(designs(results, experiment), {_SCRIPT: script})
        if _MHZ not in self.runs:
            self.runs = self.runs.assign(**{_MHZ: float("nan")})
        rankings = results.answer(experiment).rankings
        self.ranking = next(one for one in rankings if one.setting.get(_SCRIPT, script) == script)
        self.offers = {_key(offer): offer for offer in self.ranking.offers}
        self._rows = self.runs.drop_duplicates("design").set_index("design")
        self.software = select(self.runs, {"accel": SOFTWARE})["microseconds"].mean()
        self.core_mhz = int(self.runs["core.mhz"].iloc[0])

    def figure(self, key: str, column: str) -> float:
        return float(self._rows[column].astype(float)[self.offers[key].name])

    def described(self, offer: Offer) -> str:
        key = _key(offer)
        clock = f" at {self.figure(key, _MHZ):.0f} MHz" if offer.entry.kind == "device" else ""
        return (
            f"{offer.name}{clock} in {self.figure(key, 'microseconds'):,.0f} µs for "
            f"{self.figure(key, 'square_micrometres'):,.0f} µm² ({offer.gates:,.0f} gates)"
        )


def _ranked(offers: Iterable[Offer]) -> Ranking:
    return Ranking({}, tuple(offers))


def _front(offers: Iterable[Offer]) -> list[str]:
    """Without software, which is among the offers so that nothing slower gets there."""
    return [_key(offer) for offer in _ranked(offers).front if offer.gates]


def _moves(first: Collection[Offer], second: Collection[Offer]) -> str:
    """The end of a sentence."""
    before, after = _front(first), _front(second)
    gone = [key for key in before if key not in after]
    new = [key for key in after if key not in before]
    changes = [
        f"{verb} {listed(keys) if len(keys) <= _MOST_NAMED else counted(len(keys), 'design')}"
        for verb, keys in (("loses", gone), ("gains", new))
        if keys
    ]
    outcome = "; it ".join(changes) or "stays as it is"
    doubt = doubt_of_fronts(_ranked(first), _ranked(second))
    return f"the Pareto front of {counted(len(before), 'design')} {outcome}.{doubt}"


def _setting(timed: Timed) -> str:
    liberty = timed.runs["synthesis.liberty"].iloc[0] if "synthesis.liberty" in timed.runs else None
    is_osu = pd.isna(liberty) or liberty == OSU_CELLS
    cells = "the OSU 180 nm cells" if is_osu else f"the cells of {liberty}"
    bitmanip = "core.bitmanip" not in timed.runs or bool(timed.runs["core.bitmanip"].all())
    is_ibex = is_osu and timed.core_mhz == int(core_with(bitmanip).mhz)
    source = ", the clock that the same flow gives the Ibex core" * is_ibex
    return f"{cells}, with the core at {timed.core_mhz} MHz{source}"


def _answer(timed: Timed) -> Finding:
    ranking = timed.ranking
    instructions, devices = of_kind(ranking, "instruction"), of_kind(ranking, "device")
    text = (
        f"With each design at its own clock in {_setting(timed)}, {workload_name(timed.runs)} "
        f"takes {timed.software:,.0f} µs in software."
    )
    if instructions:
        text += f" It runs with {listed(map(timed.described, instructions))}."
        faster = better_devices(ranking)
        text += (
            f" The smallest coprocessor that does better is {timed.described(faster[0])}."
            + doubt_of_cheapest(faster)
            if faster
            else f" No coprocessor {'does better' if devices else 'ran'}."
        )
    return Finding(
        f"{text} The fastest is {timed.described(leaders(ranking.offers)[0])}."
        f"{left_out(ranking)} {_BOUNDS}",
    )


def _changed_places(timed: Timed, equal: dict[str, Offer], main_mhz: int) -> Iterator[Finding]:
    own = {key: timed.offers[key] for key in equal}
    hardware = (key for key, offer in equal.items() if offer.gates)
    pairs = list(combinations(sorted(hardware, key=lambda key: -equal[key].gain), 2))
    swapped = [
        (a, b) for a, b in pairs if is_ahead(equal[a], equal[b]) and is_ahead(own[b], own[a])
    ]
    moves = _moves(equal.values(), own.values())
    text = (
        f"For {workload_name(timed.runs)}, against a core of {main_mhz} MHz that no device "
        f"outruns, own clocks reverse the order of {len(swapped)} of "
        f"{counted(len(pairs), 'pair')} of designs, and {moves}"
    )
    if swapped:

        def leads(pair: tuple[str, str]) -> tuple[float, float]:
            a, b = pair
            return equal[a].gain / equal[b].gain, own[b].gain / own[a].gain

        a, b = max(swapped, key=lambda pair: min(leads(pair)))
        before, after = map(rounded, leads((a, b)))
        text += (
            f" The clearest reversal: {a} is {before} times as fast as {b} there, and the "
            f"latter {after} times as fast as the former at their own clocks."
        )
    brief = (
        f"For {workload_name(timed.runs)}, {len(swapped)} of {counted(len(pairs), 'pair')} of "
        "designs change places if each runs at its own clock."
    )
    yield Finding(text, brief=brief)
    devices = {
        key: timed.figure(key, _MHZ) for key, one in own.items() if one.entry.kind == "device"
    }
    if slow := [mhz for mhz in devices.values() if mhz < timed.core_mhz]:
        yield Finding(
            f"Of its {counted(len(devices), 'coprocessor')}, {len(slow)} cannot reach the core's "
            f"{timed.core_mhz} MHz; the slowest has {min(slow):.0f} MHz."
        )


def _span(ratios: Iterable[float]) -> str:
    ordered = sorted(round(100 * (ratio - 1)) for ratio in ratios)
    return f"{ordered[0]:+d}% to {ordered[-1]:+d}%"


def _second_script(pinned: Timed, second: Timed) -> Finding:
    keys = [key for key, offer in pinned.offers.items() if offer.gates and key in second.offers]
    areas, paths, times = (
        _span(
            second.figure(key, column) / pinned.figure(key, column)
            for key in keys
            if pinned.figure(key, column)
        )
        for column in ("square_micrometres", "nanoseconds", "microseconds")
    )
    moves = _moves(pinned.offers.values(), second.offers.values())
    return Finding(
        f"For {workload_name(pinned.runs)}, the second synthesis script moves areas by {areas}, "
        f"critical paths by {paths} and times by {times}, with the core's clock unchanged; {moves}"
    )


def _figure(family: str, timed: Timed, equal: dict[str, Offer], main: pd.DataFrame) -> Figure:
    panels = {
        f"Default clocks, up to {main['core.mhz'].iloc[0]} MHz": (equal, main),
        "Each at its own clock": (timed.offers, timed.runs),
    }
    rows = [
        {
            "Design": key,
            "Accelerator": key.partition(" (")[0],
            "Clocks": panel,
            AREA: timed.figure(key, "square_micrometres"),
            TIME: mean(runs, "microseconds", {"design": offer.name}),
            "Pareto front": key in front,
        }
        for panel, (offers, runs) in panels.items()
        for front in [_front(offers.values())]
        for key, offer in offers.items()
        if offer.gates
    ]
    return Figure(
        f"versus-{family}-clocks",
        f"Time of {workload_name(timed.runs)} against area",
        f"On the left as in the comparison above; on the right in {_setting(timed)}. The steps "
        f"join each Pareto front, and the next table names the designs. {_BOUNDS} "
        "Both scales are logarithmic.",
        pd.DataFrame(rows),
        Scatter(
            x=AREA,
            y=TIME,
            colour="Accelerator",
            column="Clocks",
            front="Pareto front",
            log_x=True,
            log_y=True,
        ),
    )


def _table(
    family: str, timed: Timed, equal: dict[str, Offer], second: Timed, main: pd.DataFrame
) -> Table:
    fronts = {
        "default clocks": _front(equal.values()),
        "own": _front(timed.offers.values()),
        "second script": _front(second.offers.values()),
    }

    def time(runs: pd.DataFrame, offers: dict[str, Offer], key: str) -> float | None:
        if key not in offers:
            return None
        return round(mean(runs, "microseconds", {"design": offers[key].name}), 1)

    rows = [
        {
            "Design": offer.name,
            AREA: round(timed.figure(key, "square_micrometres")),
            "Synthesised (%)": round(100 * timed.figure(key, "synthesised_share")),
            "Critical path (ns)": round(timed.figure(key, "nanoseconds"), 2),
            "Own clock (MHz)": timed.figure(key, _MHZ),
            "µs at default clocks": time(main, equal, key),
            "µs at its own": time(timed.runs, timed.offers, key),
            "µs by the second script": time(second.runs, second.offers, key),
            "On the front at": ", ".join(name for name, front in fronts.items() if key in front),
        }
        for key, offer in timed.offers.items()
        if offer.gates
    ]
    return Table(
        f"versus-{family}-own-clocks",
        f"Area, clock and time of every design for {workload_name(timed.runs)}",
        f"In {_setting(timed)}, and the bus at {exact(timed.runs['bus.mhz'].iloc[0])} MHz. "
        "Default clocks are those of the comparison above: the core has "
        f"{main['core.mhz'].iloc[0]} MHz, and no device has more. "
        "An instruction has the core's clock, and at its own the latency that its path needs. "
        "What is not synthesised is an estimate, priced in the same library. A design that "
        "is wholly synthesised is judged more harshly: its memory is flip-flops, and its path may "
        f"lie in its control. {_BOUNDS}",
        pd.DataFrame(rows).astype({"Own clock (MHz)": "Int64"}).sort_values(AREA, kind="stable"),
    )


def own_clocks(family: str, results: Results) -> Iterator[Item]:
    if f"versus-{family}-clocks" not in results.runs:
        yield Finding(
            f"For {workload_name(designs(results, f'versus-{family}-main'))}, no device is clocked "
            "faster than the core. For each at its own clock, add `-s synthesis.gates=true` and "
            "set no `coprocessor.mhz`. Designs with no recorded result then need the synthesis "
            "tools."
        )
        return
    timed, second = (Timed(results, family, script) for script in SCRIPTS)
    offers = ((_key(offer), offer) for offer in all_designs(results, family).offers)
    equal = {key: offer for key, offer in offers if key in timed.offers}
    main = runs_of_all_designs(results, family)
    yield _answer(timed)
    ran = set(timed.runs["accel"])
    shown = set(main["accel"]) & set(results.own_designs)
    if untimed := sorted(shown - ran):
        yield Finding(f"With no Verilog, {listed(untimed)} cannot be timed by synthesis.")
    yield from _changed_places(timed, equal, int(main["core.mhz"].iloc[0]))
    yield _second_script(timed, second)
    yield _figure(family, timed, equal, main)
    yield _table(family, timed, equal, second, main)
