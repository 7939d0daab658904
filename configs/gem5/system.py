"""A machine as a gem5 system in syscall-emulation mode.

core -+- instruction cache ---------+- crossbar - memory
      +- device bus - data cache ---+
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cores import make_core, misprediction_statistic
from limits import Machine, op_classes
from m5 import objects
from m5.params import AddrRange

_MEMORY_SIZE = 1 << 32  # physical addresses are the program's own; untouched pages cost nothing
_MOST_MISSES = 64


def make_system(
    machine: Machine, process: objects.Process, plugins: Mapping[Path, Mapping[str, str]]
) -> objects.System:
    """`plugins` maps each shared object to the parameters of its device."""
    period = 4 * round(250_000 / machine["core.mhz"])  # in picoseconds, with whole quarters
    system = objects.System(
        clk_domain=_clock(period),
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
    _add_memory(system, machine, period)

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


def _clock(picoseconds: int) -> objects.SrcClockDomain:
    return objects.SrcClockDomain(clock=f"{picoseconds}ps", voltage_domain=objects.VoltageDomain())


def _add_memory(system: objects.System, machine: Machine, period: int) -> None:
    system.icache = _cache(machine, "icache", latency=1)
    system.icache.is_read_only = True
    system.icache.response_latency = 1
    # A cache sends its answers a tick apart, so on the core's clock the second of a cycle would
    # miss the edge and take a cycle longer. This one counts half cycles, and answers one early.
    system.dcache = _cache(machine, "dcache", latency=2 * (machine["units.mem.latency"] - 1) - 1)
    system.dcache.clk_domain = _clock(period // 2)

    # The machine has no crossbar, so this one takes a few picoseconds. The memory answers a little
    # early to leave room for them, and the cache's next clock edge makes the delay exact.
    system.crossbar = objects.CoherentXBar(
        clk_domain=_clock(1),
        width=machine["dcache.line"],
        frontend_latency=0,
        forward_latency=0,
        response_latency=0,
        snoop_response_latency=0,
        # Without a filter, each miss would wait for a look-up in the other cache.
        snoop_filter=objects.SnoopFilter(lookup_latency=0, max_capacity="64MiB"),
        point_of_coherency=True,
        point_of_unification=True,
    )
    beats = -(-machine["dcache.line"] // machine["memory.bus_bytes"])
    fill_cycles = machine["memory.latency"] + beats - 1
    # A fetch that misses is late by the whole fill, and a load by a cycle less.
    system.memory = objects.SimpleMemory(
        range=system.mem_ranges[0],
        latency=f"{(fill_cycles - 1) * period - period // 4}ps",
        bandwidth="1000GB/s",
    )
    for port in ("icache", "dcache"):
        getattr(system, port).mem_side = system.crossbar.cpu_side_ports
    system.system_port = system.crossbar.cpu_side_ports
    system.memory.port = system.crossbar.mem_side_ports


def _cache(machine: Machine, name: str, latency: int) -> objects.Cache:
    return objects.Cache(
        size=f"{machine[f'{name}.size']}B",
        assoc=machine[f"{name}.ways"],
        tag_latency=latency,
        data_latency=latency,
        response_latency=0,
        mshrs=_MOST_MISSES,
        tgts_per_mshr=_MOST_MISSES,
        write_buffers=_MOST_MISSES,
    )


def _statistics(machine: Machine) -> Sequence[str]:
    return [
        f"branch.mispredictions=system.cpu.branchPred.{misprediction_statistic(machine)}",
        "icache.misses=system.icache.demandMshrMisses",
        "dcache.accesses=system.dcache.demandAccesses",
        "dcache.misses=system.dcache.demandMshrMisses",
    ]
