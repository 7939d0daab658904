"""GHASH with instructions and on an engine, with and without DMA.

Its program and its engine are folders like any user's, in `extensions/mulgf/ghash/`.
"""

from collections.abc import Iterator, Mapping

import pandas as pd
from opgain_analysis.answer.break_even import Race
from opgain_analysis.answer.pareto import Ranking, doubt_of_fronts
from opgain_analysis.content import Figure, Finding, Lines, Scatter, Table
from opgain_analysis.wording import counted, listed

from opgain.studies.answers import at_a_glance
from opgain.studies.base import Item, MissingError, Results, Study
from opgain.studies.naming import core_name, factor
from opgain.studies.verdicts import NO_SIZE, sizes_of_lead

_SIZE, _BURSTS = "ghash-size", "ghash-bursts"
_LATENCY, _DMA = "bus.latency", "coprocessor.engine.dma"
_BYTES, _PER_BYTE, _SPEEDUP = "Message (bytes)", "Cycles per byte", "Speed-up over software"
_NAMES = {"none": "software", "mulgf": "MULGF", "macgf": "MACGF"}
_FED, _BY_DMA = "engine fed by the core", "engine with DMA"
_DUELS = ((_FED, "MACGF"), (_BY_DMA, "MACGF"), (_BY_DMA, _FED))


def _name(values: Mapping[str, object]) -> str:
    return _NAMES.get(str(values["accel"])) or (_BY_DMA if values[_DMA] else _FED)


def _the(name: str) -> str:
    return f"the {name}" if name in (_FED, _BY_DMA) else name


def _races(results: Results, experiment: str) -> list[Race]:
    """The nearest to the machine's own bus comes first."""
    answer = results.answer(experiment)
    races = [race for race in answer.races if race.axis == "bytes"]
    if not races:
        raise MissingError(f"the experiment {experiment} has only one size of message")
    return sorted(races, key=lambda race: answer.contest.distance(race.setting))


def _lead(race: Race, design: str, rival: str) -> str:
    """The sizes at which a design is the faster."""
    curves = {_name(curve.first.values): curve for curve in race.curves}
    if not {design, rival} <= set(curves):
        return NO_SIZE
    return sizes_of_lead(race, curves[design], curves[rival])


def _duels(race: Race) -> str:
    return "; ".join(
        f"the {design} beats {_the(rival)} {_lead(race, design, rival)}" for design, rival in _DUELS
    )


def _break_even_table(name: str, title: str, races: list[Race], latency: object) -> Table:
    rows = [
        {"Caches": race.setting["caches"], "Bus latency": race.setting.get(_LATENCY, latency)}
        | {f"The {one} beats {_the(other)}": _lead(race, one, other) for one, other in _DUELS}
        for race in races
    ]
    return Table(
        name,
        title,
        "The sizes of message at which the first design is the faster.",
        pd.DataFrame(rows).sort_values(["Caches", "Bus latency"], ascending=[False, True]),
    )


def _by_size(results: Results) -> Iterator[Item]:
    runs, races = results[_SIZE], _races(results, _SIZE)
    usual = races[0].setting[_LATENCY]
    slowest = max(race.setting[_LATENCY] for race in races)
    for race in (race for race in races if race.setting[_LATENCY] in (usual, slowest)):
        latency = race.setting[_LATENCY]
        yield Finding(
            f"In GHASH with {race.setting['caches']} caches and a bus latency of "
            f"{counted(int(latency), 'cycle')}, {_duels(race)}."
        )
        for design, rival in _DUELS[:2] if race.setting["caches"] == "warm" else ():
            yield Finding(
                f"With warm caches and a bus latency of {counted(int(latency), 'cycle')}, the "
                f"{design} beats {_the(rival)} {_lead(race, design, rival)}.",
                headline=True,
            )
    points = [
        (
            race.setting["caches"],
            race.setting[_LATENCY],
            _name(entry.values),
            size,
            entry.amount / size,
        )
        for race in sorted(races, key=lambda race: race.setting[_LATENCY])
        for curve in race.curves
        for size in race.values
        if (entry := curve.at(size))
    ]
    yield Figure(
        _SIZE,
        "GHASH by message size",
        f"At {core_name(runs.iloc[0])}. A warm run follows another on the same message; a cold one "
        "finds neither its code nor its data in the caches. Both scales are logarithmic.",
        pd.DataFrame(points, columns=["caches", _LATENCY, "Design", _BYTES, _PER_BYTE]),
        Lines(
            x=_BYTES,
            y=_PER_BYTE,
            colour="Design",
            column=_LATENCY,
            row="caches",
            log_x=True,
            log_y=True,
        ),
    )
    yield _break_even_table("ghash-break-even", "Break-even message size in GHASH", races, usual)


