"""Speed-up against cost: the Pareto front, and the fastest design within a budget."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from opgain_analysis.answer.exhibits import cost_sources
from opgain_analysis.answer.pareto import (
    Offer,
    Ranking,
    doubt_of_fronts,
    doubt_of_leaders,
    doubt_of_order,
    leaders,
)
from opgain_analysis.answer.sentences import left_out, offered, within_budget
from opgain_analysis.content import Figure, Finding, Scatter, Table
from opgain_analysis.glance.choice import glance
from opgain_analysis.wording import listed, unsure

from opgain.studies import overview
from opgain.studies.answers import opening_table
from opgain.studies.base import Item, MissingError, Results
from opgain.studies.naming import core_name
from opgain.studies.verdicts import better_devices, doubt_of_cheapest, of_kind
from opgain.studies.versus.designs import SOFTWARE, SPEEDUP, bus_name, designs, workload_name

COST = "Cost (NAND2 equivalents)"


def _experiments(results: Results, family: str) -> list[str]:
    """The main designs follow the user's keys, so a variant of their own joins the comparison."""
    further = f"versus-{family}-designs"
    return [f"versus-{family}-main", *[further] * (further in results.runs)]


def runs_of_all_designs(results: Results, family: str) -> pd.DataFrame:
    return pd.concat([results[name] for name in _experiments(results, family)])


def all_designs(results: Results, family: str) -> Ranking:
    offers: dict[str, Offer] = {}
    for experiment in _experiments(results, family):
        for ranking in results.answer(experiment).rankings:
            for offer in (*ranking.offers, *ranking.too_fast):
                offers.setdefault(offer.name, offer)
    if not offers:
        raise MissingError(f"no run of versus-{family}-main has a finished baseline")
    return Ranking.of({}, list(offers.values()))


class _Verdict(NamedTuple):
    """One judgement, with all that is behind it and in a short sentence."""

    long: str
    short: str = ""


def _of_devices(ranking: Ranking) -> _Verdict:
    """The answer to the study's question: whether a coprocessor beats the best instruction."""
    instructions, devices = leaders(of_kind(ranking, "instruction")), of_kind(ranking, "device")
    if not devices:
        return _Verdict(" No coprocessor ran." * (not ranking.too_fast))
    best = offered(leaders(devices)[0])
    fastest = f" The fastest coprocessor is {best}."
    if not instructions:
        return _Verdict(fastest)
    faster, rival = better_devices(ranking), instructions[0].name
    doubt = doubt_of_order(instructions, devices)
    if not faster:
        return _Verdict(
            f" No coprocessor does better; the fastest is {best}.",
            f"no coprocessor beats {rival}{unsure(doubt)}.",
        )
    only = f" Of the coprocessors, only {best} does better." * (len(faster) == 1)
    if faster[0].gates is None:
        return _Verdict(only or fastest, f"{offered(faster[0])}, beats {rival}{unsure(doubt)}.")
    known = " of known cost" * any(one.gates is None for one in faster)
    cheapest, of_cost = f"cheapest coprocessor{known} that", doubt_of_cheapest(faster)
    among = f" The {cheapest} does better is {offered(faster[0])}.{of_cost} The fastest is {best}."
    return _Verdict(
        only or among, f"the {cheapest} beats {rival} is {faster[0].name}{unsure(doubt + of_cost)}."
    )


def _doubt_of_order(ranking: Ranking) -> str:
    """Of which coprocessor is the fastest, and of which outrun the fastest instruction."""
    instructions, devices = of_kind(ranking, "instruction"), of_kind(ranking, "device")
    return doubt_of_order([*leaders(instructions), *leaders(devices)], devices)


def _place(ranking: Ranking, offer: Offer) -> _Verdict:
    """Where a user's own design stands. Both forms follow the word "your"."""
    if offer.entry.kind == "software":
        unused = f"{offer.name} is never used by this workload."
        return _Verdict(unused, unused)
    if offer.gates is None:
        unpriced = f"{offered(offer)}, cannot be placed on the front until it declares a `cost`."
        return _Verdict(unpriced, unpriced)
    is_unsure = offer in ranking.unsure or offer.estimated_clock
    side, reason = "on", ""
    if offer not in ranking.front:
        better = offered(ranking.within(offer.gates)[0])
        side, reason = "off", f": {better} costs no more and is no slower"
    place = f"{offered(offer)} is {side} the Pareto front"
    return _Verdict(
        f"{place}{reason}.{doubt_of_fronts(ranking) * is_unsure}", f"{place}{unsure(is_unsure)}."
    )


def _best_of_all(ranking: Ranking, what: str) -> Iterator[Finding]:
    for best in leaders(ranking.offers)[:1]:
        doubt = unsure(doubt_of_leaders(ranking))
        yield Finding(f"For {what}, no design is faster than {offered(best)}{doubt}.", True)


