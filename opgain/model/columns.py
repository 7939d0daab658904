"""The columns of `results.csv` that are neither parameters nor machine keys."""

from opgain.base.keys import Key, Kind


def _columns(*rows: tuple[str, Kind, str]) -> dict[str, Key]:
    return {name: Key(name, kind, None, meaning) for name, kind, meaning in rows}


LABELS = _columns(
    ("run", "integer", "The row's number, by which the other tables refer to it"),
    ("workload", "text", "The benchmark or program"),
    ("machine", "text", "The machine, before any key was set"),
    ("backend", "text", "The simulator"),
)
MEASURES = _columns(
    ("cycles", "integer", "Core cycles of region 0"),
    ("instructions", "integer", "Architectural instructions of region 0"),
    ("ipc", "number", "Instructions per cycle"),
    ("microseconds", "number", "The cycles at `core.mhz`"),
    ("speedup", "number", "The baseline's time divided by this run's"),
    ("baseline_run", "integer", "The row of that baseline"),
    ("baseline_cycles", "integer", "Its cycles"),
    ("total_instructions", "integer", "Instructions of the whole program"),
    ("host_seconds", "number", "Processor time of the simulation alone, when it was first run"),
)
STATUS = _columns(("status", "text", "`ok`, or why the run failed; it then has no figures"))
CHECKS = _columns(
    ("verified", "flag", "Whether the answer is right; empty where nothing could be checked"),
    ("flags", "text", "Reasons to doubt the row, separated by spaces"),
    ("exit_code", "integer", "The program's exit status"),
    ("program", "text", "The first 16 hex digits of the ELF file's SHA-256"),
)
DESIGN = _columns(
    ("design", "text", "The `accel` or its name in `[names]`, with own keys not at their defaults"),
    ("design_kind", "text", "`software`, `instruction` or `device`, by what region 0 used"),
    ("gates", "number", "NAND2 equivalents that region 0 used beside the core; empty if unknown"),
    ("gates_source", "text", "`declared`, `estimate`, `synthesis` or `mixed`"),
    ("code_bytes", "integer", "Code and constants of the program"),
)
ESTIMATE = _columns(
    ("estimated_gates", "number", "The part of `gates` that rests on an estimate"),
)
SYNTHESIS = _columns(
    ("square_micrometres", "number", "The area of `gates` in the cell library, without wires"),
    ("synthesised_share", "number", "The fraction of `gates` that opgain synthesised"),
    ("nanoseconds", "number", "The critical path of what it synthesised"),
)
"""Only in results that have a synthesised design."""
ON_FPGA = _columns(
    ("luts", "integer", "The design's LUTs on the family `synthesis.fpga`"),
    ("flip_flops", "integer", "Its flip-flops there"),
    ("dsps", "integer", "Its DSPs there"),
    ("block_rams", "integer", "Its block RAMs there"),
    ("lut_cost", "integer", "Its LUTs when it is built with no DSP and no block RAM"),
)
"""Only in results that set `synthesis.fpga`. In others, the names are the user's to take."""
ENERGY = _columns(
    ("nanojoules", "number", "The energy of region 0; empty if one of its three shares is"),
    ("nanojoules_interval", "number", "Half the width of its 95% interval, from sampling"),
    ("core_nanojoules", "number", "The core's share"),
    ("design_nanojoules", "number", "The share of the added units and devices"),
    ("memory_nanojoules", "number", "The share of fetches, accesses and DMA"),
    ("estimated_nanojoules", "number", "The part of the design's share that rests on an estimate"),
    ("milliwatts", "number", "The average power"),
    ("energy_delay", "number", "`nanojoules` times `microseconds`"),
    ("energy_gain", "number", "The baseline's energy divided by this run's"),
    ("energy_source", "text", "For each share, whether it is measured or how else it is known"),
)
"""Only in results that set `energy.measure`. In others, the names are the user's to take."""
COLUMNS = {
    **{**LABELS, **STATUS, **MEASURES, **CHECKS, **DESIGN},
    **{**ESTIMATE, **SYNTHESIS, **ON_FPGA, **ENERGY},
}
FIGURES = (
    *(*MEASURES, "gates", "code_bytes", *ESTIMATE, *SYNTHESIS, *ON_FPGA),
    *(name for name, column in ENERGY.items() if column.kind == "number"),
)
"""The columns that can be plotted and computed with, beside the counters."""

UNCHECKED = "unchecked"
EXTENSION_UNUSED = "extension-unused"
NO_BASELINE = "no-baseline"
BUS_OVERRUN = "bus-overrun"
CHANCE = "chance"
MISSING_FILE = "missing-file"
OUT_OF_HEAP = "out-of-heap"
TOO_FAST = "too-fast"
ESTIMATED_CLOCK = "estimated-clock"
FLAGS = {
    UNCHECKED: "the answer was compared with nothing",
    EXTENSION_UNUSED: "region 0 never executed the extension or used the device",
    NO_BASELINE: "no finished baseline run is otherwise equal, so there is no speed-up",
    BUS_OVERRUN: "a region moved more lines than the memory's bus could have carried in its time; "
    "set memory.bandwidth = bus",
    CHANCE: "one violation of memory order more or fewer could move a region's cycles by over 5%; "
    "average over several inputs",
    MISSING_FILE: "the program looked for a file that exists but is not declared; "
    "add --file PATH, or files in its table",
    OUT_OF_HEAP: "the program was refused memory; raise --heap (or heap)",
    TOO_FAST: "a clock or latency that was set by hand is more than the design's critical path "
    "can meet; change it or leave it unset",
    ESTIMATED_CLOCK: "the device's clock follows from an estimate of its critical path; "
    "set synthesis.gates = true to synthesise it",
}
CLOCK_ADVICE = (
    " The program read the clock, and simulated times differ between runs; if it prints one, "
    "judge its output with `check` in its table."
)

_PLAIN_COUNTERS = ("uops", "loads", "stores", "branches")
_COUNTER_GROUPS = (
    *("cycles", "waited", "issued", "executed", "device", "branch"),
    *("icache", "dcache", "l2", "bus", "memory_order"),
)


def is_counter(name: str) -> bool:
    """Whether a back end may have a counter of this name. Plug-ins leave the list open."""
    return name in _PLAIN_COUNTERS or ("." in name and name.partition(".")[0] in _COUNTER_GROUPS)


def is_taken(name: str) -> bool:
    """Whether results have such a column, whatever the workload and the machine."""
    return name.lower() in COLUMNS.keys() - ON_FPGA - ENERGY.keys() or is_counter(name.lower())
