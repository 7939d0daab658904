"""What the devices that run a static schedule have in common: programs, microcode and cells."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from opgain.base.errors import InputError
from opgain.base.wording import listed
from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.microcoded import Microcoded
from opgain.hardware.block import Block
from opgain.hardware.cells import (
    Bill,
    Cells,
    address_bits,
    bus_interface,
    combined,
    comparator,
    counter,
    memory,
    register,
    times,
)
from opgain.model.job import Machine
from opgain.schedule.controller import Strategy
from opgain.schedule.datapath import Datapath
from opgain.schedule.formula import Formula
from opgain.schedule.microcode import Microcode
from opgain.schedule.placement import as_policy
from opgain.schedule.programs import read_programs

if TYPE_CHECKING:
    from opgain.accelerators.feed import Feed


@dataclass(frozen=True)
class ScheduledFirmware:
    datapath: Datapath
    microcode: Microcode
    parameters: Mapping[str, str]

    def driver_input(self) -> bytes:
        """None: the microcode is in the device's ROM."""
        return b""


class Scheduled(Microcoded[ScheduledFirmware]):
    usual_degree: ClassVar[int]
    """That of its paper's field."""
    stations: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """By block, the model's name for it and the letters of its operands' ports."""

    def datapath(self, degree: int, machine: Machine) -> Datapath:
        """Its units and ports, for `opgain schedule`."""
        raise NotImplementedError

    def feed(self, block: Block) -> "Feed | None":
        from opgain.accelerators.feed import Feed, Step  # only energy needs them

        if block.name not in self.stations:
            return None
        station, ports = self.stations[block.name]
        has_start = "start" in block.module.snapshot.modules[block.module.name].ports
        operands = {port: place for place, port in enumerate(ports)}
        return Feed(station, (Step(("start",) * has_start, operands),))

    def uses(self, counters: Mapping[str, int], fed: Collection[str]) -> Mapping[str, float]:
        operations = sum(count for name, count in counters.items() if name.startswith("started."))
        cycles = [
            count
            for name, count in counters.items()
            if name.startswith("unit.") and name[5:].rstrip("0123456789") not in fed
        ]
        return {
            # The multipliers, which work longest, are most of the units' gates.
            "units": sum(cycles) / len(cycles) if fed else max(cycles),
            "registers": operations + counters["bytes_in"] / 4,
            "microcode": operations,
            "memory": counters.get("unit.converter1", 0),
        }


def device_strategy(keys: DeviceKeys) -> Strategy:
    policy = as_policy(keys.get("policy"))
    return Strategy(policy, keys.flag("overlap"), keys.integer("control_cycles"))


def replacements(keys: DeviceKeys, *names: str) -> Mapping[str, Formula]:
    """The user's programs, which must have these names."""
    path = keys.path("formulas")
    programs = {} if path is None else read_programs(path)
    for name in programs:
        if name not in names:
            lines = listed([f"`program {name}`" for name in names])
            raise InputError(
                f"{path}: {keys.device} runs no program {name}; begin it with {lines}."
            )
    return programs


def scheduled_bill(
    firmware: ScheduledFirmware, units: Cells, ports: Cells, scalar_bits: int
) -> Bill:
    m, microcode = firmware.datapath.degree, firmware.microcode
    words, width, cycles = microcode.rom_shape(firmware.datapath)
    stations = len(firmware.datapath.latencies)
    # Two routines may be running, and each unit remembers where its result goes.
    sequencer = combined(counter(words), counter(cycles), comparator(address_bits(cycles)))
    return {
        "units": units,
        "registers": combined(
            times(microcode.register_count, register(m)), register(scalar_bits), ports
        ),
        "microcode": memory(words, width, "rom_bit"),
        "control": combined(
            times(2, sequencer),
            counter(scalar_bits),
            times(stations, register(address_bits(microcode.register_count))),
            {"and2": (m - 1) * len(microcode.outputs)},  # the tests for zero
        ),
        "interface": bus_interface(len(microcode.outputs) * m),
    }
