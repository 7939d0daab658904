"""A proposal's page, figure and tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from opgain_analysis.content import Chapter, Figure, Scatter, Table
from opgain_analysis.provenance import provenance
from opgain_analysis.report import write_page

from opgain.base.paths import shelter_matplotlib
from opgain.propose.designs import designs_table
from opgain.propose.findings import findings
from opgain.propose.proposal import Proposal
from opgain.propose.sentences import sentence

_GATES, _SPEEDUP = "Synthesised gates (NAND2)", "Measured speed-up"
_FUNCTIONS_SHOWN = 3


def write_report(folder: Path, proposal: Proposal, manifest: Mapping[str, Any]) -> None:
    shelter_matplotlib()
    write_page(folder, [chapter_of(proposal)], provenance(manifest, pd.DataFrame()))


def chapter_of(proposal: Proposal) -> Chapter:
    return Chapter(
        "proposal",
        "Proposed instructions",
        "The extension is in proposed/, and `opgain sweep experiment.toml` repeats its result."
        if proposal.steps
        else "No extension was written. experiment.toml runs the baseline.",
        tuple(findings(proposal)),
        tuple(_exhibits(proposal)),
        proposal.warnings,
    )


def _exhibits(proposal: Proposal) -> Iterator[Figure | Table]:
    yield designs_table(proposal)
    if proposal.steps:
        yield _figure(proposal)
        yield _instructions(proposal)
    yield _programs(proposal)


def _figure(proposal: Proposal) -> Figure:
    data = pd.DataFrame(
        {
            _GATES: [0, *proposal.running_gates],
            _SPEEDUP: [1, *(step.speedup for step in proposal.steps)],
            "Added": ["", *(step.named.mnemonic for step in proposal.steps)],
            "Is a step": True,
        }
    )
    return Figure(
        "speedup",
        "Speed-up against gates, as instructions are added",
        f"On {proposal.machine}. Each mark has the named instruction and all to its left.",
        data,
        Scatter(
            x=_GATES,
            y=_SPEEDUP,
            label="Added",
            front="Is a step",
            front_name="As instructions are added",
            limit=proposal.budget,
        ),
        opens=True,
    )


def _instructions(proposal: Proposal) -> Table:
    rows = [
        {
            "Instruction": step.named.syntax,
            "What it does": sentence(step.named.shape),
            "Found in": ", ".join(step.functions[:_FUNCTIONS_SHOWN]),
            "Executed": round(proposal.result.mean(f"executed.{step.named.mnemonic}")),
            "Path (ns)": round(step.nanoseconds, 2),
            "Latency": step.named.latency,
            "Gates": round(step.gates),
            "Speed-up so far": round(step.speedup, 3),
        }
        for step in proposal.steps
    ]
    caption = (
        "Each is a unit of its own. Gates leave out the core's decoder, the choice among the "
        "units' results, any further register port and the addressing of a memory operand."
    )
    return Table("instructions", "The instructions", caption, pd.DataFrame(rows))


def _programs(proposal: Proposal) -> Table:
    columns = {"cycles": "Cycles", "instructions": "Instructions", "cycles.fetch": "Fetch stalls"}
    columns |= {"nanojoules": "Nanojoules"} if proposal.energy_gain else {}
    rows = []
    for name, pairs in proposal.result.by_workload.items():
        row: dict[str, object] = {"Program": name}
        row["Speed-up"] = round(proposal.result.speedups[name], 3)
        for column, label in columns.items():
            row[f"{label} before"] = round(fmean(one.before.get(column, 0) for one in pairs))
            row[f"{label} after"] = round(fmean(one.after.get(column, 0) for one in pairs))
        rows.append(row)
    return Table(
        "programs", "The programs", "Means over the seeds, of region 0.", pd.DataFrame(rows)
    )
