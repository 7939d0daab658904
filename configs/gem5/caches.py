"""A machine's caches and memory, with the delays of the built-in simulator's timing model."""

from limits import Machine
from m5 import objects

_PLENTY = 1024  # of misses at a time: more than a core can have in flight


def clock(picoseconds: int) -> objects.SrcClockDomain:
    return objects.SrcClockDomain(clock=f"{picoseconds}ps", voltage_domain=objects.VoltageDomain())


def add_memory(system: objects.System, machine: Machine, period: int) -> None:
    system.icache = _cache(machine, "icache", latency=1)
    system.icache.is_read_only = True
    system.icache.response_latency = 1
    # A cache sends its answers a tick apart, so on the core's clock the second of a cycle would
    # miss the edge and take a cycle longer. This one counts half cycles, and answers one early.
    system.dcache = _cache(machine, "dcache", latency=2 * (machine["units.mem.latency"] - 1) - 1)
    system.dcache.clk_domain = clock(period // 2)
    if machine.get("dcache.mshrs", "unlimited") != "unlimited":
        system.dcache.mshrs = machine["dcache.mshrs"]

    # A fetch that misses is late by the whole fill, and a load by a cycle less. The next level
    # answers a little early to leave room for the crossbars, and the first level's next clock edge
    # makes the delay exact.
    head_start = period + period // 4
    upper_ports = [system.icache.mem_side, system.dcache.mem_side]
    if machine.get("l2.size"):
        system.l2 = _cache(machine, "l2", latency=machine["l2.latency"] * period - head_start)
        system.l2.clk_domain = clock(1)
        system.l2_crossbar = _crossbar(machine, reaches_memory=False)
        for port in upper_ports:
            system.l2_crossbar.cpu_side_ports = port
        system.l2_crossbar.mem_side_ports = system.l2.cpu_side
        upper_ports, head_start = [system.l2.mem_side], 0

    beats = -(-machine["dcache.line"] // machine["memory.bus_bytes"])
    system.memory = objects.SimpleMemory(
        range=system.mem_ranges[0],
        latency=f"{(machine['memory.latency'] + beats - 1) * period - head_start}ps",
        bandwidth=_bandwidth(machine, beats * period),
    )
    system.crossbar = _crossbar(machine, reaches_memory=True)
    for port in (*upper_ports, system.system_port):
        system.crossbar.cpu_side_ports = port
    system.memory.port = system.crossbar.mem_side_ports


def cache_statistics(machine: Machine) -> list[str]:
    levels = ("dcache", "l2") if machine.get("l2.size") else ("dcache",)
    names = {
        "accesses": "overallAccesses",
        "misses": "overallMshrMisses",
        "writebacks": "writebacks",
    }
    return [
        "icache.misses=system.icache.overallMshrMisses",
        *(
            f"{level}.{ours}=system.{level}.{its}"
            for level in levels
            for ours, its in names.items()
        ),
    ]


def _bandwidth(machine: Machine, picoseconds_a_line: int) -> str:
    if machine.get("memory.bandwidth") != "bus":
        return "1000GB/s"
    return f"{machine['dcache.line'] * 10**12 / picoseconds_a_line:.0f}B/s"


def _crossbar(machine: Machine, reaches_memory: bool) -> objects.CoherentXBar:
    """The machine has none, so this one takes a few picoseconds."""
    return objects.CoherentXBar(
        clk_domain=clock(1),
        width=machine["dcache.line"],
        frontend_latency=0,
        forward_latency=0,
        response_latency=0,
        snoop_response_latency=0,
        # Without a filter, each miss would wait for a look-up in the other cache.
        snoop_filter=objects.SnoopFilter(lookup_latency=0, max_capacity="128MiB"),
        point_of_coherency=reaches_memory,
        point_of_unification=reaches_memory,
    )


def _cache(machine: Machine, name: str, latency: int) -> objects.Cache:
    return objects.Cache(
        size=f"{machine[f'{name}.size']}B",
        assoc=machine[f"{name}.ways"],
        tag_latency=latency,
        data_latency=latency,
        response_latency=0,
        mshrs=_PLENTY,
        tgts_per_mshr=_PLENTY,
        write_buffers=_PLENTY,
    )