def _bought(ranking: Ranking, budget: float) -> str:
    limit, best = f"a budget of {budget:,.0f} gates", ranking.within(budget)
    if not best:
        return f"No design of known cost is within {limit}."
    affordable = [offer for offer in ranking.priced if offer.price.gates <= budget]
    doubt = ranking.doubts_within(budget) or doubt_of_order(best, affordable)
    return f"Within {limit}, the fastest design is {offered(best[0])}{unsure(doubt)}."


def _findings(results: Results, runs: pd.DataFrame, ranking: Ranking) -> Iterator[Finding]:
    what, budget = workload_name(runs), results.question.budget
    if budget is not None:
        text = within_budget(ranking, budget, f" for {what}")
        yield Finding(
            text[0].upper() + text[1:] + left_out(ranking), brief=_bought(ranking, budget)
        )
    instructions = listed(map(offered, of_kind(ranking, "instruction"))) or "no instruction ran"
    devices = _of_devices(ranking)
    gains = f"{instructions}.{devices.long}{_doubt_of_order(ranking)}{left_out(ranking)}"
    yield Finding(
        f"Speed-ups of {what}, on {bus_name(runs.iloc[0])}: {gains}",
        brief=devices.short and f"For {what}, {devices.short}",
        topic=overview.COPROCESSOR,
    )
    own = [one for one in ranking.offers if one.entry.values.get("accel") in results.own_designs]
    for offer in own:
        place = _place(ranking, offer)
        yield Finding(f"For {what}, your {place.long}", brief=f"Your {place.short}")
    yield from _best_of_all(ranking, what)
    if "code" in runs and (runs.loc[runs["accel"] == SOFTWARE, "code"] == "tuned").all():
        yield Finding(
            f"For {what} the software is tuned, since a slow baseline flatters every accelerator."
        )


def main_designs(family: str, results: Results) -> Iterator[Item]:
    """The opening table, with those of the further designs that the findings name."""
    ranking, budget = all_designs(results, family), results.question.budget
    main, *further = (glance(results.answer(name)) for name in _experiments(results, family))
    bought = [] if budget is None else ranking.within(budget)
    named = {one.name for one in (*better_devices(ranking)[:1], *leaders(ranking.offers), *bought)}
    named -= {row.name for row in main.rows}
    rows = (*main.rows, *(row for one in further for row in one.rows if row.name in named))
    table = opening_table(f"versus-{family}", replace(main, rows=rows, ranking=ranking))
    note = f"tables/versus-{family}-designs.csv has all {len(ranking.offers)} designs."
    bus = bus_name(results[f"versus-{family}-main"].iloc[0])
    caption = f"{table.caption} Coprocessors are on {bus}."
    yield replace(table, caption=caption, notes=(*table.notes, *[note] * bool(further)))


def against_cost(family: str, results: Results) -> Iterator[Item]:
    runs, ranking = designs(results, f"versus-{family}-main"), all_designs(results, family)
    yield from _findings(results, runs, ranking)
    every = runs_of_all_designs(results, family)
    times = every.drop_duplicates("design").set_index("design")[["cycles", "microseconds"]]
    rows = pd.DataFrame(
        {
            "Design": offer.name,
            "Accelerator": offer.name.partition(" (")[0],
            COST: offer.gates,
            "Cost from": offer.entry.gates_source,
            SPEEDUP: offer.gain,
            "Pareto front": None if offer.gates is None else offer in ranking.front,
            "is_own": offer.entry.values.get("accel") in results.own_designs,
        }
        for offer in ranking.offers
    ).join(times, on="Design")
    rows = rows.astype({COST: float, "Pareto front": "boolean"})
    hardware = rows[rows[COST] > 0]
    front = hardware["Pareto front"].astype(bool)
    unknown = listed(rows.loc[rows[COST].isna(), "Design"])
    yield Figure(
        f"versus-{family}-cost",
        f"Speed-up of {workload_name(runs)} against cost",
        f"At {core_name(runs.iloc[0])}, on {bus_name(runs.iloc[0])}. The steps join the Pareto "
        f"front, {front.sum()} of {len(hardware)} designs: nothing as cheap outruns them."
        f"{doubt_of_fronts(ranking)} A name gives the keys that differ from the "
        f"design's defaults. {cost_sources([ranking])} "
        + f"Not drawn, for want of a cost: {unknown}. " * bool(unknown)
        + "Both scales are logarithmic.",
        hardware.assign(Name=hardware["Design"].where(front | hardware["is_own"], "")),
        Scatter(
            x=COST,
            y=SPEEDUP,
            colour="Accelerator",
            label="Name",
            front="Pareto front",
            limit=results.question.budget or None,
            log_x=True,
            log_y=True,
        ),
        opens=True,
    )
    columns = ["Design", COST, "Cost from", "cycles", "microseconds", SPEEDUP, "Pareto front"]
    yield Table(
        f"versus-{family}-designs",
        f"Every design for {workload_name(runs)}",
        "Cheapest first. No cost includes register ports or the bus.",
        rows.sort_values([COST, SPEEDUP], kind="stable")[columns].round({COST: 0}),
    )
