"""Table 3: a scalar multiplication, phase by phase, and the same curves in software."""

from collections.abc import Iterator

from opgain_analysis.content import Figure, Finding, Table

from opgain.studies.base import Item, MissingError, Results, mean, select
from opgain.studies.claims import all_claims
from opgain.studies.hybrid.designs import Designs, designs
from opgain.studies.tables import (
    DEVIATION,
    accelerator_bars,
    beside_paper,
    between,
    claims_among,
    gain,
    paper,
    stacked,
)

_CALIBRATED = {
    "pipeline_cycles": "a multiplier's two extra cycles come from Table 3's column q + 3",
    "control_cycles": "the controller's three cycles a step come from the paper's step of 2M + 11",
}
_UNITEMISED = "The paper does not say what its total includes besides the ladder."
_COUNTED = {"Ladder": ("ladder",), "Inversion": ("inversion",)}
_LEFT_OUT = {
    "Recovery": ("recovery",),
    "Start": ("start",),
    "Basis conversion": ("to_normal", "to_polynomial"),
}


def _calibrated(runs: Designs) -> list[str]:
    """The sources of the calibrated constants that these runs use."""
    return [text for key, text in _CALIBRATED.items() if runs.has_default(key)]


def _agree(runs: Designs) -> bool:
    found = list(claims_among(runs.claims, runs.latency, "", ""))
    return bool(found) and all(all_claims()[one.claim].admits(one.value) for one in found)


def latency(results: Results) -> Iterator[Item]:
    runs = designs(results)
    calibrated = _calibrated(runs)
    note = f"calibrated: {', and '.join(calibrated)}." if calibrated else ""
    yield from claims_among(runs.claims, runs.latency, note, _UNITEMISED)
    counted, left_out = (
        {name: sum(runs.counter(f"phase.{p}") for p in parts) for name, parts in phases.items()}
        for phases in (_COUNTED, _LEFT_OUT)
    )
    compared = beside_paper("Both", runs.latency, runs.claims)
    table = runs.table(counted | compared | left_out | {"Whole run": runs.counter("busy")})
    yield Table(
        "hybrid-table3",
        "Table 3: a scalar multiplication",
        "Device cycles. The inversion ends with the affine w of the result. The recovery of x and "
        "y is shown apart, since the paper's totals leave no room for all of it.",
        table,
    )
    names = table["Curve"] + ", d = " + table["Digit size"].astype(str)
    yield Figure(
        "hybrid-phases",
        "Where the processor's cycles go",
        "Device cycles of a scalar multiplication, from affine point to affine point.",
        *stacked(table.assign(Design=names), "Design", [*counted, *left_out], "Phase"),
    )
    constants = ("no calibrated constant", "one calibrated constant", "two calibrated constants")
    yield Finding(
        f"The hybrid-double processor's ladder and final inversion are {between(table[DEVIATION])} "
        f"from the paper's Table 3, with {constants[len(calibrated)]}. Recovering the full point "
        f"takes a further {table['Recovery'].min():,} to {table['Recovery'].max():,} cycles.",
        brief=f"The processor's cycles are {between(table[DEVIATION])} from the paper's Table 3, "
        f"with {constants[len(calibrated)]}.",
    )


def calibration(results: Results) -> Iterator[Item]:
    runs, usual = designs(results, "uncalibrated"), designs(results)
    if any(runs.key(key).any() for key in _CALIBRATED):
        raise MissingError("no design has run with both calibrated constants at 0")
    table = runs.table(beside_paper("Ladder and inversion", runs.latency, runs.claims))
    yield Table(
        "hybrid-uncalibrated",
        "Table 3 without the calibrated constants",
        "Device cycles when pipeline_cycles and control_cycles are 0.",
        table,
    )
    lesson = (
        " So the agreement confirms the schedule's shape and the count of steps, and not the fixed "
        "cycles of a step, which are the paper's own."
    ) * bool(_calibrated(usual) and _agree(usual) and not _agree(runs))
    yield Finding(
        f"With both constants at zero the results are {between(table[DEVIATION])} from Table 3."
        + lesson
    )


def area(results: Results) -> Iterator[Item]:
    runs = designs(results)
    slices, mhz = (
        paper("hybrid.fpga." + runs.ids + end).astype(float) for end in (".area", ".mhz")
    )
    yield Table(
        "hybrid-area",
        "Table 3: area and time",
        "The times are ladder and inversion at the clock of the paper's FPGA, and its slices are "
        "quoted. Registers include the curve's constants.",
        runs.table(
            {
                "Registers": [one.microcode.register_count for one in runs.firmware.values()],
                "NAND2": runs.rows["gates"],
                "Paper's slices": slices,
                "Paper's MHz": mhz,
                "Time (µs)": runs.latency / mhz,
                "Paper's time (µs)": paper(runs.claims).astype(float) / mhz,
            }
        ),
    )


def software(results: Results) -> Iterator[Item]:
    runs = results["hybrid-software"]
    yield accelerator_bars("hybrid-software", "The same curves on the core", runs, "curve")
    curve = select(runs, {"accel": "hybrid"})["curve"].iloc[0]
    runs = select(runs, {"curve": curve})
    yield Finding(
        f"On {curve} a scalar multiplication takes {mean(runs, 'cycles', {'accel': 'hybrid'}):,.0f}"
        f" core cycles with the processor: {gain(runs, 'hybrid', 'none')} times as fast as "
        f"{runs['code'].iloc[0]} software, and {gain(runs, 'hybrid', 'mulgf')} times as fast as "
        "with MULGF."
    )
