"""What recorded energies rest on, so that a test can tell when they are out of date."""

from contextlib import suppress

from opgain.backends import get_backend
from opgain.base.errors import ImpossibleError
from opgain.devices.energy.rates import LOGIC, STORAGE
from opgain.devices.in_core.energy.design import core_design, why_unmeasured
from opgain.experiment import Experiment
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.energy_keys import CORE_PICOJOULES, WORD_PICOJOULES
from opgain.runner.plan import Planner
from opgain.toolchain.cache import digest

METHOD = 1
"""Raise it with any change to how energy is measured or estimated."""


def energy_inputs(experiment: Experiment) -> dict[str, str]:
    """Hashes of the method, the cores, and the Verilog and bill of each design. It runs no tool."""
    planner = Planner(experiment, get_backend("builtin"))
    found: dict[str, set[str]] = {}
    for choice in planner.choices():
        with suppress(ImpossibleError):
            point = planner.point(choice)
            params, machine = point.software.params, point.paced.machine
            members, plugins = point.paced.usage.members, experiment.plugins
            if CORE_PICOJOULES.name not in machine and not why_unmeasured(machine):
                core = core_design(members, plugins, machine, point.paced.added_cycles)
                found.setdefault("cores", set()).add(Synthesiser.of(machine).key(core.block))
            for member in members:
                parts: list[object] = [member.plugin.declared_gates(machine)]
                if circuit := planner.pacer.circuits.of(member, params, machine):
                    blocks = circuit.structure.blocks
                    parts += [(circuit.synthesiser.key(block), block.copies) for block in blocks]
                    parts.append(circuit.structure.estimated)
                found.setdefault(member.name, set()).add(digest(*parts))
    references = map(Synthesiser.of({}).key, (LOGIC, STORAGE))
    designs = {name: digest(*sorted(hashes)) for name, hashes in sorted(found.items())}
    return {"method": digest(METHOD, WORD_PICOJOULES, *references), **designs}
