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
    )
    system.cpu.icache_port = system.icache.cpu_side
    system.cpu.dcache_port = system.bus.cpu_side
    system.bus.mem_side = system.dcache.cpu_side

    system.guest = objects.OpgainGuest(
        cpu=system.cpu,
        process=process,
        bus=system.bus,
        unit_counts=[machine[f"units.{unit}.count"] for unit in units],
        statistics=_statistics(machine),
        **served,
    )
    return system


def _statistics(machine: Machine) -> Sequence[str]:
    return [
        f"branch.mispredictions=system.cpu.branchPred.{misprediction_statistic(machine)}",
        *cache_statistics(machine),
    ]
