"""Synthesises proposed instructions, as any extension of a user's is."""

from collections.abc import Sequence
from pathlib import Path

from opgain.accelerators.blocks import extension_blocks
from opgain.hardware.synthesiser import Synthesiser, synthesise_all
from opgain.model.job import Machine
from opgain.plugins.extension_file import EXTENSION_FILE, read_extension
from opgain.propose.estimate import Hardware


def synthesised(folders: Sequence[Path], machine: Machine, jobs: int) -> list[dict[str, Hardware]]:
    """For each folder, its units by name."""
    synthesiser = Synthesiser.of(machine)
    designs = [extension_blocks(read_extension(one / EXTENSION_FILE), machine) for one in folders]
    synthesise_all(((synthesiser, block) for one in designs for block in one), jobs, False)
    nand2 = synthesiser.cells.areas["nand2"]
    found = []
    for blocks in designs:
        netlists = {str(block.unit): synthesiser.result(block).netlist for block in blocks}
        found.append({k: Hardware(v.area / nand2, v.nanoseconds) for k, v in netlists.items()})
    return found
