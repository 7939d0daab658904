"""Finds a baseline for the rows whose own is not in the sweep.

Software does not use the bus, so its one run serves a device at every bus latency. And speed-ups
are ratios of times, so a baseline at one clock serves a design at another.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cache
from typing import cast

from opgain_analysis.unused_keys import CLOCKS, counters_of_use, was_unused

from opgain.model.energy_keys import MEASURE
from opgain.runner.measure import ResultSlot
from opgain.runner.output.rows import Row
from opgain.runner.packing import Packed, blanked, unpacked

_Identity = tuple[Hashable, Packed]
"""A point's software, and its machine's name and keys."""


def lend_baselines(
    rows: Sequence[Row],
    slots: Mapping[Hashable, ResultSlot],
    machine_keys: Sequence[str],
    stated: Collection[str],
) -> None:
    """`stated` are the columns that `baseline` names, in which no other value will do."""
    lacking = [row.slot for row in rows if not any(one in slots for one in row.slot.baselines)]
    if not lacking:
        return
    free = {
        place: name
        for place, name in enumerate(machine_keys, 1)
        if name not in stated and (name in CLOCKS or counters_of_use(name))
    }

    def rest(identity: Hashable) -> Hashable:
        software, machine = cast(_Identity, identity)
        return software, blanked(machine, free)

    wanted = {rest(one) for slot in lacking for one in slot.baselines}
    alike = defaultdict(list)
    for identity in slots:
        if (common := rest(identity)) in wanted:
            alike[common].append(identity)

    def differences(one: Hashable, other: Hashable) -> list[str]:
        """The keys that matter to `other`."""
        ours, theirs = (unpacked(cast(_Identity, each)[1]) for each in (one, other))
        differing = (name for place, name in free.items() if ours[place] != theirs[place])
        return [name for name in differing if _may_use(rows[slots[other].number - 1], name)]

    @cache
    def nearest(missing: Hashable) -> list[Hashable]:
        found = {other: differences(missing, other) for other in alike[rest(missing)]}
        clocks = {other: len(names) for other, names in found.items() if set(names) <= set(CLOCKS)}
        fewest = min(clocks.values(), default=0)
        return [other for other, count in clocks.items() if count == fewest]

    for slot in lacking:
        slot.baselines += [other for missing in slot.baselines for other in nearest(missing)]


def _may_use(row: Row, key: str) -> bool:
    if not row.regions:
        return True
    facts = {"design_kind": row.design and row.design.kind, MEASURE.name: row.energy is not None}
    return not was_unused(key, {**row.regions[0].counters, **facts})
