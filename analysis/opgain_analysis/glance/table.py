"""The table of designs, with its setting and all that a reader must know to trust it."""

from collections.abc import Iterator

from opgain_analysis import energy_findings, extension_waits
from opgain_analysis.answer.units import LUTS
from opgain_analysis.content import DESIGNS, Table
from opgain_analysis.glance.designs import Glance
from opgain_analysis.glance.marks import GUESS
from opgain_analysis.sweep import GEOMETRIC_MEAN
from opgain_analysis.wording import counted, exact, listed, settings


def _caption(glance: Glance) -> str:
    sweep, setting = glance.answer.sweep, dict(glance.setting)
    workload, machine = setting.pop("workload", None), setting.pop("machine", None)
    workloads, machines = (sweep.results[name].unique() for name in ("workload", "machine"))
    if workload == GEOMETRIC_MEAN:
        subject = f"Geometric means of {counted(len(workloads), 'workload')}"
    else:
        subject = f"Runs of {workload or listed(workloads)}"
    keys = listed(settings(sweep.fixed_settings | setting))
    text = f"{subject} on {machine or listed(machines)}{f', with {keys}' * bool(keys)}."
    if any("speedup" in row.figures for row in glance.rows):
        text += f" Speed-up is over {glance.baseline_name}."
    return text + f" Means of {sweep.seeds} seeds." * (sweep.seeds > 1)


def _notes(glance: Glance) -> Iterator[str]:
    sweep, rows = glance.answer.sweep, glance.rows
    if any(row.guessed for row in rows):
        yield f"{GUESS} marks a guess: a figure that is declared or estimated, wholly or in part."
    if any(row.is_device for row in rows):
        clocks = sweep.finished["core.mhz"].unique()
        core = f", at {exact(clocks[0])} MHz" * (len(clocks) == 1)
        yield f"For a coprocessor, the clock is the device's; cycles are the core's{core}."
    if glance.answer.contest.unit is LUTS:
        family = listed(sweep.fpga_families)
        yield f"Costs are LUTs of {family}, with no DSP or block RAM; clocks are not the FPGA's."
    for title, verdict in glance.verdicts.items():
        if verdict.doubt:
            yield f"Which design is the {title} is unsure.{verdict.doubt}"
    if sweep.failed:
        yield f"{counted(sweep.failed, 'run')} of the sweep failed, and no figure includes one."
    if too_fast := int(sweep.too_fast.sum()):
        yield f"{counted(too_fast, 'run')} flagged too-fast could not be built, and cannot win."
    yield from (finding.brief for finding in extension_waits.findings(sweep))
    if sweep.has_energy:
        yield f"{energy_findings.assumptions(sweep)} Wires and the clock tree are left out."
        yield from (finding.text for finding in energy_findings.unknown_shares(sweep))


def designs_table(glance: Glance, name: str = DESIGNS) -> Table:
    notes = tuple(_notes(glance))
    return Table(name, "The designs", _caption(glance), glance.data, opens=True, notes=notes)
