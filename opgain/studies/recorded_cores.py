"""Records the cores that the studies use: `python -m opgain.studies.recorded_cores`."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from opgain.accelerators.registry import shipped_plugins
from opgain.backends.rtl.limits import MACHINE
from opgain.devices.in_core import recorded
from opgain.devices.in_core.cost import core_block, core_figures, trusted_block
from opgain.devices.in_core.instructions import instructions_of, timed
from opgain.devices.members import Members
from opgain.hardware.block import Block
from opgain.hardware.recorded import write
from opgain.hardware.snapshot import source_text, verilog_cache
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.machine import resolve_machine

DESIGNS = (("zbc", 1), ("mulgf", 1), ("mulgf", 2))
"""Each with its latency."""


def blocks() -> Iterator[tuple[str, Block]]:
    plain = core_block((), bitmanip=True).module
    *parts, top = plain.sources
    for hart in recorded.HARTS:
        text = source_text(top).replace(".hart_id_i('0)", f".hart_id_i(32'd{hart})")
        folder = verilog_cache().generated({top.name: text})
        module = replace(plain, sources=(*parts, folder / top.name))
        yield recorded.hart_name(hart), trusted_block(module)
    plugins = shipped_plugins()
    for design, latency in DESIGNS:
        machine = resolve_machine(MACHINE, {"units.poly_mul.latency": latency}, plugins.keys())
        members = Members(plugins).all_named(design)
        added = timed(instructions_of(members, plugins, machine), machine, {})
        for is_cut in (False, True) if latency > 1 else (False,):
            yield recorded.core_name(design, latency, is_cut), core_block(added, True, is_cut)
        bare = [replace(one, is_isolated=False) for one in added]
        yield recorded.core_name(design, latency) + recorded.NOT_ISOLATED, core_block(bare, True)


def main() -> None:
    """Synthesises only a core whose inputs have moved on."""
    synthesiser = Synthesiser.of({})
    write(recorded.FILE, {name: asdict(core_figures(one, synthesiser)) for name, one in blocks()})


if __name__ == "__main__":
    main()
