"""Joins rows that differ only in the keys of an extension or device that they left idle.

Nothing says beforehand what a user's program will use, so this is decided from the results, and
only rows whose results are the same are joined.
"""

from collections.abc import Collection, Hashable, Iterator, MutableMapping, Sequence

from opgain.plugins import PluginSet
from opgain.plugins.model import Extension
from opgain.runner.measure import ResultSlot
from opgain.runner.output.rows import Row
from opgain.runner.packing import blanked


def collapse(
    rows: list[Row],
    slots: MutableMapping[Hashable, ResultSlot],
    plugins: PluginSet,
    machine_keys: Sequence[str],
) -> list[Row]:
    """The rows that remain, numbered afresh. `slots` then leads each point to its row."""
    heirs: dict[ResultSlot, ResultSlot] = {}
    for plugin, names, least in _key_groups(plugins):
        places = {1 + machine_keys.index(name) for name in names}
        for group in _alike(rows, plugin, places):
            first, *others = group
            result = _result(first) if others else None
            if len(group) < least or any(_result(row) != result for row in others):
                continue
            first.hardware = blanked(first.hardware, places)
            for row in others:
                heirs[row.slot] = first.slot
                first.slot.baselines += row.slot.baselines
            first.slot.baselines = list(dict.fromkeys(first.slot.baselines))
        rows = [row for row in rows if row.slot not in heirs]
    for identity, slot in slots.items() if heirs else ():
        while slot in heirs:
            slot = heirs[slot]
        slots[identity] = slot
    for number, row in enumerate(rows, 1):
        row.slot.number = number
    return rows


def _key_groups(plugins: PluginSet) -> Iterator[tuple[str, list[str], int]]:
    """A plug-in, keys of it that stand or fall together, and how many equal rows show them idle.

    A constant is also a macro, which software may use; only a second value can tell.
    """
    for plugin in plugins.added:
        constants = [key.name for key in plugin.keys] if isinstance(plugin, Extension) else []
        if hardware := [key.name for key in plugin.brought_keys if key.name not in constants]:
            yield plugin.name, hardware, 1
        for name in constants:
            yield plugin.name, [name], 2


def _alike(rows: list[Row], plugin: str, places: Collection[int]) -> Collection[list[Row]]:
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        if plugin in row.idle:
            rest = (row.workload, *row.params.values(), blanked(row.hardware, places))
            groups.setdefault(rest, []).append(row)
    return groups.values()


def _result(row: Row) -> Hashable:
    """Which counters an idle device has may depend on its keys."""
    regions = tuple(
        (
            (region.number, region.entries, region.cycles, region.instructions),
            tuple(item for item in region.counters.items() if item[1]),
        )
        for region in row.regions
    )
    return row.program, row.output_hash, row.total_instructions, regions, row.energy
