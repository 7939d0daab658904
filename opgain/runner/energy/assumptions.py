"""Refuses a machine whose energy cannot be given, and states what is assumed of any other."""

from opgain.backends import Backend
from opgain.base.errors import ImpossibleError
from opgain.base.keys import Value
from opgain.devices.energy.memory import word_picojoules
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.design_keys import FPGA, LIBERTY, OSU_CELLS
from opgain.model.energy_keys import MEASURE, READ_PICOJOULES, WORD_PICOJOULES, WRITE_PICOJOULES
from opgain.model.job import Machine


def with_assumptions(machine: Machine, backend: Backend) -> dict[str, Value]:
    if not backend.gives_energy:
        raise ImpossibleError(
            f"The back end {backend.name} does not record what switches, so it cannot honour "
            f"{MEASURE.name}; use --backend builtin."
        )
    if FPGA.name in machine:
        raise ImpossibleError(
            f"{MEASURE.name} gives the energy of standard cells, so it cannot go with "
            f"{FPGA.name}; drop one."
        )
    unset = [key.name for key in (READ_PICOJOULES, WRITE_PICOJOULES) if key.name not in machine]
    is_scaled = unset and machine.get(LIBERTY.name, OSU_CELLS) != OSU_CELLS
    price = word_picojoules(Synthesiser.of(machine)) if is_scaled else WORD_PICOJOULES
    return {**machine, **dict.fromkeys(unset, price)}
