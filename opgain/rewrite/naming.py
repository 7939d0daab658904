"""The instructions that a value of `accel` names."""

from collections.abc import Sequence

from opgain.base.errors import ImpossibleError
from opgain.base.wording import find_name, suggest
from opgain.model.job import Machine
from opgain.model.machine import has_bitmanip, isa_of
from opgain.plugins import PluginSet, shipped_extensions
from opgain.plugins.model import Instruction


def named_instructions(
    accel: Sequence[str], plugins: PluginSet, machine: Machine
) -> list[Instruction]:
    """Each part is an extension, one of its `[suite]` tables, or one instruction."""
    by_name: dict[str, Sequence[Instruction]] = {}
    for extension in plugins.encoded(isa_of(machine)):
        added = extension.added_to(has_bitmanip(machine))
        by_name |= {one.mnemonic: [one] for one in added}
        by_name[extension.name] = added
        # Of several tables, a later one is the larger design.
        designs = [entry.name for entry in extension.suite]
        for at, name in enumerate(designs):
            by_name[name] = [one for one in added if one.mnemonic not in designs[at + 1 :]]
    found: dict[str, Instruction] = {}
    for part in accel:
        known = find_name(part, by_name)
        if known is None:
            raise ImpossibleError(f"rewrite puts in instructions, but {_lack(part, plugins)}")
        found |= {one.mnemonic: one for one in by_name[known]}
    return list(found.values())


def _lack(name: str, plugins: PluginSet) -> str:
    if any(name in (one.name, *(e.name for e in one.suite)) for one in plugins.devices):
        return f"{name} is a device; take it out of accel, or set rewrite=false."
    if name in (one.name for one in plugins.extensions):
        return f"{name} is for another instruction set; set core.isa, or choose another accel."
    if name in shipped_extensions():
        return f"{name} is not loaded; add --extension {name}."
    hint = suggest(name, [one.name for one in plugins.extensions])
    return f"no loaded extension is named {name}.{hint}"
