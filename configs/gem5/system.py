"""A machine as a gem5 system in syscall-emulation mode.

core -+- instruction cache ---------+- (second level) - memory
      +- device bus - data cache ---+
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from caches import add_memory, cache_statistics, clock
from cores import make_core, misprediction_statistic
from limits import Machine, op_classes
from m5 import objects
from m5.params import AddrRange

_MEMORY_SIZE = 1 << 32  # physical addresses are the program's own; untouched pages cost nothing


def make_system(
    machine: Machine, process: objects.Process, plugins: Mapping[Path, Mapping[str, str]]
) -> objects.System:
    """`plugins` maps each shared object to the parameters of its device."""
    period = 4 * round(250_000 / machine["core.mhz"])  # in picoseconds, with whole quarters
    system = objects.System(
        clk_domain=clock(period),
        mem_mode="timing",
        mem_ranges=[AddrRange(_MEMORY_SIZE)],
        mmap_using_noreserve=True,
        cache_line_size=machine["dcache.line"],
        workload=objects.SEWorkload.init_compatible(process.executable),
    )
    system.cpu = make_core(machine)
    system.cpu.workload = process
    system.cpu.createThreads()
    system.cpu.createInterruptController()
    add_memory(system, machine, period)

    units = op_classes(machine)
    served = {"units": list(units), "op_classes": list(units.values())}
    system.bus = objects.OpgainBus(
        plugins=[
            objects.OpgainPlugin(
                library=str(library),
                parameters=[f"{name}={value}" for name, value in parameters.items()],
                **served,
            )
            for library, parameters in plugins.items()
        ],
        latency=machine["bus.latency"],
        beat_bytes=machine["bus.bytes"],
        core_mhz=machine["core.mhz"],
        bus_mhz=machine["bus.mhz"],
        device_mhz=machine["coprocessor.mhz"],
        burst=machine.get("bus.burst", False),
        posted_writes=machine.get("bus.posted_writes", 0),
        interrupt_latency=machine.get("bus.interrupt_latency", 0),
    )
    _add_dma(system, machine)
    system.cpu.icache_port = system.icache.cpu_side
    system.cpu.dcache_port = system.bus.cpu_side
    system.bus.mem_side = system.dcache.cpu_side

    system.guest = objects.OpgainGuest(
        cpu=system.cpu,
        process=process,
        bus=system.bus,
        unit_counts=[machine[f"units.{unit}.count"] for unit in units],
        read_ports=_limit(machine, "core.read_ports"),
        write_ports=_limit(machine, "core.write_ports"),
        statistics=_statistics(machine),
        **served,
    )
    return system


def _limit(machine: Machine, key: str) -> int:
    """0 for none."""
    return value if isinstance(value := machine.get(key), int) else 0


def _add_dma(system: objects.System, machine: Machine) -> None:
    bus = system.bus
    bus.caches = [system.dcache, system.l2] if machine.get("l2.size") else [system.dcache]
    bus.memory_latency = machine["memory.latency"]
    bus.memory_beat_bytes = machine["memory.bus_bytes"]
    bus.snoop_cycles = machine.get("bus.snoop_latency", 0)
    bus.dma_snoops = system.crossbar.cpu_side_ports
    if machine.get("memory.bandwidth") == "bus":
        bus.dma_turns = system.crossbar.cpu_side_ports
    # MinorCPU lets a write to a device pass the stores that a blocked cache has not yet taken.
    bus.drains_stores = machine["core.order"] == "in-order" and bool(
        _limit(machine, "dcache.mshrs")
    )


def _statistics(machine: Machine) -> Sequence[str]:
    return [
        f"branch.mispredictions=system.cpu.branchPred.{misprediction_statistic(machine)}",
        *cache_statistics(machine),
    ]
