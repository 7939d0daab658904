"""Speed-up against cost: the Pareto front, and the fastest design within a budget."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from opgain_analysis.content import Figure, Finding, Scatter, Table
from opgain_analysis.wording import listed, rounded

from opgain.accelerators.cost import design_cost
from opgain.studies.base import Item, Results
from opgain.studies.naming import core_name
from opgain.studies.versus.designs import INSTRUCTIONS, SPEEDUP, bus_name, designs, workload_name

COST = "Cost (NAND2 equivalents)"


def pareto_front(cost: "pd.Series[float]", gain: "pd.Series[float]") -> "pd.Series[bool]":
    """True for each design that gains more than every one that costs no more."""
    ranked = pd.DataFrame({"cost": cost, "gain": gain})
    ranked = ranked.sort_values(["cost", "gain"], ascending=[True, False], kind="stable")
    best_so_far = ranked["gain"].cummax().shift(fill_value=float("-inf"))
    return (ranked["gain"] > best_so_far).reindex(cost.index)


def _priced(results: Results, family: str) -> pd.DataFrame:
    """A row for each design, cheapest first."""
    # The main designs follow the user's keys, so a design of their own joins the comparison.
    both = [designs(results, f"versus-{family}-{kind}") for kind in ("main", "designs")]
    runs = pd.concat(both).drop_duplicates("Design").reset_index(drop=True).copy()
    points = runs.astype(object).where(runs.notna(), None).to_dict("records")
    costs = []
    for point in points:
        values = {str(key): value for key, value in point.items()}
        costs.append(design_cost(values["accel"], values, values, results.question.costs))
    runs[COST] = [float(cost.total) for cost in costs]
    runs["Cost from"] = ["synthesis" if cost.synthesised else "count" for cost in costs]
    runs["Pareto front"] = pareto_front(runs[COST], runs[SPEEDUP])
    return runs.sort_values([COST, SPEEDUP], kind="stable")


def _offer(design: "pd.Series[Any]") -> str:
    if not design[COST]:
        return str(design["Design"])
    return f"{design['Design']} at {rounded(design[SPEEDUP])}× for {design[COST]:,.0f} gates"


def _fastest(runs: pd.DataFrame) -> "pd.Series[Any]":
    return runs.iloc[int(runs[SPEEDUP].argmax())]


def _findings(runs: pd.DataFrame, budget: float | None) -> Iterator[Finding]:
    what = workload_name(runs)
    if budget is not None:
        affordable = runs[runs[COST] <= budget]
        best = _fastest(affordable)
        faster = runs[runs[SPEEDUP] > best[SPEEDUP]]
        yield Finding(
            f"Within a budget of {budget:,.0f} gates, the fastest design for {what} is "
            f"{_offer(best)}."
            + ("" if faster.empty else f" The cheapest faster one is {_offer(faster.iloc[0])}."),
            headline=True,
        )
    instructions, devices = runs[runs["accel"].isin(INSTRUCTIONS)], runs[runs["is_device"]]
    gains = listed(_offer(design) for _, design in instructions.iterrows())
    text = f"Speed-ups of {what}, on {bus_name(runs.iloc[0])}: {gains or 'no instruction ran'}."
    if not instructions.empty and not devices.empty:
        faster = devices[devices[SPEEDUP] > instructions[SPEEDUP].max()]
        if faster.empty:
            text += f" No coprocessor does better; the fastest is {_offer(_fastest(devices))}."
        else:
            text += (
                f" The cheapest coprocessor that does better is {_offer(faster.iloc[0])}, and the "
                f"fastest is {_offer(_fastest(devices))}."
            )
    yield Finding(text, headline=True)


def against_cost(family: str, results: Results) -> Iterator[Item]:
    runs = _priced(results, family)
    budget = results.question.budget
    yield from _findings(runs, budget)
    hardware = runs[runs[COST] > 0].sort_index()
    front = hardware["Pareto front"]
    yield Figure(
        f"versus-{family}-cost",
        f"Speed-up of {workload_name(runs)} against cost",
        f"At {core_name(runs.iloc[0])}, on {bus_name(runs.iloc[0])}. Of {len(hardware)} designs, "
        f"the {front.sum()} that are labelled form the Pareto front: nothing as cheap is as fast. "
        "A name gives the keys that differ from the device's defaults. Both scales are "
        "logarithmic.",
        hardware.assign(Name=hardware["Design"].where(front, "")),
        Scatter(
            x=COST,
            y=SPEEDUP,
            colour="Accelerator",
            label="Name",
            front="Pareto front",
            limit=budget or None,
            log_x=True,
            log_y=True,
        ),
    )
    columns = ["Design", COST, "Cost from", "cycles", "microseconds", SPEEDUP, "Pareto front"]
    yield Table(
        f"versus-{family}-designs",
        f"Every design for {workload_name(runs)}",
        "Cheapest first. A cost covers all that the design adds to the core.",
        runs[columns].round({COST: 0}),
    )
