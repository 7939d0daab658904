"""What the bus costs a coprocessor, and at which latency the instruction wins."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import pandas as pd
from opgain_analysis.content import Figure, Finding, Lines, Stack, Table
from opgain_analysis.wording import exact, label, listed

from opgain.studies.base import Item, MissingError, Results, mean, select
from opgain.studies.naming import core_name, named
from opgain.studies.versus.designs import (
    INSTRUCTIONS,
    SOFTWARE,
    SPEEDUP,
    bus_name,
    designs,
    workload_name,
)

_LATENCY = "bus.latency"
_SHARE = "Share of cycles (%)"
_PARTS = ["host work", "transfer", "device work"]


def _with_parts(runs: pd.DataFrame) -> pd.DataFrame:
    """Device work is what the host waited for, so the three parts add up to `cycles`."""
    counters = runs.reindex(columns=["bus.transfer_cycles", "bus.wait_cycles"]).astype(float)
    if counters[runs["is_device"]].isna().any(axis=None):
        raise MissingError("the back end does not count the bus's cycles")
    transfer, device = (counters[name].fillna(0) for name in counters)
    parts = (runs["cycles"] - transfer - device, transfer, device)
    return runs.assign(**dict(zip(_PARTS, parts, strict=True)))


def _as_shares(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(**{part: 100 * runs[part] / runs["cycles"] for part in _PARTS})


def split(family: str, results: Results) -> Iterator[Item]:
    runs = _with_parts(designs(results, f"versus-{family}-main"))
    shares = _as_shares(runs)
    devices = shares[shares["is_device"]]
    transfers = listed(
        f"{percent:.0f}% with {design}"
        for design, percent in devices.groupby("Design", sort=False)["transfer"].mean().items()
    )
    shown = pd.concat([runs.assign(Scale="Cycles"), shares.assign(Scale=_SHARE)])
    yield Figure(
        f"versus-{family}-split",
        f"Host work, transfer and device work in {workload_name(runs)}",
        f"The core's cycles at {core_name(runs.iloc[0])}, on {bus_name(runs.iloc[0])}. Device work "
        "is the time that the host waits for the device."
        + (f" Transfers take {transfers}." if transfers else ""),
        shown.melt(["Design", "Scale"], _PARTS, "Part", "Time"),
        Stack(bar="Design", value="Time", part="Part", column="Scale", share_x=False),
    )


def break_even(lead: "pd.Series[float]") -> str:
    """The latency at which a device's lead, indexed by latency, falls to nothing.

    Every access costs the latency once, so time is nearly linear in it between measured points.
    """
    points = list(zip(lead.sort_index().index, lead.sort_index(), strict=True))
    if points[0][1] <= 0:
        return "never ahead"
    for (near, ahead), (far, behind) in pairwise(points):
        if behind <= 0:
            return f"{near + (far - near) * ahead / (ahead - behind):.1f}"
    return f"over {exact(points[-1][0])}"


def _break_evens(runs: pd.DataFrame, rival: str) -> dict[str, str]:
    """By design, among runs that differ in their design and bus latency alone."""
    rival_time = select(runs, {"accel": rival}).groupby(_LATENCY)["microseconds"].mean()
    return {
        str(design): break_even(
            (rival_time - rows.groupby(_LATENCY)["microseconds"].mean()).dropna()
        )
        for design, rows in select(runs, {"is_device": True}).groupby("Design", sort=False)
    }


def _break_even_table(runs: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    rivals = [rival for rival in INSTRUCTIONS if rival in set(runs["accel"])]
    return pd.DataFrame(
        {"Against": named(rival)}
        | {label(key): rows[key].iloc[0] for key in by}
        | _break_evens(rows, rival)
        for rival in rivals
        for _, rows in runs.groupby(list(by))
    )


def _in_words(break_evens: dict[str, str]) -> str:
    def phrase(latency: str) -> str:
        if latency == "never ahead":
            return "is slower at every latency tried"
        if latency.startswith("over "):
            return f"is still faster at {latency.removeprefix('over ')} cycles"
        return f"breaks even at {latency} cycles"

    return "; ".join(f"{design} {phrase(latency)}" for design, latency in break_evens.items())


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


def against_latency(family: str, results: Results) -> Iterator[Item]:
    runs = designs(results, f"versus-{family}-bus")
    own = results[f"versus-{family}-main"]["bus.bytes"].iloc[0]
    words = _in_words(_break_evens(select(runs, {"bus.bytes": int(own)}), "mulgf"))
    yield Finding(
        f"Against MULGF in {workload_name(runs)}, as the latency of a {exact(own)}-byte bus grows: "
        f"{words}.",
        headline=True,
    )
    yield Figure(
        f"versus-{family}-bus",
        f"Speed-up of {workload_name(runs)} against bus latency and width",
        f"At {core_name(runs.iloc[0])}. The instructions do not use the bus, so a coprocessor "
        "breaks even where its line crosses theirs. Both scales are logarithmic.",
        *_speedup_lines(runs, "bus.bytes", None),
    )
    yield Table(
        f"versus-{family}-break-even",
        f"Break-even bus latency in {workload_name(runs)}, by bus width",
        "In bus cycles, interpolated between the measured latencies. Below it the coprocessor is "
        "faster than the instruction.",
        _break_even_table(runs, ["bus.bytes"]),
    )


def across_cores(family: str, results: Results) -> Iterator[Item]:
    runs = designs(results, f"versus-{family}-cores")
    keys = ["core.width", "core.order"]
    yield Figure(
        f"versus-{family}-cores",
        f"Speed-up of {workload_name(runs)} across cores",
        f"Each speed-up is over software on the same core, with a "
        f"{exact(runs['bus.bytes'].iloc[0])}-byte bus. Both scales are logarithmic.",
        *_speedup_lines(runs, *keys),
    )
    yield Table(
        f"versus-{family}-break-even-cores",
        f"Break-even bus latency in {workload_name(runs)}, by core",
        "In bus cycles, interpolated between the measured latencies.",
        _break_even_table(runs, keys),
    )
    own = float(results[f"versus-{family}-main"][_LATENCY].iloc[0])
    nearest = min(runs[_LATENCY].unique(), key=lambda latency: abs(latency - own))
    runs = select(runs, {_LATENCY: int(nearest)})
    software = select(runs, {"accel": SOFTWARE}).sort_values("cycles", ascending=False)
    ends = []
    for _, core in software.iloc[[0, -1]].iterrows():
        rows = select(runs, {key: core[key] for key in keys})
        best = select(rows, {"is_device": True}).sort_values(SPEEDUP).iloc[-1]
        lead = best[SPEEDUP] / mean(rows, SPEEDUP, {"accel": "mulgf"})
        ends.append(
            f"{best['Design']} is {lead:.1f} times as fast as MULGF on the width-"
            f"{exact(core['core.width'])} {core['core.order']} core"
        )
    yield Finding(f"In {workload_name(runs)}, on {bus_name(runs.iloc[0])}, {listed(ends)}.")
    shares = _as_shares(_with_parts(select(runs, {"is_device": True})))
    yield Figure(
        f"versus-{family}-split-cores",
        f"Host work, transfer and device work in {workload_name(runs)}, across cores",
        f"On {bus_name(runs.iloc[0])}.",
        shares.melt(["Design", *keys], _PARTS, "Part", _SHARE),
        Stack(bar="Design", value=_SHARE, part="Part", column=keys[0], row=keys[1]),
    )
