"""Whether instructions find patterns beside those that are loaded."""

from collections.abc import Sequence
from dataclasses import replace

from opgain.base.errors import InputError
from opgain.plugins import PluginSet
from opgain.plugins.encoding import place
from opgain.plugins.extension_file import read_instructions
from opgain.plugins.operand_lists import read_state
from opgain.propose.folder import NAME, Named, instruction_table
from opgain.targets import DEFAULT_TARGET


def fits(instructions: Sequence[Named], plugins: PluginSet, family: str) -> bool:
    tables = [instruction_table(one) for one in instructions]
    units = tuple(one.mnemonic for one in instructions)
    read = read_instructions(tables, read_state([]), units, None)
    proposed = replace(plugins.extensions[0], name=NAME, instructions=read, only=None)
    try:
        place([*plugins.extensions, proposed], family)
    except InputError:
        return False
    return True


def only_for(instructions: Sequence[Named], plugins: PluginSet, family: str) -> str | None:
    """The extension's `only`. Without it, an extension loads only if it fits the default target."""
    return (
        None if not instructions or fits(instructions, plugins, DEFAULT_TARGET.family) else family
    )
