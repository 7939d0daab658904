"""The Bartolini paper's Figs. 9 and 10 on tuned code: which of its conclusions still hold."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding, Table
from opgain_analysis.extension_waits import share_waited
from opgain_analysis.wording import exact, listed

from opgain.studies import overview
from opgain.studies.answers import at_a_glance
from opgain.studies.base import Item, MissingError, Results, Study, mean, select
from opgain.studies.claims import all_claims
from opgain.studies.cores import (
    INTERVAL,
    LATENCY,
    UNITS,
    Effect,
    by_core,
    gain_from_units,
    latency_chart,
    loss_from_interval,
    loss_from_latency,
)
from opgain.studies.naming import named, subject
from opgain.studies.tables import stacked

_INSTRUCTIONS = ("mulgf", "macgf")
_LARGEST_CORE = {"core.width": 4, "units.alu.count": 4, "core.window": 64}


def _variant(runs: pd.DataFrame, code: str, accel: str) -> pd.DataFrame:
    return select(runs, {"code": code, "accel": accel})


def gains(results: Results) -> Iterator[Item]:
    runs = results["tuned-code"]
    runs["Word multiply"] = runs["accel"].map(named)
    yield Figure(
        "tuned-cycles",
        "Generic against tuned code",
        f"Cycles of {subject(runs)}; each panel has its own scale.",
        runs,
        Bars(x="code", y="cycles", colour="Word multiply", column="curve", share_y=False),
    )
    first = select(runs, {"curve": runs["curve"].iloc[0]})

    def cycles(code: str, accel: str) -> float:
        return mean(_variant(first, code, accel), "cycles")

    def gain(code: str) -> float:
        return cycles(code, "none") / cycles(code, "mulgf")

    def speedups(code: str) -> str:
        return listed(
            f"{cycles(code, 'none') / cycles(code, accel):.2f} with {named(accel)}"
            for accel in _INSTRUCTIONS
        )

    yield Finding(
        f"Tuning alone makes {subject(first)} "
        f"{cycles('generic', 'none') / cycles('tuned', 'none'):.2f} times as fast in software. "
        f"Over tuned software the speed-up is {speedups('tuned')}; on generic code it is "
        f"{speedups('generic')}.",
        brief=f"MULGF makes {subject(first)} {gain('generic'):.2f} times as fast in generic code, "
        f"and {gain('tuned'):.2f} times in tuned code.",
        topic=overview.GAIN,
    )


def where_cycles_go(results: Results) -> Iterator[Item]:
    """By cause and not by function, since tuned code inlines its field operations."""
    runs = select(results["tuned-fig10"], {**_LARGEST_CORE, LATENCY: [1, 6], INTERVAL: 1})
    stalls = runs.filter(regex=r"^cycles\.").astype(float)
    if stalls.empty:
        raise MissingError("the back end gives no CPI stack")
    stalls = stalls.rename(columns=lambda name: name.split(".")[1])
    names = runs["code"] + ", " + runs["accel"].map(named) + ", latency " + runs[LATENCY].map(exact)
    rows = stalls.assign(Run=names, Order=runs["core.order"]).sort_values("Run")
    yield Figure(
        "tuned-stalls",
        "Where the cycles go",
        f"Cycles of {subject(runs)} by cause, at width 4 with 4 ALUs, window 64 "
        "and a multiplier that accepts an instruction every cycle.",
        *stacked(rows, "Run", list(stalls.columns), "Cause", column="Order"),
    )


def _verdict(conclusion: str, generic: Effect, tuned: dict[str, Effect], claim: str) -> Finding:
    """A conclusion holds while its effect stays in the band of the paper's own claim."""
    limit = all_claims()[claim].high
    worst = max(tuned.values(), key=lambda effect: effect.percent)
    if worst.percent <= limit:
        verdict = "still holds on tuned code"
    elif generic.percent <= limit:
        verdict = "came from the library's overhead"
    else:
        verdict = "holds for neither our generic nor our tuned code"
    effects = listed(f"{effect.percent:.1f}% with {named(name)}" for name, effect in tuned.items())
    return Finding(
        f"The conclusion that {conclusion} {verdict}, if up to {limit:g}% counts as nothing. The "
        f"largest effect is {generic.percent:.1f}% on generic code with MULGF; on tuned code it is "
        f"{effects}" + (f" (the larger at {worst.core})." if worst.percent > limit else "."),
    )


def _up_to(generic: Effect, tuned: dict[str, Effect]) -> str:
    most = max(effect.percent for effect in tuned.values())
    return f"up to {most:.1f}% on tuned code, against {generic.percent:.1f}% on generic code"


def figure9(results: Results) -> Iterator[Item]:
    runs = results["tuned-fig9"]
    second = {name: gain_from_units(_variant(runs, "tuned", name), 2) for name in _INSTRUCTIONS}
    for accel, effect in second.items():
        rows = _variant(runs, "tuned", accel)
        yield Figure(
            f"tuned-fig9-{accel}",
            f"Fig. 9 on tuned code with {named(accel)}",
            f"IPC of {subject(rows)}, from {rows['ipc'].min():.2f} to {rows['ipc'].max():.2f}. A "
            f"second unit adds at most {effect.percent:.1f}%.",
            *by_core(rows, UNITS),
        )
    generic = gain_from_units(_variant(runs, "generic", "mulgf"), 2)
    verdict = _verdict("a second multiplier is useless", generic, second, "bartolini.four-units")
    yield replace(verdict, brief=f"A second multiplier gains {_up_to(generic, second)}.")


