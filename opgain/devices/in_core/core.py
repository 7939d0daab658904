"""The whole core's Verilog. It is simulated, synthesised and written out from this one text."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opgain.devices import ibex
from opgain.devices.in_core import decoder
from opgain.devices.in_core.instructions import Added, Decoded
from opgain.devices.in_core.units import units_module
from opgain.hardware.snapshot import source_text, verilog_cache
from opgain.hardware.verilog import Module

PATCH = Path(__file__).with_name("ibex_id_stage.patch")
_SEQUENCER = Path(__file__).with_name("opgain_sequencer.sv")
_HUNK = re.compile(r"^@@ -(\d+),0 \S+ @@\n((?:\+.*\n)+)", re.M)
_DECLARED = re.compile(r"\b(?:module|package|interface)\s+(?:automatic\s+|static\s+)?(\w+)")


def core_module(added: Sequence[Added], bitmanip: bool, cuts_slow_units: bool = False) -> Module:
    """The smallest Ibex with this `core.bitmanip`, and the instructions. Its top is `opgain_ibex`.

    `cuts_slow_units` is for timing alone: it leaves out the paths that have several cycles.
    """
    plain = plain_module(bitmanip)
    return with_files(plain, core_files(plain, added, {}, cuts_slow_units))


def core_files(
    plain: Module,
    added: Sequence[Added],
    others: Mapping[str, Sequence[Decoded]],
    cuts_slow_units: bool = False,
) -> dict[str, str]:
    """By name. `others` has the instructions of each module of units that the caller supplies."""
    (stage,) = (path for path in plain.sources if path.stem == PATCH.stem)
    files = {stage.name: patched(source_text(stage)), _SEQUENCER.name: source_text(_SEQUENCER)}
    taken, groups = set(plain.snapshot.modules) | {"ibex_pkg", "prim_cipher_pkg"}, {}
    for name in dict.fromkeys(one.extension.name for one in added):
        group = [one for one in added if one.extension.name == name]
        units = units_module(group, cuts_slow_units)
        text = _renamed(units.elaboration.synthesised.code, taken, name)
        taken |= set(_DECLARED.findall(text))
        files[f"{units.name}.sv"] = f"// The extension {name}, as synthesis reads it.\n{text}\n"
        groups[units.name] = group
    files[f"{decoder.NAME}.sv"] = decoder.decoder_text({**groups, **others})
    return files


def with_files(plain: Module, files: Mapping[str, str]) -> Module:
    """Each takes the place of the source of its name, if there is one."""
    folder = verilog_cache().generated(files)
    *parts, top = plain.sources
    kept = (path for path in parts if path.name not in files)
    written = (folder / name for name in files if name != top.name)
    last = folder / top.name if top.name in files else top
    return replace(plain, sources=(*kept, *written, last))


def plain_module(bitmanip: bool) -> Module:
    return ibex.core_block(ibex.BASELINE if bitmanip else ibex.PLAIN).module


def patched(text: str) -> str:
    """The patch has no context, so it fits only the one version of Ibex that opgain accepts."""
    lines = text.splitlines(keepends=True)
    for after, hunk in reversed(_HUNK.findall(source_text(PATCH))):
        lines.insert(int(after), re.sub(r"(?m)^\+", "", hunk))
    return "".join(lines)


def _renamed(text: str, taken: Collection[str], extension: str) -> str:
    """Two extensions may each have a module of one name, and so may Ibex."""
    for name in _DECLARED.findall(text):
        if name in taken:
            text = re.sub(rf"(?<![\w$']){name}(?![\w$])", f"{extension}__{name}", text)
    return text
