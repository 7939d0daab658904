"""What the bus costs a coprocessor, and at which latency the instruction wins."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from opgain_analysis.answer.break_even import Curve, Race
from opgain_analysis.answer.pareto import Ranking, leaders
from opgain_analysis.answer.split import PARTS
from opgain_analysis.content import Figure, Finding, Lines, Table
from opgain_analysis.wording import counted, exact, label, listed

from opgain.studies.base import Item, MissingError, Results, select
from opgain.studies.naming import core_name, factor
from opgain.studies.tables import SHARE, as_shares, stacked
from opgain.studies.verdicts import duel, of_kind
from opgain.studies.versus.designs import SOFTWARE, SPEEDUP, bus_name, designs, workload_name

_LATENCY = "bus.latency"
_PARTS = list(PARTS)
_MEASURED = "In bus cycles. A range gives the nearest latencies that were measured on each side."


def _with_parts(results: Results, experiment: str, runs: pd.DataFrame) -> pd.DataFrame:
    splits = results.answer(experiment).splits
    parts = {run: split.parts for entry, split in splits.items() for run in entry.runs}
    if not runs["run"].isin(parts).all():
        raise MissingError("the back end does not count the bus's cycles")
    return runs.join(pd.DataFrame.from_dict(parts, "index", columns=_PARTS), on="run")


def _has_devices(runs: pd.DataFrame) -> bool:
    return bool(runs["design_kind"].eq("device").any())


def split(family: str, results: Results) -> Iterator[Item]:
    experiment = f"versus-{family}-main"
    runs = _with_parts(results, experiment, designs(results, experiment))
    shares = as_shares(runs, _PARTS)
    devices = shares[shares["design_kind"] == "device"]
    transfers = listed(
        f"{percent:.0f}% with {design}"
        for design, percent in devices.groupby("Design", sort=False)["transfer"].mean().items()
    )
    yield Figure(
        f"versus-{family}-split",
        f"Host work, transfer and device work in {workload_name(runs)}",
        f"The core's cycles at {core_name(runs.iloc[0])}, on {bus_name(runs.iloc[0])}. Device work "
        "is the time that the host waits for the device."
        + (f" Transfers take {transfers}." if transfers else ""),
        *stacked(runs, "Design", _PARTS, "Part"),
    )


def _of_kind(race: Race, kind: str) -> list[Curve]:
    return [curve for curve in race.curves if curve.first.kind == kind]


def _rivals(race: Race) -> list[Curve]:
    """The instructions, or software if there is none."""
    return _of_kind(race, "instruction") or _of_kind(race, "software")[:1]


def break_even(race: Race, device: Curve, rival: Curve) -> tuple[str, str]:
    """Where the device's lead ends, for a table's cell and for a sentence."""
    found = duel(race, device, rival)
    if found is None:
        return "", "has no run to compare"
    if len(found.crossings) == 1 and found.leads_first:
        return found.crossings[0].span, f"breaks even {found.crossings[0].place} cycles"
    if found.crossings:
        side = "ahead" if found.leads_first else "behind"
        places = listed(crossing.place for crossing in found.crossings)
        return f"{side} at first; crosses {places}", f"starts {side}, and crosses {places}"
    if found.last_lead is None:
        return "never ahead", "is not faster at any latency tried"
    return f"over {exact(found.last_lead)}", f"is still faster at {exact(found.last_lead)} cycles"


def _races(results: Results, experiment: str) -> list[Race]:
    return [race for race in results.answer(experiment).races if race.axis == _LATENCY]


def _break_even_table(races: Sequence[Race], by: Sequence[str]) -> pd.DataFrame:
    rows = [
        (
            number,
            {"Against": rival.name}
            | {label(key): race.setting.get(key) for key in by}
            | {one.name: break_even(race, one, rival)[0] for one in _of_kind(race, "device")},
        )
        for race in races
        for number, rival in enumerate(_rivals(race))
    ]
    return pd.DataFrame(row for _, row in sorted(rows, key=lambda pair: pair[0]))


def _speedup_lines(runs: pd.DataFrame, column: str, row: str | None) -> tuple[pd.DataFrame, Lines]:
    return runs[runs["accel"] != SOFTWARE], Lines(
        x=_LATENCY,
        y=SPEEDUP,
        colour="Design",
        column=column,
        row=row,
        log_x=True,
        log_y=True,
        level=1,
        mean="geometric",
    )


def _overtaken(race: Race, rival: Curve, what: str) -> str:
    duels = [found for one in _of_kind(race, "device") if (found := duel(race, one, rival))]
    lost = sum(one.leads_first and len(one.crossings) % 2 for one in duels)
    ahead = sum(one.leads_first for one in duels)
    if not ahead:
        return ""
    return (
        f"For {what}, {rival.name} overtakes {lost} of {counted(ahead, 'faster coprocessor')} "
        f"as the bus's latency grows to {exact(race.values[-1])} cycles."
    )


def against_latency(family: str, results: Results) -> Iterator[Item]:
    experiment = f"versus-{family}-bus"
    runs, races = designs(results, experiment), _races(results, experiment)
    own = results[f"versus-{family}-main"]["bus.bytes"].iloc[0]
    for race in races if _has_devices(runs) else ():
        if race.setting.get("bus.bytes", own) != own:
            continue
        for number, rival in enumerate(_rivals(race)):
            words = "; ".join(
                f"{device.name} {break_even(race, device, rival)[1]}"
                for device in _of_kind(race, "device")
            )
            yield Finding(
                f"Against {rival.name} in {workload_name(runs)}, as the latency of a "
                f"{exact(own)}-byte bus grows: {words}.",
                brief="" if number else _overtaken(race, rival, workload_name(runs)),
            )
    yield Figure(
        experiment,
        f"Speed-up of {workload_name(runs)} against bus latency and width",
        f"At {core_name(runs.iloc[0])}. Two designs break even where their lines cross. Both "
        "scales are logarithmic.",
        *_speedup_lines(runs, "bus.bytes", None),
    )
    if _has_devices(runs):
        yield Table(
            f"versus-{family}-break-even",
            f"Break-even bus latency in {workload_name(runs)}, by bus width",
            f"{_MEASURED} Below that, the coprocessor is the faster.",
            _break_even_table(races, ["bus.bytes"]),
        )


def _bus_kind(setting: Mapping[str, object]) -> str:
    features = ["bursts"] * bool(setting.get("bus.burst"))
    if posted := setting.get("bus.posted_writes"):
        features.append(counted(int(exact(posted)), "posted write"))
    return f"{exact(setting.get('bus.bytes'))}-byte bus" + (
        f" with {listed(features)}" if features else ""
    )


def on_better_buses(family: str, results: Results) -> Iterator[Item]:
    experiment = f"versus-{family}-transfers"
    runs, races = designs(results, experiment), _races(results, experiment)
    if not (_has_devices(runs) and races):
        return
    keys = ["bus.bytes", "bus.burst", "bus.posted_writes"]
    races = sorted(races, key=lambda race: [race.setting.get(key) or 0 for key in keys])
    plain, best = races[0], races[-1]
    if plain is not best and _rivals(plain):
        before, after = (
            {
                one.name: break_even(race, one, _rivals(race)[0])[0]
                for one in _of_kind(race, "device")
            }
            for race in (plain, best)
        )
        moves = listed(
            f"{cell} in place of {before[name]} for {name}"
            for name, cell in after.items()
            if before.get(name, cell) != cell
        )
        subject = (
            f"the break-even latency against {_rivals(plain)[0].name} in {workload_name(runs)}"
        )
        fixed = {key: runs[key].iloc[-1] for key in keys}
        new, old = (_bus_kind(fixed | race.setting) for race in (best, plain))
        change = f"A {new}, in place of a {old},"
        yield Finding(
            f"{change} moves {subject}: {moves}."
            if moves
            else f"{change} leaves {subject} as it is."
        )
    yield Table(
        f"versus-{family}-break-even-transfers",
        f"Break-even bus latency in {workload_name(runs)}, by the bus's features",
        f"{_MEASURED} A burst or a wide beat carries the consecutive words of one instruction.",
        _break_even_table(races, keys),
    )


def _lead_on_core(rankings: Sequence[Ranking], core: Mapping[str, object]) -> Iterator[str]:
    for ranking in rankings:
        if any(ranking.setting.get(key, value) != value for key, value in core.items()):
            continue
        devices, rivals = (leaders(of_kind(ranking, kind)) for kind in ("device", "instruction"))
        if devices and rivals:
            yield (
                f"{devices[0].name} is {factor(devices[0].gain / rivals[0].gain)} times as "
                f"fast as {rivals[0].name} on the width-{exact(core['core.width'])} "
                f"{core['core.order']} core"
            )


def across_cores(family: str, results: Results) -> Iterator[Item]:
    experiment = f"versus-{family}-cores"
    runs = designs(results, experiment)
    keys = ["core.width", "core.order"]
    yield Figure(
        experiment,
        f"Speed-up of {workload_name(runs)} across cores",
        f"Each speed-up is over software on the same core, with a "
        f"{exact(runs['bus.bytes'].iloc[0])}-byte bus. Both scales are logarithmic.",
        *_speedup_lines(runs, *keys),
    )
    if not _has_devices(runs):
        return
    yield Table(
        f"versus-{family}-break-even-cores",
        f"Break-even bus latency in {workload_name(runs)}, by core",
        _MEASURED,
        _break_even_table(_races(results, experiment), keys),
    )
    own = float(results[f"versus-{family}-main"][_LATENCY].iloc[0])
    nearest = min(runs[_LATENCY].unique(), key=lambda latency: abs(latency - own))
    runs = select(runs, {_LATENCY: int(nearest)})
    software = select(runs, {"accel": SOFTWARE}).sort_values("cycles", ascending=False)
    rankings = results.answer(experiment).rankings
    ends = [
        text
        for _, core in software.iloc[[0, -1]].iterrows()
        for text in _lead_on_core(rankings, {key: core[key] for key in (*keys, _LATENCY)})
    ]
    if ends:
        where = f"In {workload_name(runs)}, on {bus_name(runs.iloc[0])}"
        yield Finding(f"{where}, {listed(dict.fromkeys(ends))}.")
    devices = _with_parts(results, experiment, select(runs, {"design_kind": "device"}))
    yield Figure(
        f"versus-{family}-split-cores",
        f"Host work, transfer and device work in {workload_name(runs)}, across cores",
        f"On {bus_name(runs.iloc[0])}.",
        *stacked(
            as_shares(devices, _PARTS), "Design", _PARTS, "Part", SHARE, column=keys[0], row=keys[1]
        ),
    )