def _front(ranking: Ranking) -> str:
    return listed(
        f"{_the(_name(offer.entry.values))} ({factor(offer.gain)} times, {offer.gates:,.0f} gates)"
        for offer in ranking.front
        if offer.gates
    )


def _fronts(results: Results) -> Iterator[Item]:
    usual = _races(results, _SIZE)[0].setting[_LATENCY]
    rankings = results.answer(_SIZE).rankings
    sizes = sorted({ranking.setting["bytes"] for ranking in rankings})
    rows = pd.DataFrame(
        {
            "caches": ranking.setting["caches"],
            _LATENCY: ranking.setting[_LATENCY],
            "bytes": ranking.setting["bytes"],
            "Design": _name(offer.entry.values),
            "gates": offer.gates,
            _SPEEDUP: offer.gain,
            "on_front": offer in ranking.front,
        }
        for ranking in rankings
        for offer in ranking.offers
    )
    told = [
        ranking
        for ranking in rankings
        if ranking.setting[_LATENCY] == usual
        and ranking.setting["caches"] == "warm"
        and ranking.setting["bytes"] in (sizes[0], sizes[-1])
    ]
    ends = (f"at {one.setting['bytes']:,.0f} bytes {_front(one) or 'nothing'}" for one in told)
    bus = f"a bus latency of {counted(int(usual), 'cycle')}"
    yield Finding(
        f"With warm caches and {bus}, GHASH's Pareto front has, beside software, "
        f"{'; and '.join(ends)}.{doubt_of_fronts(*told)}",
    )
    shown = rows[
        rows[_LATENCY].eq(usual) & rows["bytes"].isin([sizes[0], sizes[len(sizes) // 2], sizes[-1]])
    ]
    yield Figure(
        "ghash-pareto",
        "Speed-up of GHASH against cost",
        f"With {bus}. The steps are the Pareto front.",
        shown,
        Scatter(
            x="gates",
            y=_SPEEDUP,
            colour="Design",
            front="on_front",
            column="bytes",
            row="caches",
            log_y=True,
        ),
    )
    yield Table(
        "ghash-fronts",
        "The Pareto front of GHASH in every setting",
        "A design is on the front if no other is cheaper and as fast, or as cheap and faster.",
        rows[rows["on_front"]]
        .groupby(["caches", _LATENCY, "bytes"], sort=False)["Design"]
        .agg(", ".join)
        .reset_index(name="On the front"),
    )


def _with_bursts(results: Results) -> Iterator[Item]:
    run, races = results[_BURSTS].iloc[-1], _races(results, _BURSTS)
    features = ["bursts"] * bool(run["bus.burst"])
    bus = listed([*features, counted(int(run["bus.posted_writes"]), "posted write")])
    for race in races:
        yield Finding(
            f"With {bus} at a latency of {counted(int(run[_LATENCY]), 'cycle')}, and "
            f"{race.setting['caches']} caches, {_duels(race)}."
        )
    title = f"Break-even message size in GHASH, with {bus}"
    yield _break_even_table("ghash-break-even-bursts", title, races, run[_LATENCY])


STUDY = Study(
    "ghash",
    "GHASH: instructions, an engine and DMA",
    "GCM's hash in software with four-bit tables, with MULGF and MACGF, and on an engine that the "
    "core feeds or that fetches the message itself and interrupts. The set-up for the key is "
    "left out.",
    (_SIZE, _BURSTS),
    (_by_size, _fronts, _with_bursts, at_a_glance("ghash-size")),
    concerns=lambda question: set(question.params) <= {"opt", "seed"},
    break_evens=(_SIZE, _BURSTS),
)
