"""Whether a run's lines could have fitted on its memory bus."""

from collections.abc import Mapping

from opgain.model.job import Machine, Outcome


def overruns_bus(machine: Machine, outcome: Outcome) -> bool:
    if machine.get("memory.bandwidth") == "bus":
        return False
    # A store's line, and the one that it displaces, may travel after the region's end.
    grace = 2 * _beats(machine, "dcache")
    return any(
        bus_cycles(machine, region.counters) > region.cycles + grace
        for region in outcome.regions.values()
    )


def bus_cycles(machine: Machine, counters: Mapping[str, int]) -> int:
    """The beats of all fills from memory and write-backs to it."""
    caches = ("l2",) if machine.get("l2.size") else ("icache", "dcache")
    return sum(
        counters.get(f"{cache}.{transfers}", 0) * _beats(machine, cache)
        for cache in caches
        for transfers in ("misses", "writebacks")
    )


def _beats(machine: Machine, cache: str) -> int:
    line = int(machine["icache.line" if cache == "icache" else "dcache.line"])
    return -(-line // int(machine["memory.bus_bytes"]))
