"""The machine keys that ask for energy, and say what is assumed. No core's model sees them."""

from opgain.base.keys import Key, Value

# CACTI gives 25.5 pJ for a word of a 16 KB SRAM at 90 nm and 1.2 V, and knows no older node.
# The default cells are twice as large, and switch 1.8 V. docs/cost.md has the sum.
WORD_PICOJOULES = 115.0
_MOST_PICOJOULES = 1e9

MEASURE = Key("energy.measure", "flag", None, "Whether to give a run's energy; false if unset")
CLOCK_GATING = Key(
    "energy.clock_gating",
    "flag",
    None,
    "Whether a flip-flop's clock stops while it holds its value; true if unset",
)
ISOLATE_OPERANDS = Key(
    "energy.isolate_operands",
    "flag",
    None,
    "Whether an added unit sees only the operands of its own instructions; true if unset",
)
CORE_PICOJOULES = Key(
    "energy.core_picojoules",
    "number",
    None,
    "The energy of a cycle of the core; if unset, only Ibex has a figure, which is measured",
    0,
    _MOST_PICOJOULES,
)
READ_PICOJOULES, WRITE_PICOJOULES = (
    Key(
        f"energy.{verb}_picojoules",
        "number",
        None,
        f"The energy to {verb} a word of memory; if unset, {WORD_PICOJOULES:g} in the OSU cells",
        0,
        _MOST_PICOJOULES,
    )
    for verb in ("read", "write")
)

PRICES = (CORE_PICOJOULES, READ_PICOJOULES, WRITE_PICOJOULES)
"""A change to one of these simulates nothing again."""
ENERGY_KEYS = (MEASURE, CLOCK_GATING, ISOLATE_OPERANDS, *PRICES)


def settle_energy_keys(values: dict[str, Value]) -> None:
    """A run that measures energy states its assumptions, and any other has none."""
    if values.get(MEASURE.name):
        for key in (CLOCK_GATING, ISOLATE_OPERANDS):
            values.setdefault(key.name, True)
    else:
        for key in ENERGY_KEYS[1:]:
            values.pop(key.name, None)