def _loss_when_pipelined(runs: pd.DataFrame) -> Effect:
    return loss_from_latency(runs, pipelined_only=True)


def figure10(results: Results) -> Iterator[Item]:
    runs = results["tuned-fig10"]
    for accel in _INSTRUCTIONS:
        rows = _variant(runs, "tuned", accel)
        latency, interval = _loss_when_pipelined(rows), loss_from_interval(rows)
        yield Figure(
            f"tuned-fig10-{accel}",
            f"Fig. 10 on tuned code with {named(accel)}",
            f"IPC of {subject(rows)}. L_P is a unit that takes L cycles and accepts an instruction "
            f"every P cycles. The largest loss from 1_1 to 6_1 is {latency.percent:.1f}%, at "
            f"{latency.core}. From there, a longer interval loses up to {interval.percent:.1f}%, "
            f"at {interval.core}.",
            *latency_chart(rows),
        )
    for what, loss in (("latency", _loss_when_pipelined), ("pipelining", loss_from_interval)):
        for cores, rows, claim in (
            ("a width-1 core", select(runs, {"core.width": 1}), "bartolini.latency"),
            ("any core", runs, "bartolini.latency.all"),
        ):
            generic = loss(_variant(rows, "generic", "mulgf"))
            losses = {name: loss(_variant(rows, "tuned", name)) for name in _INSTRUCTIONS}
            verdict = _verdict(f"{what} does not matter on {cores}", generic, losses, claim)
            if what == "latency":
                caveat = "That is without scheduling the code afresh for the longer latency."
                verdict = replace(verdict, text=f"{verdict.text} {caveat}")
            change = "A latency of 6" if what == "latency" else "A longer interval at that latency"
            brief = f"{change} costs {_up_to(generic, losses)}."
            yield replace(verdict, brief=brief) if rows is runs else verdict


def scheduling(results: Results) -> Iterator[Item]:
    """How much of the loss from latency comes from code that was ordered for another latency."""
    runs = select(results["tuned-fig10"], {"core.order": "in-order", INTERVAL: 1})
    shares = share_waited(runs)
    if shares.isna().any():
        raise MissingError("the back end does not count the waits for an extension")
    unhindered = runs.assign(ipc=runs["ipc"] / (1 - shares))

    def losses(rows: pd.DataFrame, where: dict[str, int]) -> str:
        effects = {
            name: _loss_when_pipelined(select(_variant(rows, "tuned", name), where))
            for name in _INSTRUCTIONS
        }
        return listed(
            f"{max(one.percent, 0):.1f}% with {named(name)}" for name, one in effects.items()
        )

    scalar = {"core.width": 1}
    yield Finding(
        "Tuned code has one order of instructions for every latency. In order at width 1, a "
        f"pipelined unit of latency 6 loses {losses(runs, scalar)}; if scheduling hid every wait "
        f"for a product, it would lose {losses(unhindered, scalar)}. At any width, the largest "
        f"in-order losses would go from {losses(runs, {})} to {losses(unhindered, {})}.",
        brief="If scheduling hid every wait for a product, a latency of 6 would cost an in-order "
        f"core at most {losses(unhindered, {})}.",
    )


def summary(results: Results) -> Iterator[Item]:
    rows = []
    for (code, accel), timings in results["tuned-fig10"].groupby(["code", "accel"], sort=False):
        units = _variant(results["tuned-fig9"], str(code), str(accel))
        products = timings.filter(regex=r"^executed\.").sum(axis="columns")
        rows.append(
            {
                "Code": code,
                "Instruction": named(accel),
                "Multiplies among instructions": 100 * (products / timings["instructions"]).mean(),
                "Gain from two units": gain_from_units(units, 2).percent,
                "Gain from four units": gain_from_units(units, 4).percent,
                "Loss at 6_1, width 1": _loss_when_pipelined(
                    select(timings, {"core.width": 1})
                ).percent,
                "Loss at 6_1": _loss_when_pipelined(timings).percent,
                "Further loss from the interval": loss_from_interval(timings).percent,
                "Loss at latency 6, any interval": loss_from_latency(timings).percent,
            }
        )
    yield Table(
        "tuned-sensitivity",
        "How much the multiplier matters",
        "All in percent. Gains and losses are of IPC, each on the core where it is largest, "
        "against one unit and against latency 1; the interval's is against 6_1.",
        pd.DataFrame(rows).round(2),
    )


STUDY = Study(
    "tuned",
    "The same questions on tuned code",
    "A general library spends most of its time around the word multiply, and that hides the "
    "multiplier's timing. This study repeats Figs. 9 and 10 of Bartolini et al. on the fastest "
    "code that we could write for each instruction set, software included.",
    ("tuned-code", "tuned-fig9", "tuned-fig10"),
    (
        gains,
        where_cycles_go,
        figure9,
        figure10,
        scheduling,
        summary,
        at_a_glance("tuned-code", code="tuned"),
    ),
)
