"""What can be said of the energy of any sweep that measures it, and what that assumes."""

from collections.abc import Iterator

import pandas as pd

from opgain_analysis.answer import energy_sentences
from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.doubts import Score, close_calls, doubt_of
from opgain_analysis.answer.margins import Margin
from opgain_analysis.answer.sentences import where
from opgain_analysis.answer.shares import SHARES, energy_points
from opgain_analysis.axes import describe, varying
from opgain_analysis.content import Finding
from opgain_analysis.sweep import SweepResults, without_too_fast
from opgain_analysis.tables import ESTIMATED_CLOCK
from opgain_analysis.wording import counted, exact, joules, listed, rounded, some

_MOST_WORKLOADS = 6
_SWITCHES = {
    "energy.clock_gating": (
        "the clock is gated",
        "the clock is not gated",
        "clock gating is swept",
    ),
    "energy.isolate_operands": (
        *("operands are isolated", "operands are not isolated", "operand isolation is swept"),
    ),
}
_MENDS = {
    "core": "set energy.core_picojoules, or use the machine ibex",
    "design": "give it Verilog or a cost",
    "memory": "set energy.read_picojoules and energy.write_picojoules",
}


def assumptions(sweep: SweepResults) -> str:
    """`The clock is gated and operands are isolated.`"""
    clauses = []
    for key, (on, off, swept) in _SWITCHES.items():
        values = set(map(bool, sweep.with_energy[key]))
        clauses.append(swept if len(values) > 1 else on if all(values) else off)
    return f"{listed(clauses).capitalize()}."


def prices(sweep: SweepResults) -> Iterator[Finding]:
    """The figures that were given, and not measured."""

    def picojoules(what: str) -> str:
        values = sweep.with_energy.reindex(columns=[f"energy.{what}_picojoules"]).stack().dropna()
        ends = dict.fromkeys(exact(end) for end in (values.min(), values.max()))
        return f"{' to '.join(ends)} pJ" if len(values) else ""

    if (read := picojoules("read")) and (write := picojoules("write")):
        yield Finding(f"A word of memory is taken to cost {read} to read and {write} to write.")
    if core := picojoules("core"):
        yield Finding(f"The core's share is declared, at {core} a cycle, and not measured.")


def _designs(rows: pd.DataFrame) -> str:
    return some(list(rows["design"].unique()))


def unknown_shares(sweep: SweepResults) -> Iterator[Finding]:
    rows = sweep.with_energy
    for share, column in SHARES.items():
        if not (lacking := rows[rows[column].isna()]).empty:
            whose = (
                f"The share of {_designs(lacking)}" if share == "design" else f"The {share}'s share"
            )
            yield Finding(
                f"{whose} in the energy is unknown, so no total is given or compared for "
                f"{counted(len(lacking), 'run')}; {_MENDS[share]}.",
            )


def gaps(sweep: SweepResults) -> Iterator[Finding]:
    """The shares that are unknown or estimated."""
    rows = sweep.with_energy
    yield from unknown_shares(sweep)
    if not (estimated := rows[rows["estimated_nanojoules"] > 0]).empty:
        most = (estimated["estimated_nanojoules"] / estimated["nanojoules"]).max()
        extent = "" if pd.isna(most) else f", for up to {rounded(100 * most)}% of a run's total"
        yield Finding(f"The energy of {_designs(estimated)} rests on an estimate{extent}.")


def _extremes(sweep: SweepResults, rows: pd.DataFrame) -> Iterator[Finding]:
    """Where no baseline ranks the designs."""
    workloads = rows.groupby("workload", sort=False)
    for workload, own in workloads if len(workloads) <= _MOST_WORKLOADS else ():
        points, axes = energy_points(sweep, own), varying(own, sweep.axes)
        is_estimated = bool(own["flags"].astype(str).str.contains(ESTIMATED_CLOCK).any())
        for column, noun in (("nanojoules", "energy"), ("energy_delay", "energy-delay product")):
            ranked = [point for _, point in points.sort_values(column, kind="stable").iterrows()]
            scores = [
                Score(f"({describe(one, axes)})", one[column], Margin.of(dict(one)), is_estimated)
                for one in ranked
            ]
            least = scores[0].amount
            amount = joules(least) if column == "nanojoules" else f"{rounded(least)} nJ µs"
            place = f", with {describe(ranked[0], axes)}" * bool(axes)
            text = f"The {'least ' * bool(axes)}{noun} of {workload} is {amount}{place}."
            yield Finding(text + doubt_of(close_calls(scores[:1], scores)))


def power(sweep: SweepResults, rows: pd.DataFrame) -> Finding:
    low, high = map(rounded, energy_points(sweep, rows)["milliwatts"].agg(["min", "max"]))
    span = f"is {low}" if low == high else f"runs from {low} to {high}"
    return Finding(f"Average power {span} mW.")


def shares_of(rows: pd.DataFrame) -> str:
    """`the core takes 60%, the design 10% and memory 30%`."""
    core, design, memory = (rows[name].sum() / rows["nanojoules"].sum() for name in SHARES.values())
    own = f", the design {design:.0%}" * bool(design)
    own += " (estimated, wholly or in part)" * bool(rows["estimated_nanojoules"].sum())
    return f"the core takes {core:.0%}{own} and memory {memory:.0%}"


def _shares(answer: Answer, rows: pd.DataFrame) -> Iterator[Finding]:
    energy = answer.in_energy
    ranking = energy.most_usual(energy.measured_rankings)
    if ranking and ranking.offers:
        best = max(ranking.offers, key=lambda offer: offer.gain)
        own = rows[rows["run"].isin(best.entry.runs)]
        opening = where(ranking.setting)
        yield Finding(
            f"{opening}{'of' if opening else 'Of'} the energy of {best.name}, {shares_of(own)}."
        )
    else:
        yield Finding(f"Of the energy of all runs together, {shares_of(rows)}.")


def findings(answer: Answer) -> Iterator[Finding]:
    sweep = answer.sweep
    if not sweep.has_energy:
        return
    whole = without_too_fast(sweep.with_energy).dropna(subset="nanojoules")
    yield from energy_sentences.findings(answer)
    if not whole.empty:
        ranking = answer.in_energy.main_ranking
        if not (ranking and len(ranking.offers) > 1):
            yield from _extremes(sweep, whole)
        yield power(sweep, whole)
        yield from _shares(answer, whole)
    yield from gaps(sweep)
    yield Finding(f"{assumptions(sweep)} Wires and the clock tree are left out.")
    yield from prices(sweep)
