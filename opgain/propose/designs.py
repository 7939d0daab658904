"""The table that opens a proposal: the baseline, and the core after each further instruction."""

from collections.abc import Sequence
from statistics import fmean, geometric_mean

import pandas as pd
from opgain_analysis.content import DESIGNS, Table
from opgain_analysis.glance.designs import COLUMNS
from opgain_analysis.wording import counted

from opgain.propose.proposal import Proposal
from opgain.propose.trials import Measurement, Row


def _mean(values: Sequence[float]) -> float:
    """One program's figure stays exact."""
    return geometric_mean(values) if len(values) > 1 else values[0]


def _figures(measured: Measurement, is_baseline: bool) -> dict[str, object]:
    """Only those that every run has."""
    groups: list[Sequence[Row]] = [
        [one.before if is_baseline else one.after for one in pairs]
        for pairs in measured.by_workload.values()
    ]
    runs = [run for group in groups for run in group]
    known = set.intersection(*map(set, runs))
    figures: dict[str, object] = {
        column: _mean([fmean(run[column] for run in group) for group in groups])
        for column in known & {"cycles", "microseconds", "nanojoules"}
    }
    for column in known & {"gates", "square_micrometres"}:
        figures[column] = max(run[column] for run in runs)
    if len(clocks := {run["core.mhz"] for run in runs}) == 1:
        figures["mhz"] = clocks.pop()
    return figures | {"speedup": 1 if is_baseline else measured.speedup}


def designs_table(proposal: Proposal) -> Table:
    result, programs = proposal.result, list(proposal.result.speedups)
    rows = [{"design": "baseline", **_figures(result, is_baseline=True)}]
    whole = _figures(result, is_baseline=False)
    for step, gates in zip(proposal.steps, proposal.running_gates, strict=True):
        figures = whole
        if step is not proposal.steps[-1]:
            # A trial has no Verilog, so its time holds only if no instruction changes the clock.
            trial = _figures(step.after, is_baseline=False)
            is_timed = trial.get("mhz") == whole.get("mhz") == rows[0].get("mhz")
            known = ["cycles", *["speedup", "microseconds", "mhz"] * is_timed]
            figures = {column: trial.get(column) for column in known} | {"gates": gates}
        rows.append(
            {"design": f"with {step.named.mnemonic}", **figures, "note": step.caveat or None}
        )
    data = pd.DataFrame(rows, columns=list(COLUMNS))
    is_fastest = data["speedup"].eq(data["speedup"].max()) & bool(proposal.steps)
    data["best"] = pd.Series("fastest", data.index).where(is_fastest)
    subject = (
        f"Runs of {programs[0]}"
        if len(programs) == 1
        else f"Geometric means of {counted(len(programs), 'program')}"
    )
    caption = f"{subject} on {proposal.machine}."
    caption += " Each row has its instruction and all above it." * bool(proposal.steps)
    return Table(DESIGNS, "The designs", caption, data.convert_dtypes(), opens=True)
