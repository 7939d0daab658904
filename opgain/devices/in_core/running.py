"""Which core a job needs on the back end `rtl`."""

from threading import Lock

from opgain.backends.rtl.verilog import library_of
from opgain.devices.in_core import instructions
from opgain.devices.in_core.core import core_module
from opgain.devices.in_core.instructions import Added, AddedCycles
from opgain.devices.members import Members
from opgain.model.design_keys import IMPLEMENTATION, IN_CORE
from opgain.model.job import Machine
from opgain.model.machine import has_bitmanip, isa_of


class CoreBuilder:
    """Builds each distinct core of a sweep once."""

    def __init__(self, members: Members) -> None:
        self._members = members
        self._libraries: dict[object, bytes] = {}
        self._building = Lock()

    def library(self, elf: bytes, machine: Machine, added_cycles: AddedCycles) -> bytes:
        """Of Ibex with the extensions in the program's code. Empty for the unmodified core."""
        added = self._added(elf, machine, added_cycles)
        if not added or _ibex_has(added, machine):
            return b""
        bitmanip = has_bitmanip(machine)
        key = bitmanip, *(one.identity for one in added)
        with self._building:
            if key not in self._libraries:
                self._libraries[key] = library_of(core_module(added, bitmanip))
        return self._libraries[key]

    def _added(self, elf: bytes, machine: Machine, added_cycles: AddedCycles) -> list[Added]:
        """One that cannot be built in is left out, and refused if it comes."""
        from opgain.targets.elf import full_size_words  # slow to import

        plugins, words = self._members.plugins, full_size_words(elf, isa_of(machine))
        counters = {}
        for extension in plugins.encoded(isa_of(machine)):
            for one in extension.added_to(has_bitmanip(machine)):
                own = (word for word in words if word & one.bits.mask == one.bits.match)
                rows = instructions.core_rows_within(one, machine)
                if any(all(word & row.mask != row.match for row in rows) for word in own):
                    counters[f"executed.{one.mnemonic}"] = 1
        held = instructions.instructions_of(self._members.used(None, counters), plugins, machine)
        possible = (pair for pair in held if instructions.obstacle(*pair) is None)
        return instructions.timed(possible, machine, added_cycles)


def _ibex_has(added: list[Added], machine: Machine) -> bool:
    """Whether Ibex's own will do. Who asks for the design's Verilog, or prices it, gets that."""
    if machine.get(IN_CORE.name) or machine.get(IMPLEMENTATION.name, "model") != "model":
        return False
    return all(one.extension.in_ibex and one.latency == 1 for one in added)
