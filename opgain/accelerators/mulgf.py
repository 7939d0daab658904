"""MULGF and MACGF: one unit of carry-less multiplication in the core."""

from opgain.accelerators.accelerator import Accelerator
from opgain.accelerators.cells import Bill, Cells, combined, multiplexer, times
from opgain.accelerators.karatsuba import gate_counts
from opgain.model.job import Machine
from opgain.model.workload import Params

_WORD = 32
_PRODUCT = 2 * _WORD - 1
_OPCODE_BITS = 12


class PolyMul(Accelerator):
    def bill(self, params: Params, machine: Machine) -> Bill:
        return _poly_mul_bill(machine, accumulates=self.name == "macgf")


def _poly_mul_bill(machine: Machine, accumulates: bool) -> Bill:
    """Each unit is a 32-bit CKM. The core's register ports and bypasses are UMULL's and UMLAL's."""
    count, latency, interval = (
        int(machine[f"units.poly_mul.{key}"]) for key in ("count", "latency", "interval")
    )
    in_flight = -(-latency // interval)
    addend = 2 * _WORD if accumulates else 0
    one_unit: dict[str, Cells] = {
        "units": combined(gate_counts(_WORD), {"xor2": _PRODUCT if accumulates else 0}),
        # The operands are latched, and every further product in flight is held once.
        "registers": {"flip_flop": 2 * _WORD + addend + (in_flight - 1) * max(_PRODUCT, addend)},
        "interface": combined(multiplexer(2, 2 * _WORD), {"and2": _OPCODE_BITS}),
    }
    return {part: times(count, cells) for part, cells in one_unit.items()}


MODEL = PolyMul
