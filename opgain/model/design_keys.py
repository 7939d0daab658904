"""The machine keys that say how a design's Verilog is used. No simulator sees them."""

from opgain.base.keys import Key
from opgain.model.design import CLOCK
from opgain.model.energy_keys import ENERGY_KEYS
from opgain.model.job import Machine

SYNTHESIS = "synthesis"
"""In place of a clock or a latency: take it from the design's critical path."""
OSU_CELLS = "osu018"
SCRIPTS = ("balanced", "direct")

IMPLEMENTATION = Key(
    "design.implementation",
    "choice",
    None,
    "What runs of a design that has a model and Verilog; both compares them; if unset, as the "
    "design's file says",
    choices=("model", "verilog", "both"),
)
WAIT_LIMIT = Key(
    "design.wait_limit",
    "integer",
    None,
    "Cycles for which a Verilog device may hold one access, 10 million if unset; or that a clocked "
    "instruction may take, up to 100,000",
    1,
    1 << 40,
)
MOST_HANDSHAKE_CYCLES = 100_000
"""Of a clocked instruction. A core's model books its unit for each of them."""
HANDSHAKE_LIMIT = "opgain_handshake_limit"
"""A parameter of each plug-in that has clocked instructions."""
LOOK_AHEAD = Key(
    "design.look_ahead",
    "integer",
    None,
    "Cycles for which a Verilog device may work by itself before it interrupts or starts DMA; "
    "a million if unset",
    1,
    1 << 36,
)
SYNTHESISED_GATES = Key(
    "synthesis.gates",
    "flag",
    None,
    "Whether `gates` comes from synthesis; if unset, it does, except for a shipped design at a "
    "point that has no recorded result",
)
LIBERTY = Key(
    "synthesis.liberty",
    "file",
    None,
    f"The cell library, as one Liberty file or a list of them; {OSU_CELLS} if unset",
    choices=(OSU_CELLS,),
    several=True,
)
SCRIPT = Key(
    "synthesis.script",
    "choice",
    None,
    f"Whether synthesis may reshape the logic, or maps it as written; {SCRIPTS[0]} if unset",
    choices=SCRIPTS,
)
FPGA = Key(
    "synthesis.fpga",
    "choice",
    None,
    "The FPGA family whose LUTs are a sweep's cost and budget; if unset, those are gates",
    choices=("ecp5", "ice40", "xc7", "xc2vp"),
)
IN_CORE = Key(
    "synthesis.in_core",
    "flag",
    None,
    "Whether instructions are priced inside Ibex, whose clock is then the default of core.mhz; "
    "false if unset",
)

DESIGN_KEYS = (
    IMPLEMENTATION,
    WAIT_LIMIT,
    LOOK_AHEAD,
    SYNTHESISED_GATES,
    LIBERTY,
    SCRIPT,
    FPGA,
    IN_CORE,
)
_NAMES = frozenset(key.name for key in (*DESIGN_KEYS, *ENERGY_KEYS))


def for_simulator(machine: Machine) -> Machine:
    if _NAMES.isdisjoint(machine):
        return machine
    return {name: value for name, value in machine.items() if name not in _NAMES}


def asks_for_synthesis(machine: Machine) -> bool:
    """Whether the tools are to run even for a shipped design that has no recorded result."""
    if SYNTHESISED_GATES.name in machine:
        return bool(machine[SYNTHESISED_GATES.name])
    return LIBERTY.name in machine or SCRIPT.name in machine or bool(keys_from_synthesis(machine))


def keys_from_synthesis(machine: Machine) -> list[str]:
    """The clocks and latencies that are yet to be found."""
    if SYNTHESIS not in machine.values():  # as on nearly every machine of a large sweep
        return []
    return [
        name
        for name, value in machine.items()
        if value == SYNTHESIS and (name == CLOCK or name.startswith("units."))
    ]
